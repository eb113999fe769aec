/**
 * Counts a running template's work, in steps: one for each node of its source that runs, each item that it handles, and
 * each 16 characters. Templates run one at a time, and one that pauses saves this state.
 */
import { BRACKET } from "../../../parser/unescape.js";

export type Jump = "Break" | "Continue" | undefined;

/** The most steps for one run. On the slowest known template, 1,000 tool turns take 30 million. */
export const MOST_STEPS = 100_000_000;
/** A run pauses as soon as it can after this many steps, which take about 5 ms. */
export const SLICE = 500_000;

export const meter = {
  /** The template is stopped below 0. */
  left: 0,
  /** An outermost loop pauses when `left` is below this. */
  pauseAt: 0,
  /** The template has cut up or changed a text with a bracket in it, and so may have made a control token of it. */
  edited: false,
  /** Set by `break` or `continue` until the loop sees it. Unlike a throw, this keeps what the iteration has written. */
  jump: undefined as Jump,
};

export class TooMuchWork extends Error {
  override message = "it runs for too long";
}

export function spend(steps: number): void {
  meter.left -= steps;
  if (meter.left < 0) throw new TooMuchWork();
}

/** Joining two texts copies neither, so a text is paid for when it is read. */
export function read(text: string): string {
  spend(text.length >>> 4);
  return text;
}

const HAS_BRACKET = /* @__PURE__ */ new RegExp(BRACKET);

export function noteEdit(text: string): void {
  meter.edited ||= HAS_BRACKET.test(text);
}
