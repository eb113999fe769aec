// The ways in which held input stops being held: it comes out as text or reasoning, it is consumed as markup or
// arguments, or it comes out as a call's raw rest. Nothing else moves `hold` on. During a doubt, they give
// nothing out.

import { Entry } from "../abi/audit";
import { NameRule, When } from "../abi/edges";
import { Problem } from "../abi/outcome";
import { Kind } from "../abi/results";
import { audit } from "../checks/audit";
import { emitSignal, emitText, emitUnit } from "../output/records";
import { Stream } from "../state/stream";
import { Char, isSpace } from "../text/characters";
import { noteProse } from "./doubt";

const AT_START = When.SegmentStart | When.OutputStart | When.HeaderStart;

export function giveAsProse(s: Stream, to: i32): void {
  if (to <= s.hold) return;
  if (s.doubt) noteProse(s, to);
  else emitProse(s, to);
  s.fences.read(s.text, s.hold, to);
  s.lastUnit = s.at(to - 1);
  s.state &= ~(AT_START | (s.is(When.InText) ? When.AnswerStart : 0));
  s.dropsBreaks = s.startsMessage = s.followsMarkup = false;
  s.hold = to;
}

function emitProse(s: Stream, to: i32): void {
  const kind = s.proseKind;
  const from = min(max(s.hold, s.prefillEnd), to);
  // Two messages of one kind must not run together, as in `One.Two.`
  if (s.startsMessage && s.followsMarkup && s.openEndedKind == kind && from == s.hold && !isSpace(s.at(from)))
    emitUnit(kind, Char.LineFeed);
  audit(s, Entry.Prefill, s.hold, from);
  audit(s, entryOf(kind), from, to);
  emitText(kind, s.address(from), to - from);
}

function entryOf(kind: Kind): Entry {
  return kind == Kind.Text ? Entry.Text : kind == Kind.Reasoning ? Entry.Reasoning : Entry.DroppedText;
}

/** For markup, and for input that the arguments now hold. */
export function consume(s: Stream, to: i32): void {
  if (s.emitsAsText) giveAsProse(s, to);
  else if (to > s.hold) {
    if (!s.doubt) audit(s, Entry.Consumed, s.hold, to);
    s.followsMarkup = true;
    s.hold = to;
  }
}

export function giveAsRaw(s: Stream, to: i32): void {
  if (s.emitsAsText) giveAsProse(s, to);
  else if (to > s.hold) {
    if (!s.doubt) {
      audit(s, Entry.Raw, s.hold, to);
      emitText(Kind.Raw, s.address(s.hold), to - s.hold);
    }
    s.hold = to;
  }
}

/** Markup has ended, so a segment starts, unless that markup came out as text. */
export function startSegment(s: Stream): void {
  if (!s.emitsAsText) {
    s.state = (s.state & ~AT_START) | When.SegmentStart;
    if (s.lastUnit) s.openEndedKind = isSpace(s.lastUnit) ? Kind.None : s.proseKind;
    s.lastUnit = 0;
    s.fences.reset();
  }
  s.dropsBreaks = s.emitsAsText = s.inHeader = s.calledInSection = false;
}

/**
 * What looked like a call or a header is none, as in `Use <tool_call> tags`. It comes out as it stood, and reading
 * resumes at what did not fit, here ` tags`. Going back to the opener would be quadratic, and would revive calls
 * quoted in its strings.
 */
export function abandonCall(s: Stream): void {
  if (s.overlap) s.accepted = s.afterCharacter(s.accepted - s.overlap);
  s.lastUnit = 0;
  s.state &= ~(AT_START | (s.openedByMarker ? When.NoCallOpenerInText : 0));
  giveAsProse(s, s.accepted);
  s.moveTo(s.accepted);
  s.shorterHeader = null;
  s.node = s.prose;
  s.emitsAsText = s.inHeader = s.calledInSection = false;
  forgetCall(s);
}

/**
 * A call object has failed, been cut or been refused its name. If only a whole answer would have made it one, its
 * open string may have run over a real call, as in `{"a<tool_call>`. So all but its brace is read again, once an answer.
 */
export function abandonObject(s: Stream): void {
  if (s.call.nameRules & NameRule.WholeAnswer) s.accepted = s.afterCharacter(s.call.literal.start);
  abandonCall(s);
}

/** Tells the bindings of a limit that changes the result without making a call malformed. */
export function reportIfLimit(s: Stream, problem: Problem): void {
  if (!s.doubt && problem >= Problem.HeldLimit && problem <= Problem.NameLimit) emitSignal(Kind.Limit, problem);
}

/** An id that no call used must not pass to the next. */
export function forgetCall(s: Stream): void {
  if (s.call.hasId) emitSignal(Kind.Id, 0);
  s.call.reset();
}
