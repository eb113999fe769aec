// The type of a value that is written as bare text. A probe reads it as a literal while it is held. If it
// proves to be one, of an allowed type, it is read again and written.

import { Type } from "./abi/value-types";
import { Call, InValue } from "./call";
import { Ending, Syntax } from "./layout";
import { isInteger } from "./numbers";
import { Reader, Token } from "./reader";

export function beginProbe(call: Call, pos: i32, readsPython: bool): void {
  call.probe.reset(readsPython || !(call.types & Type.String) ? Syntax.Python : Syntax.Json, pos);
  call.probe.nestingLimit = call.nestingLimit - call.writer.depth;
  call.typed = false;
}

/** Reads on up to `end`. Returns whether the value may still be of an allowed type other than string. */
export function mayBeTyped(call: Call, text: usize, end: i32, ending: Ending): bool {
  const probe = call.probe;
  while (true) {
    const token = probe.next(text, end, ending);
    if (token == Token.More) return call.typed || !probe.pending || (call.types & (Type.Number | Type.Integer)) != 0;
    if (token == Token.Failed) return false;
    if (!call.typed && !(typeOf(probe, token, text) & call.types)) return false;
    call.typed = true;
  }
}

/** Writes the value from `start` to `end` if it is of an allowed type other than string. */
export function writeIfTyped(call: Call, text: usize, start: i32, end: i32): bool {
  if (!mayBeTyped(call, text, end, Ending.Stop) || !call.probe.done) return false;
  writeLiteral(call, text, start, end);
  return true;
}

/** Writes the string in `word`, without its quotes if it fits. */
export function writeCoerced(call: Call): void {
  const word = call.word;
  call.value = InValue.No;
  beginProbe(call, 0, true);
  call.probe.singly = true;
  if (writeIfTyped(call, word.text, 0, word.length)) return;
  call.writer.beginString();
  call.writer.decoded(word);
  call.writer.endString();
}

/** Writes as much of a literal as there is. */
export function writeLiteral(call: Call, text: usize, start: i32, end: i32): void {
  const probe = call.probe;
  const singly = probe.singly;
  probe.reset(probe.syntax, start);
  probe.singly = singly;
  for (let token = probe.next(text, end, Ending.Stop); token > Token.Failed; token = probe.next(text, end, Ending.Stop))
    call.writer.token(probe, token, text);
  if (probe.repaired) call.repaired = true;
}

function typeOf(probe: Reader, token: Token, text: usize): i32 {
  if (token == Token.BeginObject) return Type.Object;
  if (token == Token.BeginArray) return Type.Array;
  if (token == Token.BeginString) return Type.Quoted;
  if (token == Token.Null) return Type.Null;
  if (token != Token.Number) return Type.Boolean;
  return isInteger(text, probe.from, probe.pos) ? Type.Number | Type.Integer : Type.Number;
}
