// Reads one JSON value for the bindings, which pull it step by step and build it. A step's text is good until the
// next call.
import { addressOf, Char, isHighSurrogate, sameUnits, unitAt } from "./characters";
import { KeySlot, Step, StepBits } from "./differ-layout";
import { INPUT } from "./input";
import { Ending, Syntax } from "./layout";
import { At, Reader, Token } from "./reader";
import { findStringStop } from "./stops";
import { copyUnits } from "./tape";
import { Window } from "./window";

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

export function createDiffer(syntax: Syntax, nesting: i32): Differ {
  const reader = new Reader(nesting, KEY_LIMIT);
  reader.reset(syntax, 0);
  reader.decodes = true;
  return new Differ(reader);
}

export function freeDiffer(d: Differ): void {
  d.reader.free();
  d.window.free();
  heap.free(changetype<usize>(d));
}

/** Takes one or more UTF-16 units from the input buffer. A lone surrogate stays, as it does in `JSON.parse`. */
export function differUnits(d: Differ, count: i32): Step {
  const window = d.window;
  const mayPass = d.passes && !isHighSurrogate(unitAt(INPUT, count - 1));
  if (mayPass && findStringStop(d.reader.quote, INPUT, 0, count) == count) {
    d.dropped += count;
    return Step.Passed;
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
export function differBytes(d: Differ, count: i32): Step {
  d.dropRead();
  d.window.appendBytes(INPUT, count, false);
  return differNext(d);
}

/** The input has ended, for the reason given, if any. */
export function differEnd(d: Differ, ending: Ending): Step {
  const reader = d.reader;
  // Half a character at the end of a cut string is left out, as half an escape is.
  if (reader.at != At.InString) d.window.close();
  // Inside brackets, a number that meets the end may have been cut.
  if (!reader.depth && ending != Ending.Cut) d.ending = Ending.Stop;
  d.offset = d.dropped + d.window.length;
  const afterValue = reader.at == At.AfterValue || reader.at == At.InNumber;
  if (ending == Ending.Stop && reader.syntax == Syntax.Repairs && reader.depth == 1 && afterValue) {
    d.window.push(Char.CloseBrace);
    reader.repaired = true;
  }
  return differNext(d);
}

export function differNext(d: Differ): Step {
  const reader = d.reader;
  const window = d.window;
  const token = reader.next(window.text, window.length, d.ending);
  d.passes = false;
  d.repaired = reader.repaired;
  if (token == Token.More) return Step.More | StepBits.Last;
  const step = stepOf(d, token);
  const kind = step & StepBits.Mask;
  if (reader.pos < window.length && kind != Step.Failed) return step;
  d.passes = (kind == Step.BeginString || kind == Step.Text) && !window.splitsCharacter;
  return step | StepBits.Last;
}

function stepOf(d: Differ, token: Token): Step {
  const reader = d.reader;
  switch (token) {
    case Token.Failed:
      return failure(d);
    case Token.BeginObject:
      return Step.BeginObject;
    case Token.BeginArray:
      return Step.BeginArray;
    case Token.End:
      d.forgivesCloser = reader.syntax == Syntax.Repairs;
      return Step.End;
    case Token.Key:
      return key(d);
    case Token.BeginString:
      return Step.BeginString;
    case Token.Span:
      return span(d);
    case Token.Point:
      d.point = <u16>reader.point;
      d.text = changetype<usize>(d) + offsetof<Differ>("point");
      d.length = 1;
      return isHighSurrogate(d.point) ? Step.Halves : Step.Text;
    case Token.EndString:
      return Step.EndString;
    case Token.Number:
      showRead(d);
      return Step.Number;
    case Token.True:
      return Step.True;
    case Token.False:
      return Step.False;
    default:
      assert(token == Token.Null);
      return Step.Null;
  }
}

function showRead(d: Differ): void {
  d.text = addressOf(d.window.text, d.reader.from);
  d.length = d.reader.pos - d.reader.from;
}

function span(d: Differ): Step {
  const reader = d.reader;
  const window = d.window;
  let end = reader.pos;
  while (end > reader.from && isHighSurrogate(window.at(end - 1))) end--;
  const onlyHalves = end == reader.from;
  if (!onlyHalves) reader.pos = end;
  showRead(d);
  return onlyHalves ? Step.Halves : Step.Text | (max(reader.from - window.chunkStart + 1, 0) << StepBits.DetailShift);
}

function key(d: Differ): Step {
  const text = d.reader.key.text;
  const length = d.reader.key.length;
  let slot: i32 = KeySlot.None;
  if (length < SLOT_UNITS) {
    let hash = 0;
    for (let at = 0; at < length; at++) hash = hash * 31 + unitAt(text, at);
    slot = hash & (KeySlot.Count - 1);
    const known = addressOf(KNOWN_KEYS, slot * SLOT_UNITS);
    if (unitAt(known, 0) == length && sameUnits(addressOf(known, 1), text, length))
      return Step.KnownKey | (slot << StepBits.DetailShift);
    store<u16>(known, length);
    copyUnits(addressOf(known, 1), text, length);
  }
  d.text = text;
  d.length = length;
  return Step.Key | (slot << StepBits.DetailShift);
}

function failure(d: Differ): Step {
  const reader = d.reader;
  const unit = reader.done && d.forgivesCloser ? d.window.at(reader.pos) : 0;
  if (unit == Char.CloseBrace || unit == Char.CloseBracket) {
    d.forgivesCloser = false;
    reader.repaired = true;
    reader.pos++;
    return differNext(d);
  }
  d.offset = d.dropped + reader.pos;
  return Step.Failed | (reader.problem << StepBits.DetailShift);
}
