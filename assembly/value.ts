// A value written as bare text, up to a marker. A marker in it only starts a look ahead through the
// graph, which ends the value or resumes it one character on.

import { Type } from "./abi/value-types";
import { follow } from "./actions";
import { InValue, Progress } from "./call";
import { isSpace } from "./characters";
import { popElement } from "./elements";
import { afterCharacter, letGo } from "./held";
import { Ending, Flag, Key, Kind, Problem, When } from "./layout";
import { ask, failCall } from "./lifecycle";
import { Found, matchMarker } from "./matcher";
import { Edge } from "./program";
import { NO_UNIT } from "./stops";
import { Stream } from "./stream";
import { Tape } from "./tape";
import { beginProbe, mayBeTyped, writeCoerced, writeIfTyped, writeLiteral } from "./typing";

function askAboutKey(s: Stream, kind: Kind, key: Tape, isItem: bool): void {
  const call = s.call;
  ask(s, kind, call.writer.depth * Key.Depth + (call.statesType ? Key.StatesType : 0) + (isItem ? Key.IsItem : 0), key);
  call.statesType = false;
}

/** Finds the types that the next value may have. */
export function askTypes(s: Stream, key: Tape, isItem: bool): void {
  s.call.types = Type.Any;
  if (s.call.state & When.HasSchema || s.call.statesType) askAboutKey(s, Kind.AskTypes, key, isItem);
}

export function beginParameter(s: Stream): void {
  const word = s.call.word;
  s.call.writer.setKey(word.text, word.length);
  askTypes(s, word, false);
}

export function beginRawValue(s: Stream, edge: Edge): void {
  s.call.writer.setKey(edge.text, edge.length);
  s.call.types = Type.String;
  beginValue(s, Flag.None);
}

/** A value with no quotes, in a delimited literal, is `unquoted`. */
export function beginValue(s: Stream, flags: i32, unquoted: bool = false): void {
  const call = s.call;
  if (flags & Flag.PreferString && call.types & Type.String) call.types = Type.String;
  call.valueNode = s.node;
  call.start = call.dataEnd = s.pos;
  call.trims = unquoted;
  call.elementEmpty = false;
  if (call.types == Type.String) beginStreaming(s);
  else {
    call.value = InValue.Probing;
    beginProbe(call, s.pos, unquoted);
  }
}

function beginStreaming(s: Stream): void {
  s.call.value = InValue.Streaming;
  s.call.writer.beginString();
  letGo(s, s.call.start);
}

export function readValue(s: Stream): bool {
  const live = s.liveInCall;
  let found: i32 = Found.Maybe;
  while (true) {
    if (!s.matched) s.pos = s.node.findCandidate(NO_UNIT, s.text, s.pos, s.end);
    if (s.pos == s.end) break;
    found = matchMarker(s, live);
    if (found != Found.None || s.cutFlags) break;
    s.pos = afterCharacter(s, s.pos);
  }
  if (s.pos > s.call.dataEnd) takeData(s);
  if (found < 0) return false;
  s.fitted = s.pos;
  follow(s, s.node.edge(found));
  return true;
}

/** The input up to `pos` is the value's own. */
function takeData(s: Stream): void {
  const call = s.call;
  let checked = call.dataEnd;
  call.dataEnd = s.pos;
  if (call.value == InValue.Probing) {
    if (mayBeTyped(call, s.text, s.pos, Ending.None)) return;
    beginStreaming(s);
    checked = call.start;
  }
  stream(s, checked);
}

/** Sends the data. What is held before `checked` is known to be whitespace. */
function stream(s: Stream, checked: i32): void {
  let to = s.call.dataEnd;
  if (s.call.trims) {
    while (to > checked && isSpace(s.at(to - 1))) to--;
    if (to == checked) return;
  }
  s.call.writer.text(s.text, s.hold, to);
  letGo(s, to);
}

/** The marker was data after all. */
export function resumeValue(s: Stream): void {
  s.node = s.call.valueNode;
  s.call.statesType = false;
  s.moveTo(afterCharacter(s, s.call.dataEnd));
}

/** Ends the value before the marker, which is then read again as markup. */
export function endValue(s: Stream, flags: i32): void {
  const call = s.call;
  const wholly = call.value == InValue.Probing && !(flags & Flag.PreferString) && writeHeld(s, flags);
  if (!wholly) {
    if (flags & Flag.TypedOnly) {
      failCall(s, Problem.Unfinished);
      return;
    }
    if (call.value == InValue.Probing) {
      beginStreaming(s);
      stream(s, call.start);
    }
    call.writer.endString();
  }
  call.value = InValue.No;
  call.statesType = false;
  call.progress = call.writer.depth == 1 ? Progress.AfterValue : Progress.Unfinished;
  if (flags & Flag.Element) popElement(call);
  s.moveTo(call.dataEnd);
  letGo(s, s.pos);
}

/** For `closeTruncated`: writes what there is of a value that was held for its type. */
export function closeCutValue(s: Stream): void {
  const call = s.call;
  if (call.value == InValue.Coercing) {
    writeCoerced(call);
    letGo(s, s.pos);
  } else if (call.value == InValue.Probing) {
    if (!writeIfTyped(call, s.text, call.start, call.dataEnd)) {
      if (call.typed) writeLiteral(call, s.text, call.start, call.dataEnd);
      else if (call.types & Type.String && call.dataEnd > call.start) {
        beginStreaming(s);
        stream(s, call.start);
      } else return;
    }
    letGo(s, call.dataEnd);
  }
}

function writeHeld(s: Stream, flags: i32): bool {
  const call = s.call;
  if (writeIfTyped(call, s.text, call.start, call.dataEnd)) return true;
  const types = call.types;
  if (!(flags & Flag.Element) || types & Type.String || !(types & (Type.Array | Type.Object))) return false;
  for (let at = call.start; at < call.dataEnd; at++) if (!isSpace(s.at(at))) return false;
  call.writer.open(!(types & Type.Array));
  call.writer.close();
  return true;
}

/** A parameter opens inside a value, whose closer is missing if the tool still awaits that parameter. */
export function askDeclared(s: Stream, flags: i32): void {
  s.call.flags = flags;
  if (s.call.state & When.HasSchema) askAboutKey(s, Kind.AskDeclared, s.call.word, false);
  else answerDeclared(s, false);
}

export function answerDeclared(s: Stream, declared: bool): void {
  if (declared) endValue(s, s.call.flags);
  else if (s.call.flags & Flag.Element) failCall(s, Problem.UnexpectedText);
  else resumeValue(s);
}
