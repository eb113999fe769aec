// The per-token path. Most tokens hold nothing of interest, so they pass whole, and the stream stays as it is.
import { InValue } from "./call";
import { addressOf, Char, isSurrogate, unitAt } from "./characters";
import { simpleEscape, writeEscape } from "./escapes";
import { keepDelta } from "./kept";
import { Kind, Reads, Record, Syntax, When } from "./layout";
import { inPlainString } from "./literal";
import { mattersAtLineStart } from "./prose";
import { REWRITTEN } from "./records";
import { STRING_STOPS } from "./stops";
import { NEVER_PASSES, Stream } from "./stream";

const FIRST_SURROGATE = 0xd800;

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

/** Lets through stops that begin no marker, and line breaks with nothing of interest after them. */
export function passProse(s: Stream, units: usize, count: i32): i32 {
  const node = s.node;
  const watchesLines = s.watchesLines;
  let startsLine = watchesLines && !s.fences!.idle;
  let unit = 0;
  for (let at = 0; at < count; at++) {
    unit = unitAt(units, at);
    if (node.has(unit) && (at + 1 == count || node.maySecond(unitAt(units, at + 1)))) return NEVER_PASSES;
    if (isSurrogate(unit) || (startsLine && mattersAtLineStart(s, unit))) return NEVER_PASSES;
    startsLine = watchesLines && unit == Char.LineFeed;
  }
  s.lastUnit = unit;
  if (watchesLines) s.fences!.skipTo(startsLine);
  allowGlance(s);
  return s.passes;
}

/**
 * In source code a third of the tokens hold an escape, or end in the first unit of an escape or marker. This writes
 * them as the reader and writer would, at a third of the cost, and leaves anything else to those.
 */
export function passString(s: Stream, chunk: usize, chunkLength: i32): i32 {
  const node = s.node;
  const window = s.window;
  const isBare = node.reads == Reads.Value;
  const quote = isBare ? 0 : s.call.reader.quote;
  const carried = window.carry ? 1 : 0;
  const units = addressOf(chunk, -carried);
  const count = chunkLength + carried;
  if (carried) store<u16>(units, window.carry);
  let out = REWRITTEN;
  let carry = 0;
  for (let at = 0; at < count; at++) {
    const unit = unitAt(units, at);
    if (isSurrogate(unit)) return NEVER_PASSES;
    if (isBare ? node.has(unit) : unit == Char.Backslash) {
      if (at + 1 == count) {
        carry = unit;
        break;
      }
      const next = unitAt(units, at + 1);
      if (isBare ? node.maySecond(next) : simpleEscape(next, Syntax.NoSlashEscape) < 0) return NEVER_PASSES;
      if (!isBare) {
        store<u32>(out, unit | (next << 16));
        out += 4;
        at++;
        continue;
      }
    } else if (!isBare && (unit < Char.Space || unit == quote)) return NEVER_PASSES;
    if (unit < Char.Space || unit == Char.Quote || unit == Char.Backslash) out = writeEscape(out, unit);
    else {
      store<u16>(out, unit);
      out += 2;
    }
  }
  const length = <i32>(out - REWRITTEN) >> 1;
  if (!keepDelta(s, REWRITTEN, length)) return NEVER_PASSES;
  window.carry = carry;
  s.passBelow = carry ? 0 : min(node.wideFrom, FIRST_SURROGATE);
  if (!carry && !carried && length == count) return Kind.Delta;
  return length ? Kind.Rewritten | (length << Record.DetailShift) : Kind.None;
}
