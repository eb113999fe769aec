// A bare value: where it begins, how it is sent, and how it ends. A marker in it only starts a look ahead through the
// graph. In `a</parameter>b`, the `b` shows that the marker is data, so the value resumes one character on.

import { Entry } from "../abi/audit";
import { Dialect } from "../abi/dialect";
import { ValueRule, When } from "../abi/edges";
import { Ending } from "../abi/options";
import { Problem, Repair } from "../abi/outcome";
import { Type } from "../abi/value-types";
import { audit } from "../checks/audit";
import { KeyQuestion } from "../state/call";
import { Edge } from "../state/graph";
import { Stream } from "../state/stream";
import { InValue } from "../state/value";
import { Char, isSpace } from "../text/characters";
import { findEither } from "../text/scan";
import { consume, reportIfLimit } from "./held";
import { failCall } from "./lifecycle";
import { askKey, askTypes } from "./questions";
import { beginProbe, mayBeTyped, writeCoerced, writeIfTyped, writeLiteral } from "./typing";

export function beginParameter(s: Stream): void {
  const word = s.call.word;
  if (s.call.wordWasQuoted) s.call.repairs |= Repair.RespeltName;
  s.call.writer.setKey(word.text, word.length);
  askTypes(s, word, false);
}

export function beginRawValue(s: Stream, edge: Edge): void {
  s.call.writer.setKey(edge.text, edge.length);
  s.call.value.types = Type.String;
  beginValue(s, ValueRule.None);
}

/** A value with no quotes, in a delimited literal, is `unquoted`. */
export function beginValue(s: Stream, rules: i32, unquoted: bool = false): void {
  const call = s.call;
  const value = call.value;
  if (rules & ValueRule.PreferString && value.types & Type.String) value.types = Type.String;
  if (call.writer.unwrapsNext) value.types |= Type.Object;
  call.state |= When.MayPair;
  value.isBlank = true;
  value.isIndented = followsIndent(s);
  value.startsOnOwnLine = s.pos > s.hold && s.at(s.pos - 1) == Char.LineFeed;
  value.opensOwnElement = false;
  value.ownTagLength = 0;
  value.markupStart = s.hold;
  value.node = s.node;
  value.start = value.dataEnd = s.pos;
  value.trims = unquoted;
  if (call.hasElements) call.elements.isEmptyElement = false;
  if (value.types == Type.String) beginStreaming(s);
  else {
    value.state = InValue.Probing;
    beginProbe(call, s.pos, unquoted || call.writer.unwrapsNext ? Dialect.Python : Dialect.Json, Dialect.Repairs);
  }
}

/** Whether the held markup starts a line, after spaces. */
function followsIndent(s: Stream): bool {
  let at = s.hold;
  while (at < s.pos && isSpace(s.at(at))) at++;
  return at > s.hold + 1 && s.at(s.hold) == Char.LineFeed && s.at(at - 1) != Char.LineFeed;
}

function beginStreaming(s: Stream): void {
  s.call.value.state = InValue.Streaming;
  s.call.writer.beginString();
  consume(s, s.call.value.start);
}

/** The input up to `to` is the value's own. */
export function takeData(s: Stream, to: i32): void {
  const value = s.call.value;
  let checked = value.dataEnd;
  if (to <= checked) return;
  value.dataEnd = to;
  if (value.isPairing) return;
  if (checked == value.start && s.at(checked) == Char.LineFeed) value.startsOnOwnLine = true;
  for (let at = checked; value.isBlank && at < to; at++) value.isBlank = isSpace(s.at(at));
  findOwnElement(s, checked, to);
  if (value.state == InValue.Probing) {
    if (mayBeTyped(value, s.text, to, Ending.None)) return;
    reportIfLimit(s, value.probe.problem);
    beginStreaming(s);
    checked = value.start;
  }
  sendData(s, checked);
}

/** Looks for an opening tag that is named for the value's key. */
function findOwnElement(s: Stream, from: i32, to: i32): void {
  const value = s.call.value;
  const key = s.call.writer.key;
  for (let at = from; at < to && !value.opensOwnElement; at++) {
    const matched = value.ownTagLength;
    if (!matched) at = findEither(Char.Less, Char.Less, s.text, at, to);
    if (at == to) return;
    const unit = s.at(at);
    if (matched > key.length) value.opensOwnElement = unit == Char.Greater || isSpace(unit);
    const goesOn = matched > 0 && matched <= key.length && unit == key.at(matched - 1);
    value.ownTagLength = goesOn ? matched + 1 : <i32>(unit == Char.Less);
  }
}

/** A closing tag in a value, as in `date</cmd>`, may stand for its closer if it is named for its key. */
export function requireOwnKey(s: Stream): void {
  const call = s.call;
  if (call.value.opensOwnElement || !call.writer.key.equals(call.word.text, call.word.length)) resumeValue(s);
}

/** What was held while openers and closers were counted is the value's own. */
export function takePairedData(s: Stream): void {
  const value = s.call.value;
  const to = value.dataEnd;
  value.isPairing = false;
  value.dataEnd = value.pairs.from;
  takeData(s, to);
}

/** What is held before `checked` is known to be whitespace. */
function sendData(s: Stream, checked: i32): void {
  let to = s.call.value.dataEnd;
  if (s.call.value.trims) {
    while (to > checked && isSpace(s.at(to - 1))) to--;
    if (to == checked) return;
  }
  audit(s, Entry.Verbatim, s.hold, to);
  s.call.writer.text(s.text, s.hold, to);
  consume(s, to);
}

function sendHeldAsString(s: Stream): void {
  beginStreaming(s);
  sendData(s, s.call.value.start);
}

/** The marker was data after all. */
export function resumeValue(s: Stream): void {
  const value = s.call.value;
  s.node = value.isPairing ? value.pairs.node : value.node;
  value.statesType = false;
  s.moveTo(s.afterCharacter(value.dataEnd));
}

/** Ends the value before the marker, which is then read again as markup. */
export function endValue(s: Stream, rules: i32): void {
  const call = s.call;
  const value = call.value;
  if (value.isPairing) takePairedData(s);
  if (rules & ValueRule.Unclosed && value.isBlank) {
    failAtValueEnd(s, Problem.MissingValue);
    return;
  }
  const isTyped = value.state == InValue.Probing && !(rules & ValueRule.PreferString) && writeHeld(s, rules);
  if (!isTyped) {
    if (rules & ValueRule.TypedOnly) {
      failAtValueEnd(s, Problem.Unfinished);
      return;
    }
    if (value.state == InValue.Probing) sendHeldAsString(s);
    call.writer.endString();
    audit(s, Entry.Whitespace, s.hold, value.dataEnd);
  }
  value.state = InValue.No;
  value.statesType = false;
  call.afterValue();
  if (rules & ValueRule.Element) call.elements.leave();
  s.moveTo(value.dataEnd);
  consume(s, s.pos);
}

/** The markers that the look ahead has passed are read again, so that they can end the malformed call. */
function failAtValueEnd(s: Stream, problem: Problem): void {
  s.moveTo(s.call.value.dataEnd);
  failCall(s, problem);
}

/** For `closeTruncated`: writes what there is of a value that was held for its type. */
export function closeCutValue(s: Stream): void {
  const value = s.call.value;
  if (value.state == InValue.Coercing) {
    writeCoerced(s);
    consume(s, s.pos);
  } else if (value.state == InValue.Probing) {
    if (writeIfTyped(s, s.text, value.start, value.dataEnd)) consume(s, value.dataEnd);
    else if (value.typed) consume(s, writeLiteral(s, s.text, value.start, value.dataEnd));
    else if (value.types & Type.String && value.dataEnd > value.start) sendHeldAsString(s);
  }
}

/** Writes a held value that is no string, and returns whether it was one. A blank element is an empty container. */
function writeHeld(s: Stream, rules: i32): bool {
  const value = s.call.value;
  if (writeIfTyped(s, s.text, value.start, value.dataEnd)) return true;
  const types = value.types;
  if (!(rules & ValueRule.Element) || types & Type.String || !(types & (Type.Array | Type.Object))) return false;
  for (let at = value.start; at < value.dataEnd; at++) if (!isSpace(s.at(at))) return false;
  audit(s, Entry.Whitespace, value.start, value.dataEnd);
  s.call.writer.open(!(types & Type.Array));
  s.call.writer.close();
  return true;
}

/**
 * A parameter opens inside a value, as in `Oslo<parameter=days>`. If the tool declares it and the call has not yet
 * given it, the value's closer is missing. Otherwise the tag is data, as it is inside a line of a value that has lines
 * of its own.
 */
export function askDeclared(s: Stream, rules: i32): void {
  s.call.value.rules = rules;
  const isData = (rules & (ValueRule.Unclosed | ValueRule.Element)) == ValueRule.Unclosed && isInsideLine(s);
  if (s.call.has(When.HasSchema) && !isData) askKey(s, KeyQuestion.EndsValue, s.call.word.text, s.call.word.length);
  else answerDeclared(s, false);
}

function isInsideLine(s: Stream): bool {
  const value = s.call.value;
  if (!value.startsOnOwnLine || value.isBlank || value.isIndented) return false;
  return findEither(Char.LineFeed, Char.LineFeed, s.text, value.dataEnd, s.pos) == s.pos;
}

export function answerDeclared(s: Stream, awaited: bool): void {
  const rules = s.call.value.rules;
  if (awaited) endValue(s, rules);
  else if (rules & ValueRule.Element) failCall(s, Problem.UnexpectedText);
  else resumeValue(s);
}
