// Reads a JSON or Python number, one unit at a time.
import { Char, isDigit, unitAt } from "../text/characters";

/** Where the reader stands in a number. */
export const enum InNumber {
  /** The unit is no part of the number. */
  Past,
  Start,
  Sign,
  LeadingDot,
  Mark,
  MarkSign,
  /** `1.`, which only Python accepts. */
  TrailingDot,
  // A number may end in any state from here on.
  Zero,
  Whole,
  Fraction,
  Exponent,
}

export function nextInNumber(state: InNumber, unit: i32, python: bool): InNumber {
  if (isDigit(unit)) {
    if (state == InNumber.Start || state == InNumber.Sign) return unit == Char.Zero ? InNumber.Zero : InNumber.Whole;
    if (state == InNumber.Zero) return InNumber.Past;
    if (state == InNumber.LeadingDot || state == InNumber.TrailingDot) return InNumber.Fraction;
    return state == InNumber.Mark || state == InNumber.MarkSign ? InNumber.Exponent : state;
  }
  if (unit == Char.Minus || unit == Char.Plus) {
    if (state == InNumber.Mark) return InNumber.MarkSign;
    return state == InNumber.Start && (python || unit == Char.Minus) ? InNumber.Sign : InNumber.Past;
  }
  if (unit == Char.Dot) {
    if (state == InNumber.Zero || state == InNumber.Whole) return InNumber.TrailingDot;
    return python && (state == InNumber.Start || state == InNumber.Sign) ? InNumber.LeadingDot : InNumber.Past;
  }
  return (unit | 0x20) == Char.E && state != InNumber.Exponent && endsNumber(state, python)
    ? InNumber.Mark
    : InNumber.Past;
}

export function endsNumber(state: InNumber, python: bool): bool {
  return state >= (python ? InNumber.TrailingDot : InNumber.Zero);
}

/** Whether a valid number has no fraction, as JSON Schema means it: `2.0` and `1.5e1` have none. */
export function isInteger(text: usize, from: i32, to: i32): bool {
  let point = -1;
  let lastNonZero = -1;
  let at = from;
  for (; at < to && (unitAt(text, at) | 0x20) != Char.E; at++) {
    const unit = unitAt(text, at);
    if (unit == Char.Dot) point = at;
    else if (unit > Char.Zero) lastNonZero = at;
  }
  if (lastNonZero < 0) return true;
  if (point < 0) point = at;
  const places = lastNonZero > point ? lastNonZero - point : lastNonZero - point + 1;
  const negative = at < to && unitAt(text, at + 1) == Char.Minus;
  let exponent = 0;
  for (; at < to; at++) {
    const unit = unitAt(text, at);
    if (isDigit(unit)) exponent = min(exponent * 10 + unit - Char.Zero, 1 << 26);
  }
  return places <= (negative ? -exponent : exponent);
}
