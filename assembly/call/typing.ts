// The type of a bare value. While the value is held, a probe reads it as a literal. If it proves to be one, of an
// allowed type, it is read again and written: `[1, 2]` becomes an array, and `[1, 2] or so` a string.
import { Entry } from "../abi/audit";
import { Dialect } from "../abi/dialect";
import { Ending } from "../abi/options";
import { Repair } from "../abi/outcome";
import { Type } from "../abi/value-types";
import { audit, CHECKED } from "../checks/audit";
import { isInteger } from "../json/numbers";
import { At, Lexeme, Reader } from "../json/reader";
import { Call } from "../state/call";
import { Member } from "../state/literal";
import { Stream } from "../state/stream";
import { InValue, Value } from "../state/value";
import { Char, unitAt } from "../text/characters";
import { auditLexeme } from "./audit";

/** `dialect` is for a value that may be a string. One that may not is read as Python, and with any `slips`. */
export function beginProbe(call: Call, pos: i32, dialect: Dialect, slips: Dialect): void {
  const value = call.value;
  if (!value.hasProbe) value.probe = call.newReader();
  value.probe.reset(value.types & Type.String ? dialect : Dialect.Python | slips, pos);
  value.probe.nestingLimit = call.nestingLimit - call.writer.depth;
  value.typed = false;
}

/** Reads on up to `end`. Returns whether the value may still be of an allowed type other than string. */
export function mayBeTyped(value: Value, text: usize, end: i32, ending: Ending): bool {
  const probe = value.probe;
  while (true) {
    const lexeme = probe.next(text, end, ending);
    if (lexeme == Lexeme.More)
      return value.typed || !probe.pending || (value.types & (Type.Number | Type.Integer)) != 0;
    if (lexeme == Lexeme.Failed) {
      if (!skipsExtraBracket(value, text)) return false;
      continue;
    }
    if (value.typed) continue;
    if (!(typeOf(probe, lexeme, text) & value.types)) return false;
    value.isContainer = probe.depth > 0;
    value.typed = true;
  }
}

/** Passes over one closing bracket after a whole literal, where slips are read. */
function skipsExtraBracket(value: Value, text: usize): bool {
  const probe = value.probe;
  const isFirst = probe.done && probe.dialect & Dialect.Repairs && !(probe.repairs & Repair.ExtraBracket);
  if (!isFirst || !value.isContainer) return false;
  const unit = unitAt(text, probe.pos);
  if (unit != Char.CloseBrace && unit != Char.CloseBracket) return false;
  probe.repairs |= Repair.ExtraBracket;
  probe.pos++;
  return true;
}

/** Writes the value from `start` to `end` if it is of an allowed type other than string. */
export function writeIfTyped(s: Stream, text: usize, start: i32, end: i32): bool {
  const value = s.call.value;
  const probe = value.probe;
  if (!mayBeTyped(value, text, end, Ending.Stop)) return false;
  const isOpen = probe.dialect & Dialect.Repairs && probe.depth == 1 && probe.at == At.AfterValue;
  const lacksBrace = isOpen && probe.closerAt(0) == Char.CloseBrace;
  if (!probe.done && !lacksBrace) return false;
  s.call.repairs |= probe.repairs | (lacksBrace ? Repair.MissingBracket : 0);
  const written = writeLiteral(s, text, start, end);
  if (text == s.text) audit(s, Entry.Punctuation, written, end);
  if (lacksBrace) s.call.writer.close();
  return true;
}

/** Writes the string in the call's `word`, without its quotes if it fits. */
export function writeCoerced(s: Stream): void {
  const call = s.call;
  const word = call.word;
  call.value.state = InValue.No;
  beginProbe(call, 0, Dialect.Python, Dialect.Json);
  call.value.probe.perCodePoint = true;
  if (!writeIfTyped(s, word.text, 0, word.length)) call.writer.string(word);
}

/** Writes as much of a literal as there is. Returns where that part ends: before a last key that has no value. */
export function writeLiteral(s: Stream, text: usize, start: i32, end: i32): i32 {
  const call = s.call;
  const probe = call.value.probe;
  const perCodePoint = probe.perCodePoint;
  probe.reset(probe.dialect, start);
  probe.perCodePoint = perCodePoint;
  let written = start;
  while (true) {
    const from = probe.pos;
    const lexeme = probe.next(text, end, Ending.Stop);
    if (CHECKED && text == s.text) auditLexeme(s, probe, lexeme, from, Member.Arguments);
    if (lexeme == Lexeme.More || lexeme == Lexeme.Failed) break;
    call.writer.lexeme(probe, lexeme, text);
    if (lexeme != Lexeme.Key) written = probe.pos;
  }
  call.repairs |= probe.repairs;
  return written;
}

function typeOf(probe: Reader, lexeme: Lexeme, text: usize): i32 {
  if (lexeme == Lexeme.BeginObject) return Type.Object;
  if (lexeme == Lexeme.BeginArray) return Type.Array;
  if (lexeme == Lexeme.BeginString) return Type.Quoted;
  if (lexeme == Lexeme.Null) return Type.Null;
  if (lexeme != Lexeme.Number) return Type.Boolean;
  return isInteger(text, probe.from, probe.pos) ? Type.Number | Type.Integer : Type.Number;
}
