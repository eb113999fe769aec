// A call from its name to its end, whether it is whole, repaired, malformed or cut.
import { Entry } from "../abi/audit";
import { On, When } from "../abi/edges";
import { Trait } from "../abi/graph";
import { Ending, Option } from "../abi/options";
import { Outcome, Problem, Repair } from "../abi/outcome";
import { Kind } from "../abi/results";
import { audit } from "../checks/audit";
import { Brackets } from "../json/brackets";
import { emitSignal } from "../output/records";
import { prepareToGather } from "../state/arguments-so-far";
import { Phase, Progress } from "../state/call";
import { Stream } from "../state/stream";
import { InValue } from "../state/value";
import { consume, decide, forgetCall } from "./held";

export function noteId(s: Stream, text: usize, count: i32): void {
  emitSignal(Kind.Id, 0, text, count);
  s.call.hasId = true;
}

/** The call exists: from here on, none of it comes out as text. */
export function openCall(s: Stream, starts: bool): void {
  s.call.phase = Phase.Open;
  s.emitsAsText = s.call.emitsAsText;
  s.inHeader = false;
  if (!s.emitsAsText) {
    const owesCloser = s.is(When.InReasoning | When.OwesCloser) && !(s.prose.variant & Trait.Messages);
    decide(s, s.textKind);
    s.setReasoning(false);
    if (owesCloser) s.state |= When.OwesCloser;
    s.lastUnit = s.openEndedKind = 0;
  }
  consume(s, s.accepted);
  if (starts) startCall(s);
}

export function startCall(s: Stream): void {
  if (s.call.phase != Phase.Open) return;
  s.call.phase = Phase.Started;
  if (!s.emitsAsText) {
    emitSignal(Kind.Start, 0);
    prepareToGather(s);
    s.called = s.calledInSection = true;
  }
  s.call.writer.begin(s.emitsAsText ? Kind.None : Kind.Delta);
}

/** The call is malformed. Its rest is read from what did not fit. */
export function failCall(s: Stream, problem: Problem): void {
  const call = s.call;
  startCall(s);
  if (!call.problem) call.problem = problem;
  call.value.state = InValue.No;
  s.moveTo(max(s.accepted, s.hold));
  s.node = call.rest;
  if (!call.hasLiteral) return;
  const literal = call.literal;
  literal.inLenientString = false;
  if (!s.node.find(On.Closed, -1)) return;
  if (!literal.brackets) literal.brackets = new Brackets();
  literal.brackets!.start(literal.reader);
}

/** `ending` says how to take a call whose arguments have not ended. */
export function endCall(s: Stream, ending: Ending): void {
  const call = s.call;
  startCall(s);
  let outcome = Outcome.Complete;
  if (call.lacksArguments && !call.problem) {
    if (ending == Ending.Stop || call.progress == Progress.ArgumentsEnded) call.problem = Problem.NoArguments;
    call.progress = Progress.Unfinished;
  }
  if (call.writer.hasUnwrapped) call.repairs |= Repair.WrappedArguments;
  if (!call.problem && call.progress != Progress.ArgumentsEnded) {
    if (ending == Ending.Cut) outcome = Outcome.Truncated;
    else if (call.progress == Progress.AfterValue) call.repairs |= Repair.MissingCloser;
    else call.problem = Problem.Unfinished;
  }
  if (call.problem) outcome = Outcome.Malformed;
  else if (call.progress != Progress.Unfinished || s.has(Option.CloseTruncated)) call.writer.end();
  if (outcome == Outcome.Complete && call.repairs && !s.emitsAsText) emitSignal(Kind.Repairs, call.repairs);
  if (!s.emitsAsText) audit(s, Entry.CallEnd, s.hold, s.hold + 1);
  if (!s.emitsAsText) emitSignal(Kind.End, outcome | (call.problem << Outcome.ProblemShift));
  // A section that holds a real call is markup to its end.
  else if (s.calledInSection) s.emitsAsText = false;
  forgetCall(s);
}
