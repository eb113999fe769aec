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
import { Call, Phase, Progress } from "../state/call";
import { Stream } from "../state/stream";
import { InValue } from "../state/value";
import { isPartOfAnswer, noteCall, noteCallEnd } from "./doubt";
import { consume, forgetCall } from "./held";

export function noteId(s: Stream, text: usize, count: i32): void {
  emitSignal(Kind.Id, 0, text, count);
  s.call.hasId = true;
}

/** The call exists: from here on, none of it comes out as text. */
export function openCall(s: Stream, starts: bool): void {
  s.call.phase = Phase.Open;
  noteCall(s);
  s.emitsAsText = s.call.emitsAsText && !s.doubt;
  s.inHeader = false;
  if (!s.emitsAsText) {
    if (s.is(When.InReasoning) && !(s.prose.variant & Trait.Messages)) s.state |= When.OwesCloser;
    if (!isPartOfAnswer(s)) s.state &= ~When.AnswerStart;
    s.state &= ~When.OutsideMessage;
    s.setReasoning(false);
    s.lastUnit = s.openEndedKind = 0;
  }
  consume(s, s.accepted);
  if (starts) startCall(s);
}

export function startCall(s: Stream): void {
  if (s.call.phase != Phase.Open) return;
  s.call.phase = Phase.Started;
  if (s.givesCall) {
    emitSignal(Kind.Start, 0);
    prepareToGather(s);
    s.called = s.calledInSection = true;
  }
  s.call.writer.begin(s.givesCall ? Kind.Delta : Kind.None);
}

/** The call is malformed. Its rest is read from what did not fit. */
export function failCall(s: Stream, problem: Problem): void {
  const call = s.call;
  startCall(s);
  if (!call.problem) call.problem = problem;
  call.value.state = InValue.No;
  call.value.isPairing = false;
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
  const outcome = settleOutcome(call, ending);
  const repeats =
    (call.writer.mayRepeatKey ? Outcome.MayRepeatKey : 0) | (call.mayRepeatMember ? Outcome.MayRepeatMember : 0);
  const mayRepeat = outcome == Outcome.Complete ? repeats : 0;
  const closes = call.progress != Progress.Unfinished || s.has(Option.CloseTruncated);
  if (closes && !call.problem && !mayRepeat) call.writer.end();
  if (s.givesCall) {
    if (outcome == Outcome.Complete && call.repairs) emitSignal(Kind.Repairs, call.repairs);
    audit(s, Entry.CallEnd, s.hold, s.hold + 1);
    emitSignal(Kind.End, outcome | mayRepeat | (call.problem << Outcome.ProblemShift));
  } else noteCallEnd(s, outcome);
  // A section that holds a real call is markup to its end.
  if (s.calledInSection) s.emitsAsText = false;
  forgetCall(s);
}

/** Notes the call's last problem or repairs, and returns its status. */
function settleOutcome(call: Call, ending: Ending): Outcome {
  if (call.problem) return Outcome.Malformed;
  if (call.writer.hasUnwrapped) call.repairs |= Repair.WrappedArguments;
  const isCut = ending != Ending.Stop && call.progress != Progress.ArgumentsEnded;
  if (call.lacksArguments) {
    if (!isCut) call.problem = Problem.NoArguments;
    call.progress = Progress.Unfinished;
  } else if (call.repairs & Repair.AmbiguousEscape) call.problem = Problem.AmbiguousEscape;
  else if (call.hasUnknownMember) call.problem = Problem.UnknownMember;
  else if (!isCut && call.progress == Progress.Unfinished) call.problem = Problem.Unfinished;
  else if (call.progress == Progress.AfterValue) call.repairs |= Repair.MissingCloser;
  return call.problem ? Outcome.Malformed : isCut ? Outcome.Truncated : Outcome.Complete;
}
