// Opens a doubt where a call may not be meant, and judges it by what the stream meets next: another call, prose, the
// end of the thought or turn, or the end of the output. A call in an ordinary place opens none, and costs nothing here.
import { About } from "../abi/doubt";
import { Action, NameRule, When } from "../abi/edges";
import { Trait } from "../abi/graph";
import { Ending } from "../abi/options";
import { Outcome, Repair } from "../abi/outcome";
import { Doubt, Verdict } from "../state/doubt";
import { Edge } from "../state/graph";
import { Stream } from "../state/stream";
import { Char, isClosingBracket, isSpace, Match, matchAt } from "../text/characters";

const GUESSED_ENDS = Repair.MissingValueCloser | Repair.MissingQuote | Repair.UnescapedQuote;

/** The innermost doubt, unless it has its verdict. */
function openDoubt(s: Stream): Doubt | null {
  const doubt = s.doubt;
  return doubt && !doubt.verdict ? doubt : null;
}

/** Whether the held markup stands in a code fence or span. It may begin with line breaks, which end a span. */
function isQuoted(s: Stream): bool {
  return s.fences.quotesInFence || (s.fences.inSpan && s.at(s.hold) != Char.LineFeed);
}

/** A quotation may open anywhere but in another. */
function mayOpenQuotation(s: Stream): bool {
  const outer = s.doubt;
  return (!outer || (outer.about == About.Draft && !outer.verdict)) && s.hold >= s.unquotedUntil;
}

function mayOpenDraft(s: Stream): bool {
  return !s.doubt && s.is(When.InReasoning) && s.hold >= s.meantUntil;
}

/** Why the call that `opener` began may not be meant. */
function doubtAbout(s: Stream, opener: Edge): About {
  if (mayOpenQuotation(s)) {
    if (s.call.nameRules & NameRule.WholeAnswer) return About.Answer;
    if (isQuoted(s)) return About.Quotation;
    if (opener.when & When.BareCallsCount && !s.is(When.SegmentStart)) return About.Example;
  }
  return mayOpenDraft(s) ? About.Draft : About.None;
}

/** A call has come to exist. Its markup is still held. */
export function noteCall(s: Stream): void {
  const opener = s.opener;
  s.opener = null;
  if (s.isJudged) return;
  const about = opener ? doubtAbout(s, opener) : About.None;
  if (about) s.beginDoubt(about);
  const doubt = s.doubt;
  if (!doubt) return;
  doubt.callStart = s.hold;
  doubt.hasCall = true;
  if (doubt.about == About.Start) {
    // No thought begins with a call, so its arguments need not wait.
    if (s.is(When.OutputStart)) doubt.decide(Verdict.Calls, s.hold);
  } else if (doubt.about == About.Answer) {
    if (opener && !isPartOfAnswer(s)) doubt.decide(Verdict.Prose, s.hold);
  } else if (doubt.about == About.Draft && doubt.closed) doubt.decide(Verdict.Prose, doubt.callsEnd);
  else doubt.noteRun(s.hold);
}

/** Whether the call is of a kind that counts only as the whole answer. */
export function isPartOfAnswer(s: Stream): bool {
  return (s.call.nameRules & NameRule.WholeAnswer) != 0 || s.is(When.InAnswerFence);
}

/** A code fence starts the answer, and a call's opener comes next. */
export function noteAnswerFence(s: Stream): void {
  if (!s.doubt && s.hold >= s.unquotedUntil) s.beginDoubt(About.Answer);
}

/** Prose, which is more than whitespace, runs from `hold` to `to`. */
export function noteProse(s: Stream, to: i32): void {
  const doubt = openDoubt(s);
  if (!doubt) return;
  doubt.wentOn = true;
  if (doubt.about == About.Start || (doubt.about == About.Draft && doubt.hasCall)) return;
  if (doubt.about != About.Answer) doubt.callsEnd = s.hold;
  if (doubt.hasCall || doubt.about == About.Answer) doubt.decide(Verdict.Prose, to);
  else doubt.decide(Verdict.Calls, s.hold);
}

/** An edge with this action is about to be followed. Its markup is still held. */
export function noteAction(s: Stream, action: Action): void {
  if (!(s.hasCall && s.call.exists)) doubtMarkup(s, action);
  const doubt = openDoubt(s);
  if (!doubt) return;
  const endsTurn = action == Action.EndTurn;
  const endsThought = action == Action.CloseReasoning || action == Action.TextMessage;
  const inMessages = (s.prose.variant & Trait.Messages) != 0;
  const startsProse = inMessages && (action == Action.TextMessage || action == Action.ReasoningMessage);
  if (doubt.about == About.Start) {
    if (endsThought) doubt.decide(Verdict.Reasoning, s.hold);
    else if (endsTurn || action == Action.OpenReasoning || action == Action.OpenWrapper)
      doubt.decide(Verdict.Calls, s.hold);
  } else if (doubt.about == About.Quotation) {
    if (startsProse || (endsThought && s.is(When.OwesCloser))) doubt.decide(Verdict.Calls, s.hold);
    else if (endsTurn) doubt.closed = true;
  } else if (doubt.about == About.Draft && inMessages) {
    // Here a call ends its own message, so only what follows that shows whether the thought went on.
    if (startsProse || (endsTurn && doubt.wentOn)) endThought(s, doubt);
    else if (action == Action.CallMessage) doubt.noteRun(s.hold);
  } else if (endsTurn) doubt.decide(Verdict.Calls, s.hold);
  else if (doubt.about == About.Draft && !doubt.closed && (endsThought || action == Action.OpenWrapper)) {
    doubt.closed = !leaveDrafts(s, doubt);
    if (doubt.closed) doubt.callsEnd = s.hold;
  }
}

/** Markup that would end a fence, a span or a thought may itself be quoted or drafted, along with calls that come next. */
function doubtMarkup(s: Stream, action: Action): void {
  const opensCalls = action == Action.CallMessage;
  if ((opensCalls || action == Action.EndTurn) && isQuoted(s) && mayOpenQuotation(s)) s.beginDoubt(About.Quotation);
  else if (opensCalls && mayOpenDraft(s)) s.beginDoubt(About.Draft);
}

function endThought(s: Stream, doubt: Doubt): void {
  if (!leaveDrafts(s, doubt)) doubt.decide(Verdict.Calls, s.hold);
}

/** The thought is over, so each call that prose followed is a draft. Returns whether there was one. */
function leaveDrafts(s: Stream, doubt: Doubt): bool {
  const end = doubt.wentOn ? s.hold : doubt.runStart;
  if (end == doubt.start) return false;
  doubt.decide(Verdict.Prose, (doubt.callsEnd = end));
  return true;
}

/** The output has ended, outside any call. */
export function noteOutputEnd(s: Stream, doubt: Doubt): void {
  if (doubt.about == About.Draft && !doubt.closed && s.ending != Ending.Stop) endThought(s, doubt);
  else if (doubt.about == About.Quotation && !doubt.closed && doubt.hasCall && s.ending == Ending.Length)
    doubt.decide(Verdict.Prose, (doubt.callsEnd = s.hold));
  else doubt.decide(Verdict.Calls, s.hold);
}

/**
 * A call has ended. If it is malformed, cut, or whole only by a guess at where a value ends, it may have run on past the
 * end of the thought or quotation that it stands in, as the open string does in `{"a": "… no.</think>Hello`.
 */
export function noteCallEnd(s: Stream, outcome: Outcome): void {
  const doubt = openDoubt(s);
  if (!doubt || (outcome == Outcome.Complete && !s.call.leftPairOpen && !(s.call.repairs & GUESSED_ENDS))) return;
  if (doubt.about == About.Answer) {
    if (s.call.problem && s.call.nameRules & NameRule.WholeAnswer) doubt.decide(Verdict.Prose, s.hold);
    return;
  }
  // A call that the token limit cut is more likely to hold a closer in a value.
  if (outcome == Outcome.Truncated && s.ending == Ending.Length) return;
  const end = overrunFrom(s, doubt);
  // A call that has all its closers ran on only if they are another call's.
  if (end < 0 || (outcome == Outcome.Complete && !(s.call.repairs & GUESSED_ENDS) && !holdsOpener(s, end))) {
    if (s.call.problem && doubt.about == About.Draft && !endsAsMarkup(s)) doubt.wentOn = true;
  } else if (doubt.about == About.Start) doubt.decide(Verdict.Reasoning, end);
  else {
    doubt.fences.assign(s.fences);
    doubt.decide(Verdict.Prose, (doubt.callsEnd = s.mayReadAgain(s.hold - end) ? end : s.hold));
  }
}

/** Where the thought or quotation ends inside the latest call, or -1. The stream's `fences` are left as they are there. */
function overrunFrom(s: Stream, doubt: Doubt): i32 {
  const fences = s.fences;
  fences.assign(doubt.fences);
  const inThought = s.is(When.OwesCloser) || (doubt.about == About.Draft && !doubt.closed);
  const closer = s.prose.variant & Trait.Messages ? Action.EndTurn : Action.CloseReasoning;
  for (let at = doubt.callStart; at < s.hold; at++) {
    if (inThought && startsMarker(s, at, closer, When.Always)) return at;
    if (doubt.about != About.Quotation) continue;
    // A span that began on the call's line may run over its others.
    fences.take(fences.inSpan && s.at(at) == Char.LineFeed ? Char.Space : s.at(at));
    if (!fences.quotesInFence && !fences.inSpan) return at + 1;
  }
  return -1;
}

function holdsOpener(s: Stream, from: i32): bool {
  if (s.prose.variant & Trait.Messages) return true;
  for (let at = from; at < s.hold; at++) if (startsMarker(s, at, Action.None, When.CallsCount)) return true;
  return false;
}

/** Whether a marker of prose with this action and condition stands at `at`, inside the latest call. */
function startsMarker(s: Stream, at: i32, action: Action, when: When): bool {
  const prose = s.prose;
  for (let i = 0; i < prose.markers && prose.has(s.at(at)); i++) {
    const edge = prose.edge(i);
    if (edge.action != action || (when && edge.when != when)) continue;
    if (matchAt(s.text, at, s.hold, edge.text, edge.length) == Match.Yes) return true;
  }
  return false;
}

/** Whether a malformed call's rest ends with a bracket or a tag, and not with words of the thought. */
function endsAsMarkup(s: Stream): bool {
  let at = s.hold - 1;
  while (isSpace(s.at(at))) at--;
  return isClosingBracket(s.at(at)) || s.at(at) == Char.Greater;
}
