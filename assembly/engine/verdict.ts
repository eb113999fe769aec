// Carries out a doubt's verdict: goes back to its start, and reads the input again or gives it out as it was written.
import { About } from "../abi/doubt";
import { Problem } from "../abi/outcome";
import { Kind } from "../abi/results";
import { forgetCall, giveAsProse, reportIfLimit } from "../call/held";
import { emitSignal } from "../output/records";
import { Doubt, Verdict } from "../state/doubt";
import { Stream } from "../state/stream";
import { Char } from "../text/characters";

export function carryOutVerdict(s: Stream, doubt: Doubt): void {
  if (s.hasCall) forgetCall(s);
  s.rewind(doubt);
  // What was found of a quotation inside this doubt must be found again, in its order.
  if (doubt.about <= About.Draft) s.unquotedUntil = 0;
  if (doubt.verdict == Verdict.Prose) giveAsWritten(s, doubt);
  else if (doubt.verdict == Verdict.Reasoning) s.dropsBreaks = s.setReasoning(true);
  else if (doubt.about == About.Draft) s.meantUntil = max(doubt.end, doubt.start + 1);
  else if (doubt.about != About.Start) s.unquotedUntil = max(doubt.end, doubt.start + 1);
  doubt.free();
}

function giveAsWritten(s: Stream, doubt: Doubt): void {
  if (!s.doubt && doubt.hasCall) emitSignal(Kind.LeftAsProse, doubt.about);
  if (doubt.callsEnd > doubt.start) {
    giveAsProse(s, doubt.callsEnd);
    // To the fence or span around them, the calls are one space.
    s.fences.assign(doubt.fences);
    s.fences.take(Char.Space);
  }
  giveAsProse(s, doubt.end);
  s.moveTo(doubt.end);
}

/** The doubt has held as much as a stream may. No call of it is given out. */
export function abandonDoubt(s: Stream, inner: Doubt): void {
  const outer = inner.outer;
  const doubt = outer ? outer : inner;
  if (outer) inner.free();
  s.doubt = null;
  reportIfLimit(s, Problem.HeldLimit);
  if (doubt.about == About.Start) doubt.decide(Verdict.Calls, 0);
  else doubt.decide(Verdict.Prose, doubt.about == About.Draft && doubt.closed ? doubt.callsEnd : s.pos);
  carryOutVerdict(s, doubt);
}
