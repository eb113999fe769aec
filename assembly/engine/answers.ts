// Takes the bindings' answer to the question that stopped a stream.
import { NameRule, When } from "../abi/edges";
import { Reads } from "../abi/graph";
import { Verdict } from "../abi/questions";
import { Kind } from "../abi/results";
import { nameAcceptedInObject } from "../call/call-object";
import { abandonCall } from "../call/held";
import { openCall } from "../call/lifecycle";
import { answerDeclared } from "../call/value";
import { Phase } from "../state/call";
import { Stream } from "../state/stream";

export function takeAnswer(s: Stream, answer: i32): void {
  const asked = s.asked;
  s.asked = Kind.None;
  if (asked == Kind.AskName) answerName(s, answer);
  else if (asked == Kind.AskTypes) s.call.value.types = answer;
  else answerDeclared(s, answer != 0);
}

function answerName(s: Stream, verdict: Verdict): void {
  const call = s.call;
  if (verdict == Verdict.Refused) {
    abandonCall(s);
    return;
  }
  call.phase = Phase.Named;
  call.emitsAsText = verdict == Verdict.AsText;
  if (verdict == Verdict.CallWithSchema) call.state |= When.HasSchema;
  if (call.nameRules & NameRule.Listed) call.state |= When.Unwrapped;
  if (s.node.reads == Reads.CallObject) nameAcceptedInObject(s);
  else openCall(s, !(call.nameRules & NameRule.AwaitsId));
}
