// Takes the bindings' answer to the question that stopped a stream.
import { NameRule, When } from "../abi/edges";
import { Reads } from "../abi/graph";
import { Problem, Repair } from "../abi/outcome";
import { KeyStatus, Verdict } from "../abi/questions";
import { Kind } from "../abi/results";
import { Type } from "../abi/value-types";
import { acceptNameInObject, placeMember, refuseNameInObject } from "../call/call-object";
import { abandonCall } from "../call/held";
import { failCall, openCall } from "../call/lifecycle";
import { takeUntyped } from "../call/literal";
import { answerJoins } from "../call/reopening";
import { answerDeclared } from "../call/value";
import { KeyQuestion, Phase } from "../state/call";
import { Stream } from "../state/stream";

export function takeAnswer(s: Stream, answer: i32): void {
  const asked = s.asked;
  s.asked = Kind.None;
  if (asked == Kind.AskName) answerName(s, answer);
  else if (asked == Kind.AskKey) answerKey(s, answer);
  else answerTypes(s, answer);
}

function answerTypes(s: Stream, types: i32): void {
  const call = s.call;
  call.value.types = types & ~Type.Wrapper;
  if (call.hasLiteral && call.literal.untyped) takeUntyped(s);
  else call.writer.unwrapsNext = (types & Type.Wrapper) != 0;
}

function answerName(s: Stream, verdict: Verdict): void {
  const call = s.call;
  const inObject = s.node.reads == Reads.CallObject;
  if (verdict == Verdict.Refused) {
    if (inObject) refuseNameInObject(s);
    else abandonCall(s);
    return;
  }
  call.phase = Phase.Named;
  call.verdict = verdict;
  call.emitsAsText = verdict == Verdict.AsText;
  if (verdict & Verdict.Listed) call.state |= When.Listed;
  if (verdict & Verdict.HasSchema) call.state |= When.HasSchema;
  if (verdict & Verdict.Respelt || call.wordWasQuoted || call.nameFollowsSpaces) call.repairs |= Repair.RespeltName;
  if (call.nameRules & NameRule.Listed) call.state |= When.Unwrapped;
  if (inObject) acceptNameInObject(s);
  else openCall(s, !(call.nameRules & NameRule.AwaitsId));
}

function answerKey(s: Stream, status: KeyStatus): void {
  switch (s.call.keyQuestion) {
    case KeyQuestion.EndsValue:
      answerDeclared(s, status == KeyStatus.Awaited);
      break;
    case KeyQuestion.IsParameter:
      if (status == KeyStatus.Undeclared) failCall(s, Problem.UnexpectedText);
      break;
    case KeyQuestion.IsMember:
      placeMember(s, status);
      break;
    case KeyQuestion.Joins:
      answerJoins(s, status == KeyStatus.Awaited);
      break;
    case KeyQuestion.EndsString:
      s.call.literal.stringEnd.keyStatus = status;
      break;
  }
}
