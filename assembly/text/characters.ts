// UTF-16 code units: their names, their classes, and how to read them from memory.
import { Gap } from "../abi/edges";
import { WordClass } from "../abi/graph";
import { countWork } from "../checks/audit";

export const enum Char {
  Backspace = 0x08,
  Tab = 0x09,
  LineFeed = 0x0a,
  FormFeed = 0x0c,
  Return = 0x0d,
  Space = 0x20,
  Quote = 0x22,
  Dollar = 0x24,
  Ampersand = 0x26,
  Apostrophe = 0x27,
  OpenParen = 0x28,
  CloseParen = 0x29,
  Star = 0x2a,
  Plus = 0x2b,
  Comma = 0x2c,
  Minus = 0x2d,
  Dot = 0x2e,
  Slash = 0x2f,
  Zero = 0x30,
  Colon = 0x3a,
  Less = 0x3c,
  Equals = 0x3d,
  Greater = 0x3e,
  UpperF = 0x46,
  UpperN = 0x4e,
  UpperT = 0x54,
  UpperU = 0x55,
  OpenBracket = 0x5b,
  Backslash = 0x5c,
  CloseBracket = 0x5d,
  Underscore = 0x5f,
  Backtick = 0x60,
  A = 0x61,
  B = 0x62,
  E = 0x65,
  F = 0x66,
  N = 0x6e,
  R = 0x72,
  T = 0x74,
  U = 0x75,
  V = 0x76,
  X = 0x78,
  OpenBrace = 0x7b,
  CloseBrace = 0x7d,
  Tilde = 0x7e,
  Replacement = 0xfffd,
}

/** The UTF-16 code unit at `index`. */
export function unitAt(text: usize, index: i32): i32 {
  countWork(1);
  return load<u16>(text + ((<usize>index) << 1));
}

export function addressOf(text: usize, index: i32): usize {
  return text + ((<usize>index) << 1);
}

export function sameUnits(a: usize, b: usize, count: i32): bool {
  for (let i = 0; i < count; i++) if (unitAt(a, i) != unitAt(b, i)) return false;
  return true;
}

export function gapOf(unit: i32): Gap {
  if (unit > Char.Space) return Gap.None;
  if (unit == Char.Space || unit == Char.Tab) return Gap.Spaces;
  return unit == Char.LineFeed || unit == Char.Return ? Gap.Breaks : Gap.None;
}

export function isSpace(unit: i32): bool {
  return gapOf(unit) != Gap.None;
}

export function isDigit(unit: i32): bool {
  return <u32>(unit - Char.Zero) < 10;
}

export function isLetter(unit: i32): bool {
  return <u32>((unit | 0x20) - Char.A) < 26;
}

/** A hex digit's value, or -1. */
export function hexValue(unit: i32): i32 {
  if (isDigit(unit)) return unit - Char.Zero;
  const letter = (unit | 0x20) - Char.A;
  return <u32>letter < 6 ? letter + 10 : -1;
}

export function isSurrogate(unit: i32): bool {
  return (unit & 0xf800) == 0xd800;
}

export function isHighSurrogate(unit: i32): bool {
  return (unit & 0xfc00) == 0xd800;
}

export function isIdentifier(unit: i32): bool {
  if (isLetter(unit) || isDigit(unit) || unit > 0xa0) return true;
  return unit == Char.Underscore || unit == Char.Minus || unit == Char.Dot || unit == Char.Dollar;
}

export function fitsWord(wordClass: WordClass, unit: i32): bool {
  if (wordClass == WordClass.Identifier) return isIdentifier(unit);
  if (wordClass == WordClass.Key) return unit != Char.Less && gapOf(unit) != Gap.Breaks;
  if (unit <= Char.Space || unit == Char.Less || unit == Char.Greater) return false;
  return !isQuote(unit) && unit != Char.OpenBrace && unit != Char.CloseBrace;
}

export function isQuote(unit: i32): bool {
  return unit == Char.Quote || unit == Char.Apostrophe;
}

export function isClosingBracket(unit: i32): bool {
  return unit == Char.CloseParen || unit == Char.CloseBracket || unit == Char.CloseBrace;
}

/** Whether a marker stands at a position. `Maybe`: the input ends in the middle of it. */
export const enum Match {
  No,
  Yes,
  Maybe,
}

export function matchAt(text: usize, at: i32, end: i32, marker: usize, length: i32): Match {
  const count = min(length, end - at);
  if (!sameUnits(addressOf(text, at), marker, count)) return Match.No;
  return count == length ? Match.Yes : Match.Maybe;
}
