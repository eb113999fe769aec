// Runs a stream's graph over its window, until the input is used up or the bindings must answer an ask.
import { follow } from "./actions";
import { InValue, Progress } from "./call";
import { Char, isHighSurrogate } from "./characters";
import { giveAsProse, giveAsRaw, letGo, release, startSegment } from "./held";
import { Ending, Flag, Kind, On, Problem, Reads } from "./layout";
import { answerName, endCall, failCall, readRest } from "./lifecycle";
import { inPlainString, readLiteral, settleLiteral } from "./literal";
import { readMarkup, readWord } from "./markup";
import { atOpening, finishProse, readProse } from "./prose";
import { beginRecords, endRecords } from "./records";
import { NO_UNIT, STRING_STOPS } from "./stops";
import { NEVER_PASSES, Stream } from "./stream";
import { answerDeclared, readValue } from "./value";

/** `answer` is for the ask that stopped the last run, if one did. */
export function run(s: Stream, answer: i32): Kind {
  const window = s.window;
  const asked = s.asked;
  beginRecords(s.address(window.chunkStart), window.length - window.chunkStart);
  s.asked = Kind.None;
  if (asked == Kind.AskName) answerName(s, answer);
  else if (asked == Kind.AskTypes) s.call.types = answer;
  else if (asked == Kind.AskDeclared) answerDeclared(s, answer != 0);

  s.passes = NEVER_PASSES;
  while (s.asked == Kind.None && !s.finished) {
    const end = (s.end = viewEnd(s));
    assert(s.hold >= 0 && s.hold <= s.pos && s.pos <= end);
    s.cutFlags = 0;
    if (read(s) || viewEnd(s) > end) continue;
    if (end < window.length) overflow(s);
    else if (s.ending != Ending.None) finish(s);
    else {
      rest(s);
      break;
    }
  }
  return endRecords();
}

/** Nothing past the limit on held input is in view, so the limit strikes at the same place for any chunking. */
function viewEnd(s: Stream): i32 {
  const length = s.window.length;
  if (length - s.hold <= s.heldLimit) return length;
  const end = s.hold + s.heldLimit;
  return isHighSurrogate(s.at(end - 1)) ? end + 1 : end;
}

function read(s: Stream): bool {
  switch (s.node.reads) {
    case Reads.Prose:
      return readProse(s);
    case Reads.Markup:
      return readMarkup(s);
    case Reads.Word:
      return readWord(s);
    case Reads.Value:
      return readValue(s);
    case Reads.Rest:
      return readRest(s);
    default:
      return readLiteral(s);
  }
}

function overflow(s: Stream): void {
  s.moveTo(s.pos);
  if (s.node.reads == Reads.Prose) giveAsProse(s, s.pos);
  else if (s.call.exists) failCall(s, Problem.HeldLimit);
  else release(s);
}

/** The output has ended. This takes one step towards being back in prose, with nothing held. */
function finish(s: Stream): void {
  const node = s.node;
  if (node.reads == Reads.Prose) {
    finishProse(s);
    return;
  }
  const call = s.call;
  const inMarkup = (s.cutFlags & Flag.SureWhenCut) != 0;
  const atEnd = node.find(On.End, s.liveInCall);
  const otherwise = node.reads == Reads.Markup && !inMarkup ? node.find(On.Else, s.liveInCall) : null;
  if (atEnd) follow(s, atEnd);
  else if (call.exists) finishCall(s, inMarkup);
  else if (s.inHeader || inMarkup) skipToEnd(s);
  else if (otherwise) follow(s, otherwise);
  else {
    // A call object's last string, number or key was no markup either.
    if (node.reads == Reads.CallObject) s.fitted = s.pos;
    release(s);
  }
}

function finishCall(s: Stream, inMarkup: bool): void {
  const call = s.call;
  if (s.node.reads >= Reads.Arguments) {
    settleLiteral(s);
    // The call object's own brace is missing.
    if (s.ending == Ending.Stop) call.repaired = true;
  } else if (call.progress == Progress.AfterValue && s.cutFlags && !inMarkup) call.progress = Progress.Unfinished;
  const ended = call.progress == Progress.ArgumentsEnded;
  const restIsText = ended && !inMarkup && s.node.reads == Reads.Markup;
  if (!restIsText) {
    if (call.progress == Progress.Unfinished || s.node.reads == Reads.Rest) giveAsRaw(s, s.end);
    else letGo(s, s.end);
  }
  endCall(s, s.ending);
  s.moveTo(s.hold);
  s.node = s.prose;
  startSegment(s);
}

function skipToEnd(s: Stream): void {
  letGo(s, s.end);
  s.moveTo(s.end);
  s.node = s.prose;
  startSegment(s);
}

/** The input is used up. If nothing is held, notes which chunks could now pass whole. */
function rest(s: Stream): void {
  s.trimWindow();
  if (s.window.length > s.hold || s.window.splitsCharacter) return;
  s.window.shrink();
  const node = s.node;
  s.stops = node;
  s.extraStop = NO_UNIT;
  if (node.reads == Reads.Prose) {
    if (atOpening(s)) return;
    if (s.watchesLines) {
      if (!s.fences!.idle) return;
      s.extraStop = Char.LineFeed;
    }
    s.passes = s.proseKind;
  } else if (s.echoes) return;
  else if (node.reads == Reads.Value) {
    if (s.call.value == InValue.Streaming && !s.call.trims) s.passes = Kind.Delta;
  } else if (node.reads >= Reads.Arguments && inPlainString(s)) {
    s.stops = STRING_STOPS;
    s.extraStop = s.call.reader.quote;
    s.passes = Kind.Delta;
  }
}
