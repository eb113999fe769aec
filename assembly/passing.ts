// The per-token path. Most tokens hold nothing of interest, so they pass whole, and the stream stays as it is.
import { InValue } from "./call";
import { addressOf, Char, isSurrogate, unitAt } from "./characters";
import { keepDelta } from "./kept";
import { Kind, Reads, When } from "./layout";
import { inPlainString } from "./literal";
import { mattersAtLineStart } from "./prose";
import { HIGH_NIBBLE_BITS, STRING_STOPS } from "./stops";
import { NEVER_PASSES, Stream } from "./stream";

const FIRST_SURROGATE = 0xd800;
const GLANCE = 16;

/** Nothing is held. Notes which chunks could now pass. */
export function expectPassing(s: Stream): void {
  const node = s.node;
  if (s.window.splitsCharacter) return;
  if (node.reads == Reads.Prose) {
    if (s.is(When.SegmentStart | When.HeaderStart)) return;
    if (s.watchesLines && !s.fences!.idle && !s.fences!.atLineStart) return;
    s.passes = s.proseKind;
    s.passStops = node.ascii;
    if (s.watchesLines) addStop(s, Char.LineFeed);
  } else {
    const inString = node.reads >= Reads.Arguments && inPlainString(s);
    if (s.echoes || !(inString || (node.reads == Reads.Value && s.call.value == InValue.Streaming && !s.call.trims)))
      return;
    s.passes = Kind.Delta;
    s.passStops = v128.or(node.ascii, STRING_STOPS.ascii);
    if (inString) addStop(s, s.call.reader.quote);
  }
  allowGlance(s);
}

function addStop(s: Stream, unit: i32): void {
  const row = changetype<usize>(s) + offsetof<Stream>("passStops") + (unit & 15);
  store<u8>(row, load<u8>(row) | (1 << (<u8>(unit >> 4))));
}

/** The first unit of a line needs more than a glance. */
function allowGlance(s: Stream): void {
  const startsLine = s.passes != Kind.Delta && s.watchesLines && !s.fences!.idle;
  s.passBelow = startsLine ? 0 : min(s.node.wideFrom, FIRST_SURROGATE);
}

/** Tests up to sixteen units at once. A loop would mispredict its end on nearly every token. */
export function passesAtAGlance(s: Stream, units: usize, count: i32): bool {
  const first = v128.load(units);
  const second = v128.load(units, 16);
  // Saturating maps each unit beyond ASCII to DEL or to no ASCII at all.
  const bytes = i8x16.narrow_i16x8_s(first, second);
  const nibble = i8x16.splat(15);
  const rows = i8x16.swizzle(s.passStops, v128.and(bytes, nibble));
  const columns = i8x16.swizzle(v128.load(HIGH_NIBBLE_BITS), v128.and(i16x8.shr_u(bytes, 4), nibble));
  const below = i16x8.splat(<i16>s.passBelow);
  const wide = i8x16.narrow_i16x8_s(i16x8.ge_u(first, below), i16x8.ge_u(second, below));
  const plain = i8x16.bitmask(i8x16.eq(v128.or(v128.and(rows, columns), wide), i8x16.splat(0)));
  if (ctz(~plain) < count) return false;
  const kept = s.kept;
  if (s.passes != Kind.Delta) s.lastUnit = unitAt(units, count - 1);
  else if (kept) {
    if (kept.length + GLANCE > kept.capacity) return false;
    v128.store(addressOf(kept.text, kept.length), first);
    v128.store(addressOf(kept.text, kept.length), second, 16);
    kept.length += count;
  }
  return true;
}

/** Also lets through JSON's escapes, and line breaks with nothing of interest after them. */
export function passesOnALook(s: Stream, units: usize, count: i32): bool {
  if (s.passes == NEVER_PASSES) return false;
  const node = s.node;
  const inValue = node.reads == Reads.Value;
  const watchesLines = node.reads == Reads.Prose && s.watchesLines;
  let startsLine = watchesLines && !s.fences!.idle;
  let unit = 0;
  for (let at = 0; at < count; at++) {
    unit = unitAt(units, at);
    if (node.has(unit) || isSurrogate(unit) || (inValue && STRING_STOPS.has(unit))) return false;
    if (startsLine && mattersAtLineStart(s, unit)) return false;
    startsLine = watchesLines && unit == Char.LineFeed;
  }
  if (s.passes == Kind.Delta)
    return (inValue || s.call.reader.plainEnd(units, 0, count) == count) && keepDelta(s, units, count);
  s.lastUnit = unit;
  if (watchesLines) s.fences!.skipTo(startsLine);
  allowGlance(s);
  return true;
}
