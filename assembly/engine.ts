// Runs a stream's graph over its window, until the input is used up or the bindings must answer an ask.
import { follow } from "./actions";
import { Progress } from "./call";
import { isHighSurrogate } from "./characters";
import { giveAsProse, giveAsRaw, letGo, release, startSegment } from "./held";
import { keepArguments } from "./kept";
import { Ending, Flag, Kind, On, Option, Problem, Reads, Size } from "./layout";
import { answerName, endCall, failCall, readRest } from "./lifecycle";
import { readLiteral, settleLiteral } from "./literal";
import { readMarkup, readWord } from "./markup";
import { expectPassing, passProse, passString } from "./passing";
import { finishProse, readProse } from "./prose";
import { beginRecords, endRecords } from "./records";
import { NEVER_PASSES, Stream } from "./stream";
import { answerDeclared, closeCutValue, readValue } from "./value";

/** `answer` is for the ask that stopped the last run, if one did. `short` is for `endRecords`. */
export function run(s: Stream, answer: i32, short: bool): Kind {
  const window = s.window;
  const asked = s.asked;
  beginRecords(s.address(window.chunkStart), window.length - window.chunkStart);
  s.asked = Kind.None;
  if (asked == Kind.AskName) answerName(s, answer);
  else if (asked == Kind.AskTypes) s.call.types = answer;
  else if (asked == Kind.AskDeclared) answerDeclared(s, answer != 0);

  s.passes = NEVER_PASSES;
  s.passBelow = 0;
  while (s.asked == Kind.None && !s.finished) {
    const end = (s.end = viewEnd(s));
    assert(s.hold >= 0 && s.hold <= s.pos && s.pos <= end);
    s.cutFlags = 0;
    if (read(s) || viewEnd(s) > end) continue;
    if (end < window.length) overflow(s);
    else if (s.ending != Ending.None) finish(s);
    else break;
  }
  const result = keepArguments(s, endRecords(short));
  const rests = s.asked == Kind.None && !s.finished;
  if (rests) s.trimWindow();
  window.own();
  if (rests && window.length == s.hold) {
    window.shrink();
    expectPassing(s);
  }
  return result;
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
  s.overlap = 0;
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
  } else if (call.progress == Progress.AfterValue) {
    // No closer of a call holds a word, so a tag that does belongs to the arguments.
    if (s.node.reads == Reads.Word || (s.cutFlags & Flag.Parameter && !inMarkup)) call.progress = Progress.Unfinished;
  }
  if (s.ending == Ending.Cut && s.has(Option.CloseTruncated)) closeCutValue(s);
  // A complete call has no raw rest, so the start of another's opener must come out as text.
  const completes =
    call.progress == Progress.ArgumentsEnded || (call.progress == Progress.AfterValue && s.ending == Ending.Stop);
  const restIsText = completes && !inMarkup && s.node.reads == Reads.Markup;
  if (!restIsText) {
    if (call.progress == Progress.Unfinished || s.node.reads == Reads.Rest || (s.cutFlags && !inMarkup))
      giveAsRaw(s, s.end);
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

/** For a chunk that did not pass at a glance. */
export function readUnits(s: Stream, units: usize, count: i32, fromString: bool): Kind {
  const short = count <= Size.Short;
  if (short && s.passes != NEVER_PASSES) {
    const result = s.passes == Kind.Delta ? passString(s, units, count) : passProse(s, units, count);
    if (result != NEVER_PASSES) return result;
  }
  s.window.appendUnits(units, count);
  if (!fromString) s.window.chunkStart = s.window.length;
  // With its high surrogate held back, a span of all the rest is not the whole chunk.
  return run(s, 0, short && !s.window.splitsCharacter);
}
