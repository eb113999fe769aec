// The ways in which held input stops being held: it comes out as text or reasoning, it is consumed as markup or
// arguments, or it comes out as a call's raw rest. Nothing else moves `hold`.

import { Entry } from "../abi/audit";
import { When } from "../abi/edges";
import { Problem } from "../abi/outcome";
import { Kind } from "../abi/results";
import { audit, auditDecision } from "../checks/audit";
import { emitSignal, emitText, emitUnit } from "../output/records";
import { Stream } from "../state/stream";
import { Char, isSpace } from "../text/characters";

const AT_START = When.SegmentStart | When.OutputStart | When.HeaderStart;

export function giveAsProse(s: Stream, to: i32): void {
  if (to <= s.hold) return;
  const kind = s.proseKind;
  const from = min(max(s.hold, s.prefillEnd), to);
  // Two messages of one kind must not run together, as in `One.Two.`
  if (s.startsMessage && s.followsMarkup && s.openEndedKind == kind && from == s.hold && !isSpace(s.at(from)))
    emitUnit(kind, Char.LineFeed);
  audit(s, Entry.Prefill, s.hold, from);
  audit(s, entryOf(kind), from, to);
  emitText(kind, s.address(from), to - from);
  if (s.watchesLines) s.fences!.read(s.text, s.hold, to);
  s.lastUnit = s.at(to - 1);
  s.state &= ~AT_START;
  s.dropsBreaks = s.startsMessage = s.followsMarkup = false;
  s.hold = to;
  if (kind == Kind.Undecided && (s.undecidedLength += to - from) > s.heldLimit) {
    reportIfLimit(Problem.HeldLimit);
    decide(s, s.textKind);
  }
}

/**
 * In `<think>A<tool_call>…</tool_call>B`, the call has ended the reasoning, but `B` is more of it if `</think>` comes
 * next. So the bindings hold such text until this says which kind it was, and no closer is awaited any more.
 */
export function decide(s: Stream, kind: Kind): void {
  if (s.undecidedLength) {
    emitSignal(Kind.Decided, kind);
    auditDecision(s, entryOf(kind));
  }
  s.undecidedLength = 0;
  s.state &= ~When.OwesCloser;
}

function entryOf(kind: Kind): Entry {
  if (kind == Kind.Undecided) return Entry.Undecided;
  return kind == Kind.Text ? Entry.Text : kind == Kind.Reasoning ? Entry.Reasoning : Entry.DroppedText;
}

/** For markup, and for input that the arguments now hold. */
export function consume(s: Stream, to: i32): void {
  if (s.emitsAsText) giveAsProse(s, to);
  else if (to > s.hold) {
    audit(s, Entry.Consumed, s.hold, to);
    s.followsMarkup = true;
    s.hold = to;
  }
}

export function giveAsRaw(s: Stream, to: i32): void {
  if (s.emitsAsText) giveAsProse(s, to);
  else if (to > s.hold) {
    audit(s, Entry.Raw, s.hold, to);
    emitText(Kind.Raw, s.address(s.hold), to - s.hold);
    s.hold = to;
  }
}

/** Markup has ended, so a segment starts, unless that markup came out as text. */
export function startSegment(s: Stream): void {
  if (!s.emitsAsText) {
    s.state = (s.state & ~AT_START) | When.SegmentStart;
    if (s.lastUnit) s.openEndedKind = isSpace(s.lastUnit) ? Kind.None : s.proseKind;
    s.lastUnit = 0;
    const fences = s.fences;
    if (fences) fences.reset();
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
  s.node = s.prose;
  s.emitsAsText = s.inHeader = s.calledInSection = false;
  forgetCall(s);
}

/** Tells the bindings of a limit that changes the result without making a call malformed. */
export function reportIfLimit(problem: Problem): void {
  if (problem >= Problem.HeldLimit && problem <= Problem.NameLimit) emitSignal(Kind.Limit, problem);
}

/** An id that no call used must not pass to the next. */
export function forgetCall(s: Stream): void {
  if (s.call.hasId) emitSignal(Kind.Id, 0);
  s.call.reset();
}
