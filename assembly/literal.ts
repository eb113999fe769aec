// Arguments that are one literal, alone or in a call object that also holds the name.

import { Type } from "./abi/value-types";
import { follow } from "./actions";
import { InValue, Member, Progress, Stage } from "./call";
import { addressOf } from "./characters";
import { letGo, release } from "./held";
import { Action, Ending, Flag, Kind, On, Option, Problem, Reads, Syntax, When } from "./layout";
import { askName, failCall, noteId, openCall, startCall } from "./lifecycle";
import { At, Reader, Token } from "./reader";
import { Stream } from "./stream";
import { writeCoerced } from "./typing";
import { askTypes, beginValue } from "./value";

export function beginLiteral(s: Stream, flags: i32): void {
  const call = s.call;
  const node = s.node;
  const isObject = node.reads == Reads.CallObject;
  call.readyReader().reset(node.variant, s.pos);
  call.reader.nestingLimit = s.nestingLimit + (isObject ? 1 : 0);
  call.member = isObject ? Member.Skipped : Member.Arguments;
  call.metArguments = call.inBraces = false;
  call.start = s.pos;
  if (isObject) call.flags = flags;
  if (node.variant & Syntax.Delimited) {
    const edge = node.required(On.DelimitedValue);
    call.reader.delimiter = edge.text;
    call.reader.delimiterLength = edge.length;
  }
}

export function readLiteral(s: Stream): bool {
  const call = s.call;
  const node = s.node;
  const reader = call.reader;
  // `closeTruncated` keeps a number that the cut may have shortened, as it does a string.
  const ending = s.endingInView && s.has(Option.CloseTruncated) ? Ending.Stop : s.endingInView;
  while (s.node == node && s.asked == Kind.None) {
    if (call.unwraps && readUnwrapped(s)) continue;
    reader.pos = s.pos;
    const token = reader.next(s.text, s.end, ending);
    s.fitted = s.pos = reader.pos;
    if (token == Token.More) return false;
    if (token == Token.Failed) failLiteral(s);
    else if (call.member == Member.Arguments) takeArguments(s, token);
    else takeMember(s, token);
    if (s.node != node) break;
    if (!call.unwraps) letGoIfWritten(s, token);
    if (reader.done) closeLiteral(s);
  }
  return true;
}

/** A key, and a string that `coerce` may unquote, are not in the arguments yet. */
function letGoIfWritten(s: Stream, token: Token): void {
  if (s.call.exists && token != Token.Key && s.call.value == InValue.No) letGo(s, s.pos);
}

/** Whether the next chunk may be string content that passes as it is written. */
export function inPlainString(s: Stream): bool {
  const call = s.call;
  const reader = call.reader;
  return call.member == Member.Arguments && reader.at == At.InString && !reader.decodes;
}

/** Works out `progress`, which the reader does not keep, for a literal that stops here. */
export function settleLiteral(s: Stream): void {
  const call = s.call;
  const reader = call.unwraps ? call.inner : call.reader;
  if (call.reader.repaired) call.repaired = true;
  if (call.unwraps && reader.done) call.progress = Progress.ArgumentsEnded;
  if (call.progress == Progress.ArgumentsEnded) return;
  const afterValue = call.member == Member.Arguments && reader.at == At.AfterValue && call.writer.depth == 1;
  call.progress = afterValue ? Progress.AfterValue : Progress.Unfinished;
}

function closeLiteral(s: Stream): void {
  if (s.call.reader.repaired) s.call.repaired = true;
  if (!s.call.exists) {
    release(s);
    return;
  }
  startCall(s);
  follow(s, s.node.required(On.Closed));
}

function failLiteral(s: Stream): void {
  const call = s.call;
  const reader = call.reader;
  if (!call.exists) release(s);
  else if (reader.at != At.AfterValue || (reader.depth > 1 && call.member != Member.Arguments) || call.writer.depth > 1)
    failCall(s, reader.problem);
  else {
    startCall(s);
    settleLiteral(s);
    if (reader.depth == 1) call.state |= When.OneBraceOpen;
    follow(s, s.node.required(On.Unclosed));
  }
}

/** A token of the call object itself, or of a member other than the arguments. */
function takeMember(s: Stream, token: Token): void {
  const call = s.call;
  const reader = call.reader;
  if (token == Token.Key) {
    if (reader.depth == 1) beginMember(s);
  } else if (call.member != Member.Skipped) takeWord(s, token);
}

function beginMember(s: Stream): void {
  const call = s.call;
  const key = call.reader.key;
  let edge = s.node.findWord(key.text, key.length);
  if (!edge) edge = s.node.find(On.Else, -1);
  call.member = Member.Skipped;
  if (!edge) return;
  if (edge.action == Action.NoteId) {
    if (!call.metArguments && call.stage != Stage.Started) call.member = Member.Id;
  } else if (edge.action == Action.KeepName) {
    if (call.stage == Stage.Held) call.member = Member.Name;
  } else if (!call.metArguments) {
    if (edge.action == Action.AskName && call.stage == Stage.Held) {
      call.word.assign(key.text, key.length);
      call.member = Member.Arguments;
      askName(s, s.node, call.flags);
    } else if (call.stage != Stage.Held) {
      call.member = Member.Arguments;
      if (call.stage == Stage.Named) openCall(s, true);
      else startCall(s);
    }
    call.metArguments = true;
  } else if (edge.action == Action.AskName) failCall(s, Problem.UnexpectedText);
}

/** The value of a name or id key. */
function takeWord(s: Stream, token: Token): void {
  const call = s.call;
  const reader = call.reader;
  const word = call.word;
  const isName = call.member == Member.Name;
  if (token == Token.BeginString) {
    word.length = 0;
    reader.decodes = reader.singly = true;
    return;
  }
  if (token == Token.Point) {
    if (word.length <= s.nameLimit << 1) word.push(reader.point);
    return;
  }
  reader.decodes = reader.singly = false;
  call.member = Member.Skipped;
  if (isName) {
    if (token == Token.EndString) askName(s, s.node, call.flags);
    else release(s);
    return;
  }
  if (token == Token.Number) noteId(s, s.address(reader.from), reader.pos - reader.from);
  else if (token == Token.EndString && word.length <= s.nameLimit << 1) noteId(s, word.text, word.length);
  call.flags &= ~Flag.AwaitsId;
  startCall(s);
}

export function nameAcceptedInObject(s: Stream): void {
  const call = s.call;
  if (call.member == Member.Arguments) openCall(s, true);
  else if (call.metArguments) {
    // The arguments came first, and were only held. The object is read again, once.
    s.moveTo(call.start);
    beginLiteral(s, call.flags);
    openCall(s, true);
  } else if (!(call.flags & Flag.NeedsArguments)) openCall(s, !(call.flags & Flag.AwaitsId));
}

function takeArguments(s: Stream, token: Token): void {
  const call = s.call;
  const reader = call.reader;
  if (call.unwraps) {
    call.start = reader.from;
    if (token == Token.Point) call.unwrapped.push(reader.point);
    else endUnwrapping(s);
  } else if (call.inBraces) takeArgument(s, reader, token, s.text);
  else if (token == Token.BeginObject) call.inBraces = true;
  else if (token == Token.Null) endArguments(s);
  else if (token == Token.BeginString) {
    call.unwraps = reader.decodes = reader.singly = true;
    call.unwrapped.length = 0;
    call.inner.reset(Syntax.Repairs, 0);
    call.inner.singly = true;
  } else failCall(s, Problem.NotAnObject);
}

function endArguments(s: Stream): void {
  s.call.progress = Progress.ArgumentsEnded;
  s.call.member = Member.Skipped;
}

/** A token between the braces of the arguments, or the closing one. */
function takeArgument(s: Stream, reader: Reader, token: Token, text: usize): void {
  const call = s.call;
  const writer = call.writer;
  if (call.value == InValue.Coercing) {
    if (token == Token.Point) call.word.push(reader.point);
    else if (token == Token.Span) call.word.append(addressOf(text, reader.from), reader.pos - reader.from);
    else {
      reader.decodes = false;
      writeCoerced(call);
    }
    return;
  }
  const topLevel = writer.depth == 1;
  const coerces = topLevel && s.has(Option.Coerce) && (call.state & When.HasSchema) != 0;
  if (token == Token.End && topLevel) {
    call.inBraces = false;
    if (!call.unwraps) endArguments(s);
  } else if (token == Token.BeginString && coerces && !(call.types & Type.String)) {
    call.value = InValue.Coercing;
    call.word.length = 0;
    reader.decodes = true;
  } else if (token == Token.Delimited || token == Token.Bare) {
    const isBare = token == Token.Bare;
    if (isBare) call.types = Type.String | Type.Number | Type.Boolean | Type.Null;
    else if (!coerces || call.types & Type.String) call.types = Type.String;
    s.node = s.node.required(isBare ? On.BareValue : On.DelimitedValue).target;
    call.progress = Progress.Unfinished;
    call.state = reader.inParens ? call.state | When.InParens : call.state & ~When.InParens;
    beginValue(s, Flag.None, isBare);
  } else {
    writer.token(reader, token, text);
    if (token == Token.Key && coerces) askTypes(s, reader.key, false);
  }
}

/** Takes one token from the string that holds the arguments. Returns whether there was one. */
function readUnwrapped(s: Stream): bool {
  const call = s.call;
  const inner = call.inner;
  const tape = call.unwrapped;
  const token = inner.next(tape.text, tape.length, Ending.None);
  if (token == Token.More) {
    if (!inner.pending && inner.pos == tape.length) tape.length = inner.pos = 0;
    return false;
  }
  if (token == Token.Failed) failCall(s, inner.problem);
  else if (call.inBraces) takeArgument(s, inner, token, tape.text);
  else if (token == Token.BeginObject) call.inBraces = true;
  else if (token != Token.Null) failCall(s, Problem.NotAnObject);
  if (call.problem) return true;
  // A number ends only at the character after it, which is not yet written.
  if (token == Token.Number) letGo(s, call.start);
  else letGoIfWritten(s, token);
  return true;
}

/** A blank string stands for no arguments. */
function endUnwrapping(s: Stream): void {
  const call = s.call;
  const inner = call.inner;
  const blank = inner.at == At.Value && !inner.depth && !call.unwrapped.length;
  call.unwraps = call.reader.decodes = call.reader.singly = false;
  if (inner.repaired) call.repaired = true;
  if (inner.done || blank) endArguments(s);
  else failCall(s, Problem.NotAnObject);
}
