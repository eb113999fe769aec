// Reads one JSON value for `toolsift/json`. The bindings pull one change at a time, and build the value. A change's text
// is good until the next call.
import { Dialect } from "../abi/dialect";
import { Change, ChangeBits, KeySlot } from "../abi/differ";
import { Ending } from "../abi/options";
import { Repair } from "../abi/outcome";
import { copyUnits } from "../text/buffer";
import { addressOf, Char, isHighSurrogate, sameUnits, unitAt } from "../text/characters";
import { INPUT } from "../text/input";
import { findStringStop } from "../text/scan";
import { Window } from "../text/window";
import { At, Lexeme, Reader } from "./reader";

/** No JavaScript engine holds a longer string. */
const KEY_LIMIT = 1 << 30;
const MOST_COPIED_SINGLY = 8;
const SLOT_UNITS = 32;
/** Short keys met lately, each after its length. The bindings keep the string of each. */
const KNOWN_KEYS = memory.data(KeySlot.Count * SLOT_UNITS * 2, 2);

@unmanaged
export class Differ {
  text: usize = 0;
  length: i32 = 0;
  offset: i32 = 0;
  repaired: i32 = 0;
  /** Units of input that came before the window. */
  dropped: i32 = 0;
  ending: Ending = Ending.None;
  /** The unit that the latest escape stands for. */
  point: u16 = 0;
  /** A string is open, and nothing of it is held. */
  passes: bool = false;
  /** One bracket too many would be a slip. */
  forgivesCloser: bool = false;
  window: Window = new Window();

  constructor(public reader: Reader) {}

  @inline dropRead(): void {
    const reader = this.reader;
    const count = this.window.trim(reader.pos - reader.pending);
    reader.pos -= count;
    this.dropped += count;
    this.window.shrink();
  }
}

export function createDiffer(dialect: Dialect, nesting: i32): Differ {
  const reader = new Reader(nesting, KEY_LIMIT);
  reader.reset(dialect, 0);
  reader.decodes = true;
  return new Differ(reader);
}

export function freeDiffer(d: Differ): void {
  d.reader.free();
  d.window.free();
  heap.free(changetype<usize>(d));
}

/** Takes one or more UTF-16 units from the input buffer. A lone surrogate stays, as it does in `JSON.parse`. */
export function differUnits(d: Differ, count: i32): Change {
  const window = d.window;
  const mayPass = d.passes && !isHighSurrogate(unitAt(INPUT, count - 1));
  if (mayPass && findStringStop(d.reader.quote, INPUT, 0, count) == count) {
    d.dropped += count;
    return Change.Passed;
  }
  d.dropRead();
  if (window.splitsCharacter) window.close();
  window.chunkStart = window.length;
  window.reserve(count);
  // Loading a vector waits for the stores that have just filled it, which costs about 4% on small objects.
  if (count > MOST_COPIED_SINGLY) window.append(INPUT, count);
  else for (let at = 0; at < count; at++) window.put(unitAt(INPUT, at));
  return differNext(d);
}

/** Takes `count` UTF-8 bytes from the input buffer. */
export function differBytes(d: Differ, count: i32): Change {
  d.dropRead();
  d.window.appendBytes(INPUT, count, false);
  return differNext(d);
}

/** The input has ended, for the reason given, if any. */
export function differEnd(d: Differ, ending: Ending): Change {
  const reader = d.reader;
  // Half a character at the end of a cut string is left out, as half an escape is.
  if (reader.at != At.InString) d.window.close();
  // Inside brackets, a number that meets the end may have been cut.
  if (!reader.depth && ending != Ending.Cut) d.ending = Ending.Stop;
  d.offset = d.dropped + d.window.length;
  const afterValue = reader.at == At.AfterValue || reader.at == At.InNumber;
  if (ending == Ending.Stop && reader.dialect == Dialect.Repairs && reader.depth == 1 && afterValue) {
    d.window.push(Char.CloseBrace);
    reader.repairs |= Repair.MissingBracket;
  }
  return differNext(d);
}

export function differNext(d: Differ): Change {
  const reader = d.reader;
  const window = d.window;
  const lexeme = reader.next(window.text, window.length, d.ending);
  d.passes = false;
  d.repaired = reader.repairs;
  if (lexeme == Lexeme.More) return Change.More | ChangeBits.Last;
  const change = changeOf(d, lexeme);
  const kind = change & ChangeBits.Mask;
  if (reader.pos < window.length && kind != Change.Failed) return change;
  d.passes = (kind == Change.BeginString || kind == Change.Text) && !window.splitsCharacter;
  return change | ChangeBits.Last;
}

function changeOf(d: Differ, lexeme: Lexeme): Change {
  const reader = d.reader;
  switch (lexeme) {
    case Lexeme.Failed:
      return failure(d);
    case Lexeme.BeginObject:
      return Change.BeginObject;
    case Lexeme.BeginArray:
      return Change.BeginArray;
    case Lexeme.End:
      d.forgivesCloser = reader.dialect == Dialect.Repairs;
      return Change.End;
    case Lexeme.Key:
      return key(d);
    case Lexeme.BeginString:
      return Change.BeginString;
    case Lexeme.Span:
      return span(d);
    case Lexeme.Point:
      d.point = <u16>reader.point;
      d.text = changetype<usize>(d) + offsetof<Differ>("point");
      d.length = 1;
      return isHighSurrogate(d.point) ? Change.Halves : Change.Text;
    case Lexeme.EndString:
      return Change.EndString;
    case Lexeme.Number:
      showRead(d);
      return Change.Number;
    case Lexeme.True:
      return Change.True;
    case Lexeme.False:
      return Change.False;
    default:
      assert(lexeme == Lexeme.Null);
      return Change.Null;
  }
}

function showRead(d: Differ): void {
  d.text = addressOf(d.window.text, d.reader.from);
  d.length = d.reader.pos - d.reader.from;
}

function span(d: Differ): Change {
  const reader = d.reader;
  const window = d.window;
  let end = reader.pos;
  while (end > reader.from && isHighSurrogate(window.at(end - 1))) end--;
  const onlyHalves = end == reader.from;
  if (!onlyHalves) reader.pos = end;
  showRead(d);
  return onlyHalves
    ? Change.Halves
    : Change.Text | (max(reader.from - window.chunkStart + 1, 0) << ChangeBits.DetailShift);
}

function key(d: Differ): Change {
  const text = d.reader.key.text;
  const length = d.reader.key.length;
  let slot: i32 = KeySlot.None;
  if (length < SLOT_UNITS) {
    let hash = 0;
    for (let at = 0; at < length; at++) hash = hash * 31 + unitAt(text, at);
    slot = hash & (KeySlot.Count - 1);
    const known = addressOf(KNOWN_KEYS, slot * SLOT_UNITS);
    if (unitAt(known, 0) == length && sameUnits(addressOf(known, 1), text, length))
      return Change.KnownKey | (slot << ChangeBits.DetailShift);
    store<u16>(known, length);
    copyUnits(addressOf(known, 1), text, length);
  }
  d.text = text;
  d.length = length;
  return Change.Key | (slot << ChangeBits.DetailShift);
}

function failure(d: Differ): Change {
  const reader = d.reader;
  const unit = reader.done && d.forgivesCloser ? d.window.at(reader.pos) : 0;
  if (unit == Char.CloseBrace || unit == Char.CloseBracket) {
    d.forgivesCloser = false;
    reader.repairs |= Repair.ExtraBracket;
    reader.pos++;
    return differNext(d);
  }
  d.offset = d.dropped + reader.pos;
  return Change.Failed | (reader.problem << ChangeBits.DetailShift);
}
