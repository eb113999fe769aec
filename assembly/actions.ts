// Following an edge: its flags, then its action.
import { Call, InValue, Progress } from "./call";
import { Char, isSpace, sameUnits } from "./characters";
import { checkElement, closeElement, openElement } from "./elements";
import { letGo, release, startSegment } from "./held";
import { Action, Ending, Flag, Kind, On, Problem, Reads, When } from "./layout";
import { askName, endCall, failCall, noteId, startCall } from "./lifecycle";
import { beginLiteral } from "./literal";
import { Edge } from "./program";
import { emitSignal } from "./records";
import { Stream } from "./stream";
import { Tape } from "./tape";
import { askDeclared, beginParameter, beginRawValue, beginValue, endValue, resumeValue } from "./value";

export function follow(s: Stream, edge: Edge): void {
  const flags = edge.flags;
  const source = s.node;
  const wordStart = s.fitted;
  if (edge.target.reads != Reads.Prose && !s.hasCall) s.call = new Call(s.nestingLimit, s.keyLimit);
  s.overlap =
    source.reads == Reads.Prose && !(flags & Flag.Peek) && !(edge.when & When.FenceCallsCount) ? edge.length : 0;
  if (flags & Flag.CommitGap) {
    s.fitted = s.pos;
    letGo(s, s.pos);
  }
  if (flags & Flag.Unread) s.moveTo(s.hold);
  else if (flags & Flag.Peek) s.moveTo(s.fitted);
  else s.moveTo(edge.on == On.Marker ? s.pos + edge.length : s.pos);

  if (flags & Flag.Header && !s.call.exists) s.inHeader = true;
  if (flags & Flag.Repair) s.call.repaired = true;
  if (flags & Flag.Parameter && s.call.value == InValue.No) s.call.progress = Progress.Unfinished;
  if (flags & Flag.EndArguments) s.call.progress = Progress.ArgumentsEnded;
  if (flags & Flag.Commit || (flags & Flag.Opener && s.call.exists)) letGo(s, s.pos);
  if (flags & Flag.EndCall) endCall(s, Ending.Stop);
  s.node = edge.target;
  if (s.node.reads == Reads.Prose) startSegment(s);

  // An id that has not come before the arguments will not count.
  if (edge.action >= Action.StartCall) startCall(s);
  switch (edge.action) {
    case Action.OpenReasoning:
    case Action.CloseReasoning:
      s.setReasoning(edge.action == Action.OpenReasoning);
      s.dropsBreaks = true;
      break;
    case Action.EndTurn:
      setMessage(s, false, When.HeaderStart);
      break;
    case Action.OpenWrapper:
      s.state |= When.InWrapper;
      break;
    case Action.CloseWrapper:
      s.state &= ~When.InWrapper;
      break;
    case Action.TextMessage:
    case Action.ReasoningMessage:
      setMessage(s, edge.action == Action.ReasoningMessage, When.Always);
      break;
    case Action.CallMessage:
      setMessage(s, false, When.InCallMessage);
      break;
    case Action.KeepName:
    case Action.KeepKey:
      keepWord(s, wordStart, (flags & Flag.Entities) != 0);
      break;
    case Action.NoteId:
      noteId(s, s.address(wordStart), s.pos - wordStart);
      break;
    case Action.NoteType:
      s.call.statesType = true;
      emitSignal(Kind.StatedType, 0, s.address(wordStart), s.pos - wordStart);
      break;
    case Action.AskName:
      askName(s, source, flags);
      break;
    case Action.BeginLiteral:
      beginLiteral(s, flags);
      break;
    case Action.BeginParameter:
      beginParameter(s);
      break;
    case Action.BeginValue:
      beginValue(s, flags);
      break;
    case Action.BeginRawValue:
      beginRawValue(s, edge);
      break;
    case Action.EndValue:
      endValue(s, flags);
      break;
    case Action.EndValueIfDeclared:
      askDeclared(s, flags);
      break;
    case Action.OpenElement:
      openElement(s, edge);
      break;
    case Action.CloseElement:
      closeElement(s);
      break;
    case Action.CheckElement:
      checkElement(s);
      break;
  }
}

/** No edge fits what comes next. */
export function misfit(s: Stream): void {
  if (s.call.value != InValue.No) resumeValue(s);
  else if (s.call.exists) failCall(s, Problem.UnexpectedText);
  else release(s);
}

function setMessage(s: Stream, reasons: bool, state: When): void {
  s.setReasoning(reasons);
  s.state = (s.state & ~(When.InWrapper | When.InCallMessage)) | state;
}

function keepWord(s: Stream, from: i32, hasEntities: bool): void {
  const word = s.call.word;
  word.assign(s.address(from), s.pos - from);
  while (word.length && isSpace(word.last)) word.length--;
  if (hasEntities) decodeEntities(word);
}

function decodeEntities(word: Tape): void {
  const length = word.length;
  word.length = 0;
  for (let at = 0; at < length; at++) {
    let unit = word.at(at);
    if (spells(word, at, length, "&amp;")) at += 4;
    else if (spells(word, at, length, "&quot;")) {
      unit = Char.Quote;
      at += 5;
    }
    word.put(unit);
  }
}

function spells(word: Tape, at: i32, length: i32, entity: string): bool {
  return at + entity.length <= length && sameUnits(word.text + (at << 1), changetype<usize>(entity), entity.length);
}
