// The only ways in which held input is let go: as text or reasoning, as markup, or as a call's raw rest.
import { isHighSurrogate } from "./characters";
import { Kind, When } from "./layout";
import { forgetCall } from "./lifecycle";
import { emitText } from "./records";
import { Stream } from "./stream";

const AT_START = When.SegmentStart | When.OutputStart | When.HeaderStart;

export function giveAsProse(s: Stream, to: i32): void {
  if (to <= s.hold) return;
  emitText(s.proseKind, s.address(s.hold), to - s.hold);
  if (s.watchesLines) s.fences!.read(s.text, s.hold, to);
  s.lastUnit = s.at(to - 1);
  s.state &= ~AT_START;
  s.dropsBreaks = false;
  s.hold = to;
}

/** For markup, and for what the arguments now hold. */
export function letGo(s: Stream, to: i32): void {
  if (s.echoes) giveAsProse(s, to);
  else if (to > s.hold) s.hold = to;
}

export function giveAsRaw(s: Stream, to: i32): void {
  if (!s.echoes) emitText(Kind.Raw, s.address(s.hold), to - s.hold);
  letGo(s, to);
}

/** The position after the character at `pos`. */
export function afterCharacter(s: Stream, pos: i32): i32 {
  return pos + (isHighSurrogate(s.at(pos)) ? 2 : 1);
}

/** Markup has ended, so a segment starts, unless that markup came out as text. */
export function startSegment(s: Stream): void {
  if (!s.echoes) {
    s.state = (s.state & ~AT_START) | When.SegmentStart;
    s.lastUnit = 0;
    const fences = s.fences;
    if (fences) fences.reset();
  }
  s.dropsBreaks = s.echoes = s.inHeader = s.calledInSection = false;
}

/**
 * What looked like a call or a header is none. It comes out as it stood, and reading resumes at the token that did
 * not fit: going back to the opener would be quadratic, and would revive calls quoted in its strings.
 */
export function release(s: Stream): void {
  if (s.overlap) s.fitted = afterCharacter(s, s.fitted - s.overlap);
  s.lastUnit = 0;
  s.state &= ~AT_START;
  giveAsProse(s, s.fitted);
  s.moveTo(s.fitted);
  s.node = s.prose;
  s.echoes = s.inHeader = s.calledInSection = false;
  forgetCall(s);
}
