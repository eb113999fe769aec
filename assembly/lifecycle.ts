// A call from its name to its end, whether it is whole, repaired, malformed or cut.
import { follow } from "./actions";
import { InValue, Progress, Stage } from "./call";
import { afterCharacter, giveAsRaw, letGo, release } from "./held";
import { prepareToKeep } from "./kept";
import { Ending, Flag, Kind, On, Option, Outcome, Problem, Reads, Verdict, When } from "./layout";
import { nameAcceptedInObject } from "./literal";
import { Found, matchMarker } from "./matcher";
import { Node } from "./program";
import { emitSignal } from "./records";
import { NO_UNIT } from "./stops";
import { Stream } from "./stream";
import { Tape } from "./tape";

/** Stops the core until the bindings answer. No caller's code ever runs inside a call into the core. */
export function ask(s: Stream, kind: Kind, detail: i32, word: Tape): void {
  emitSignal(kind, detail, word.text, word.length);
  s.asked = kind;
}

export function noteId(s: Stream, text: usize, count: i32): void {
  emitSignal(Kind.Id, 0, text, count);
  s.call.hasId = true;
}

/** An id that no call used must not pass to the next. */
export function forgetCall(s: Stream): void {
  if (s.call.hasId) emitSignal(Kind.Id, 0);
  s.call.reset();
}

export function askName(s: Stream, source: Node, flags: i32): void {
  s.call.flags = flags;
  s.call.rest = source.required(On.Malformed).target;
  ask(s, Kind.AskName, flags & Flag.Listed ? 1 : 0, s.call.word);
}

export function answerName(s: Stream, verdict: Verdict): void {
  const call = s.call;
  if (verdict == Verdict.Refused) {
    release(s);
    return;
  }
  call.stage = Stage.Named;
  call.echoes = verdict == Verdict.Echo;
  if (verdict == Verdict.CallWithSchema) call.state |= When.HasSchema;
  if (call.flags & Flag.Listed) call.state |= When.Unwrapped;
  if (s.node.reads == Reads.CallObject) nameAcceptedInObject(s);
  else openCall(s, !(call.flags & Flag.AwaitsId));
}

/** From here on, what was held is no text. */
export function openCall(s: Stream, starts: bool): void {
  s.call.stage = Stage.Open;
  s.echoes = s.call.echoes;
  s.inHeader = false;
  if (!s.echoes) s.setReasoning(false);
  letGo(s, s.fitted);
  if (starts) startCall(s);
}

export function startCall(s: Stream): void {
  if (s.call.stage != Stage.Open) return;
  s.call.stage = Stage.Started;
  if (!s.echoes) {
    emitSignal(Kind.Start, 0);
    prepareToKeep(s);
    s.called = s.calledInSection = true;
  }
  s.call.writer.begin(s.echoes ? Kind.None : Kind.Delta);
}

/** The call is malformed. Its rest is read from the token that did not fit. */
export function failCall(s: Stream, problem: Problem): void {
  const call = s.call;
  startCall(s);
  if (!call.problem) call.problem = problem;
  call.value = InValue.No;
  s.moveTo(max(s.fitted, s.hold));
  s.node = call.rest;
}

export function readRest(s: Stream): bool {
  while (true) {
    if (!s.matched) {
      s.pos = s.node.findCandidate(NO_UNIT, s.text, s.pos, s.end);
      giveAsRaw(s, s.pos);
    }
    if (s.pos >= s.end) return false;
    const found = matchMarker(s, s.liveInCall);
    if (found == Found.Maybe) return false;
    if (found != Found.None) {
      s.fitted = s.pos;
      follow(s, s.node.edge(found));
      return true;
    }
    s.pos = afterCharacter(s, s.pos);
  }
}

/** `ending` says how to take a call whose arguments have not ended. */
export function endCall(s: Stream, ending: Ending): void {
  const call = s.call;
  startCall(s);
  let outcome = Outcome.Complete;
  if (!call.problem && call.progress != Progress.ArgumentsEnded) {
    if (ending == Ending.Cut) outcome = Outcome.Truncated;
    else if (call.progress == Progress.AfterValue) call.repaired = true;
    else call.problem = Problem.Unfinished;
  }
  if (call.problem) outcome = Outcome.Malformed;
  else if (call.progress != Progress.Unfinished || s.has(Option.CloseTruncated)) call.writer.end();
  if (outcome == Outcome.Complete && call.repaired) outcome |= Outcome.Repaired;
  if (!s.echoes) emitSignal(Kind.End, outcome | (call.problem << Outcome.ProblemShift));
  // A section that holds a real call is markup to its end.
  else if (s.calledInSection) s.echoes = false;
  forgetCall(s);
}
