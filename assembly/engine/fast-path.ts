// The fast path. Most tokens hold no markup, so they come out whole, and the stream's state stays as it is. The
// functions here repeat a few of the engine's rules; the fuzzer compares the two, push by push.
import { Dialect } from "../abi/dialect";
import { When } from "../abi/edges";
import { NO_UNIT, Reads } from "../abi/graph";
import { Kind, Record } from "../abi/results";
import { inPlainString } from "../call/literal";
import { isAudited } from "../checks/audit";
import { isRareEscape, simpleEscape, writeEscape } from "../json/escapes";
import { mattersAtLineStart } from "../nodes/prose";
import { REWRITTEN } from "../output/records";
import { gatherDelta } from "../state/arguments-so-far";
import { NEVER_PASSES, Stream } from "../state/stream";
import { InValue } from "../state/value";
import { copyUnits } from "../text/buffer";
import { addressOf, Char, isSurrogate, unitAt } from "../text/characters";
import { findStop, STRING_STOPS, Stops } from "../text/scan";

const FIRST_SURROGATE = 0xd800;
/** The surrogates, and the ASCII units that `passLongProse` puts in. */
const LONG_STOPS = changetype<Stops>(memory.data<u32>([0, 0, 0, 0, 0xd800, 0x7ff], 16));

/**
 * Call this when no input is held. It records which characters would need the engine: `<` in text with `<tool_call>`
 * markers, or `"` and `\` in a JSON string. A chunk with none of them is returned to the caller as it is.
 */
export function armFastPath(s: Stream): void {
  const node = s.node;
  if (s.window.splitsCharacter || isAudited(s)) return;
  if (node.reads == Reads.Prose) {
    if (s.is(When.SegmentStart | When.HeaderStart)) return;
    s.passes = s.proseKind;
    s.passStops = node.ascii;
    addStop(s, Char.LineFeed);
    addStop(s, Char.Backtick);
  } else {
    const value = s.call.value;
    const inString = node.readsLiteral && inPlainString(s);
    const inBareString =
      node.reads == Reads.Value &&
      value.state == InValue.Streaming &&
      !value.trims &&
      !value.isBlank &&
      !value.ownTagLength;
    if (s.emitsAsText || !(inString || inBareString)) return;
    s.passes = Kind.Delta;
    s.passStops = v128.or(node.ascii, STRING_STOPS.ascii);
    if (inString) addStop(s, s.call.literal.reader.quote);
  }
  allowPlainChunks(s);
}

function addStop(s: Stream, unit: i32): void {
  const row = changetype<usize>(s) + offsetof<Stream>("passStops") + (unit & 15);
  store<u8>(row, load<u8>(row) | (1 << (<u8>(unit >> 4))));
}

/**
 * No chunk is plain at the start of a line or after a backtick, where it might open a fence, a span or a bare call.
 * Nor is one at the start of a string, which might be a Windows path.
 */
function allowPlainChunks(s: Stream): void {
  const needsLook = s.passes == Kind.Delta ? s.node.readsLiteral && s.call.literal.reader.mayBePath : !s.fences.idle;
  s.passBelow = needsLook ? 0 : min(s.node.wideFrom, FIRST_SURROGATE);
}

/** Lets through text such as `a < b`, whose stop begins no marker, and backticks and line breaks that start no call. */
export function passProse(s: Stream, units: usize, count: i32): i32 {
  const node = s.node;
  const watchesLines = s.watchesLines;
  let startsLine = watchesLines && s.lastUnit == Char.LineFeed;
  for (let at = 0; at < count; at++) {
    const unit = unitAt(units, at);
    if (node.has(unit) && (at + 1 == count || node.maySecond(unitAt(units, at + 1)))) return NEVER_PASSES;
    if (isSurrogate(unit) || (startsLine && mattersAtLineStart(s, unit))) return NEVER_PASSES;
    startsLine = watchesLines && unit == Char.LineFeed;
  }
  return passedProse(s, units, count);
}

/** As `passProse`, for a long chunk. It looks for surrogates, markers and lines in one scan. */
export function passLongProse(s: Stream, units: usize, count: i32): i32 {
  const node = s.node;
  const watchesLines = s.watchesLines;
  // Stops have one range beyond ASCII, and this needs it for the surrogates.
  if (node.wideFrom != NO_UNIT) return NEVER_PASSES;
  if (watchesLines && s.lastUnit == Char.LineFeed && mattersAtLineStart(s, unitAt(units, 0))) return NEVER_PASSES;
  LONG_STOPS.ascii = s.passStops;
  for (let at = 0; (at = findStop(LONG_STOPS, NO_UNIT, units, at, count)) < count; at++) {
    const unit = unitAt(units, at);
    const isLast = at + 1 == count;
    const next = unitAt(units, at + 1);
    if (isSurrogate(unit) || (node.has(unit) && (isLast || node.maySecond(next)))) return NEVER_PASSES;
    if (watchesLines && unit == Char.LineFeed && !isLast && mattersAtLineStart(s, next)) return NEVER_PASSES;
  }
  return passedProse(s, units, count);
}

function passedProse(s: Stream, units: usize, count: i32): i32 {
  s.lastUnit = unitAt(units, count - 1);
  s.fences.read(units, 0, count);
  allowPlainChunks(s);
  return s.passes;
}

/**
 * In source code a third of the tokens hold an escape, or end in the first unit of an escape or marker. This writes
 * them as the reader and writer would, at a third of the cost, and leaves anything else to those.
 */
export function passString(s: Stream, chunk: usize, chunkLength: i32): i32 {
  const window = s.window;
  const pending = window.pendingUnit ? 1 : 0;
  const units = addressOf(chunk, -pending);
  const count = chunkLength + pending;
  if (pending) store<u16>(units, window.pendingUnit);
  const isBare = s.node.reads == Reads.Value;
  if (!isBare && !s.call.literal.reader.rulesOutPath(units, count)) return NEVER_PASSES;
  const written = isBare ? escapeBare(s, units, count) : copyQuoted(s.call.literal.reader.quote, units, count);
  const length = written >> 1;
  if (written == NEVER_PASSES || !gatherDelta(s, REWRITTEN, length)) return NEVER_PASSES;
  const holdsLast = (written & HOLDS_LAST) != 0;
  window.pendingUnit = holdsLast ? unitAt(units, count - 1) : 0;
  s.passBelow = holdsLast ? 0 : min(s.node.wideFrom, FIRST_SURROGATE);
  if (!holdsLast && !pending && length == count) return Kind.Delta;
  return length ? Kind.Rewritten | (length << Record.DetailShift) : Kind.None;
}

/** The two below return the bytes that they wrote at `REWRITTEN`, with this added if the last unit must be held. */
const HOLDS_LAST = 1;

/** The content of a quoted string is JSON already, if its escapes are simple ones. */
function copyQuoted(quote: i32, units: usize, count: i32): i32 {
  let at = 0;
  for (; at < count; at++) {
    const unit = unitAt(units, at);
    if (unit == Char.Backslash) {
      if (at + 1 == count) break;
      const point = simpleEscape(unitAt(units, ++at), Dialect.NoSlashEscape);
      if (point < 0 || isRareEscape(point)) return NEVER_PASSES;
    } else if (unit < Char.Space || unit == quote || unit == Char.Quote || isSurrogate(unit)) return NEVER_PASSES;
  }
  copyUnits(REWRITTEN, units, at);
  return (at << 1) | (at < count ? HOLDS_LAST : 0);
}

/** A bare value needs escaping, and must hold no marker, nor a tag named for its key. */
function escapeBare(s: Stream, units: usize, count: i32): i32 {
  const node = s.node;
  const key = s.call.writer.key;
  let out = REWRITTEN;
  for (let at = 0; at < count; at++) {
    const unit = unitAt(units, at);
    if (isSurrogate(unit)) return NEVER_PASSES;
    if (node.has(unit)) {
      if (at + 1 == count)
        return node.beginsMarker(unit, s.liveInCall) ? <i32>(out - REWRITTEN) | HOLDS_LAST : NEVER_PASSES;
      const next = unitAt(units, at + 1);
      if (node.maySecond(next) || (unit == Char.Less && key.length && next == key.at(0))) return NEVER_PASSES;
    }
    if (unit < Char.Space || unit == Char.Quote || unit == Char.Backslash) out = writeEscape(out, unit);
    else {
      store<u16>(out, unit);
      out += 2;
    }
  }
  return <i32>(out - REWRITTEN);
}
