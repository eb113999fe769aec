// Follows an edge: moves the reading position, applies the effects, then runs the action.

import { Entry } from "../abi/audit";
import { Action, Cursor, Effect, On, When } from "../abi/edges";
import { Reads, Trait } from "../abi/graph";
import { Ending } from "../abi/options";
import { Problem } from "../abi/outcome";
import { Kind } from "../abi/results";
import { noteAction, noteAnswerFence } from "../call/doubt";
import { checkElement, closeElement, openElement } from "../call/elements";
import { abandonCall, consume, startSegment } from "../call/held";
import { endCall, failCall, noteId, startCall } from "../call/lifecycle";
import { beginLiteral } from "../call/literal";
import { beginPairing, countPair } from "../call/pairs";
import { askKey, askName } from "../call/questions";
import { reopenLiteral } from "../call/reopening";
import {
  askDeclared,
  beginParameter,
  beginRawValue,
  beginValue,
  endValue,
  requireOwnKey,
  resumeValue,
} from "../call/value";
import { keepWord } from "../call/words";
import { audit, CHECKED } from "../checks/audit";
import { emitSignal } from "../output/records";
import { Call, KeyQuestion, Progress } from "../state/call";
import { Edge, Node } from "../state/graph";
import { Stream } from "../state/stream";

export function follow(s: Stream, edge: Edge): void {
  const source = s.node;
  const wordStart = s.accepted;
  const isOpener = source.reads == Reads.Prose && edge.cursor != Cursor.Peek && !(edge.when & When.FenceCallsCount);
  if (edge.target.reads != Reads.Prose && !s.hasCall) s.call = new Call(s.nestingLimit, s.keyLimit);
  if (source.reads == Reads.Prose) s.opener = edge;
  if (edge.on == On.Marker || edge.action) s.shorterHeader = null;
  if (edge.action && edge.action <= Action.CallMessage) noteAction(s, edge.action);
  if (edge.action == Action.OpenAnswerFence) noteAnswerFence(s);
  s.overlap = isOpener ? edge.length : 0;
  if (CHECKED) auditEdge(s, edge);
  if (edge.has(Effect.CommitGap)) {
    s.accepted = s.pos;
    consume(s, s.pos);
  }
  if (edge.cursor == Cursor.Advance) s.moveTo(edge.on == On.Marker ? s.pos + edge.length : s.pos);
  else s.moveTo(edge.cursor == Cursor.Peek ? s.accepted : s.hold);
  if (edge.repairs) s.call.repairs |= edge.repairs;
  if (edge.effects) applyEffects(s, edge);
  s.node = edge.target;
  if (s.node.reads == Reads.Prose) startSegment(s);
  if (needsStartedCall(edge.action)) startCall(s);
  if (edge.action) act(s, edge, source, wordStart);
}

/** An id that has not come before the arguments will not count, so the call need wait for it no longer. */
function needsStartedCall(action: Action): bool {
  return action >= Action.StartCall;
}

function applyEffects(s: Stream, edge: Edge): void {
  const call = s.call;
  if (edge.has(Effect.InHeader) && !call.exists) s.inHeader = true;
  if (edge.has(Effect.InParameter) && !call.value.isOpen) call.progress = Progress.Unfinished;
  if (edge.has(Effect.EndArguments)) call.progress = Progress.ArgumentsEnded;
  if (edge.has(Effect.Commit) || (edge.has(Effect.InOpener) && call.exists)) consume(s, s.pos);
  if (edge.has(Effect.EndCall)) endCall(s, Ending.Stop);
}

/** The edge has led from `source`. If that read a word, it runs from `wordStart` to the reading position. */
function act(s: Stream, edge: Edge, source: Node, wordStart: i32): void {
  const operand = edge.operand;
  switch (edge.action) {
    case Action.OpenReasoning:
    case Action.CloseReasoning:
      s.state &= ~When.OwesCloser;
      s.setReasoning(edge.action == Action.OpenReasoning);
      s.dropsBreaks = true;
      break;
    case Action.EndTurn:
      setMessage(s, false, When.HeaderStart | When.OutsideMessage);
      break;
    case Action.OpenWrapper:
      s.state = (s.state & ~When.OwesCloser) | When.InWrapper;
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
    case Action.OpenAnswerFence:
    case Action.CloseAnswerFence:
      s.state ^= When.InAnswerFence;
      break;
    case Action.KeepName:
    case Action.KeepKey:
      keepWord(s, wordStart, operand);
      break;
    case Action.NoteId:
      noteId(s, s.address(wordStart), s.pos - wordStart);
      break;
    case Action.NoteType:
      s.call.value.statesType = true;
      emitSignal(Kind.StatedType, operand, s.address(wordStart), s.pos - wordStart);
      break;
    case Action.AskName:
      askName(s, source, operand);
      break;
    case Action.BeginLiteral:
      beginLiteral(s, operand);
      break;
    case Action.ReopenLiteral:
      reopenLiteral(s);
      break;
    case Action.RequireDeclared:
      askKey(s, KeyQuestion.IsParameter, s.call.word.text, s.call.word.length);
      break;
    case Action.BeginParameter:
      beginParameter(s);
      break;
    case Action.BeginValue:
      beginValue(s, operand);
      break;
    case Action.BeginRawValue:
      beginRawValue(s, edge);
      break;
    case Action.EndValue:
      endValue(s, operand);
      break;
    case Action.EndValueIfDeclared:
      askDeclared(s, operand);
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
    case Action.BeginPairing:
      beginPairing(s);
      break;
    case Action.OpenPair:
    case Action.ClosePair:
      countPair(s, edge.action == Action.OpenPair);
      break;
    case Action.RequireOwnKey:
      requireOwnKey(s);
      break;
    case Action.NoteCallInString:
      s.call.state &= ~When.NoCallInString;
      break;
    case Action.FailOnText:
    case Action.FailWithoutValue:
      failCall(s, edge.action == Action.FailOnText ? Problem.UnexpectedText : Problem.MissingValue);
      break;
  }
}

/** No edge fits what comes next. */
export function onNoMatch(s: Stream): void {
  const fallback = s.node.find(On.NoMatch, s.liveInCall);
  if (fallback) follow(s, fallback);
  else if (s.call.value.isOpen) resumeValue(s);
  else if (s.call.exists) failCall(s, Problem.UnexpectedText);
  else abandonOpener(s);
}

/** What is held is no call. If it starts with a whole header, the words after that are its message. */
export function abandonOpener(s: Stream): void {
  const shorter = s.shorterHeader;
  if (!shorter) abandonCall(s);
  else {
    s.moveTo(s.hold + s.shorterEnd);
    follow(s, shorter);
  }
}

function setMessage(s: Stream, reasons: bool, state: When): void {
  s.startsMessage = (s.prose.variant & Trait.Messages) != 0;
  s.setReasoning(reasons);
  s.state = (s.state & ~(When.InWrapper | When.InCallMessage | When.OwesCloser | When.OutsideMessage)) | state;
}

function auditEdge(s: Stream, edge: Edge): void {
  if (edge.on == On.Marker && edge.cursor == Cursor.Advance) audit(s, Entry.Marker, s.pos, s.pos + edge.length);
  if (s.node.reads != Reads.Word || edge.cursor != Cursor.Advance) return;
  let entry = Entry.SkippedWord;
  if (edge.action == Action.KeepName) entry = Entry.Name;
  else if (edge.action == Action.KeepKey) entry = Entry.TagKey;
  else if (edge.action == Action.NoteId) entry = Entry.Id;
  else if (edge.action == Action.NoteType) entry = Entry.StatedType;
  audit(s, entry, s.accepted, s.pos);
}
