import { Char, hexValue, unitAt } from "./characters";
import { Syntax } from "./layout";

/** What `readEscape` returns in place of a code point. */
export const enum Escape {
  Incomplete = -1,
  Invalid = -2,
  /** Python's backslash before a line break, which stands for nothing. */
  Empty = -3,
}

/** The units that the last escape read took, its backslash included. */
export let escapeLength = 0;

/** The unit that a backslash and `letter` stand for in JSON, or `Escape.Invalid`. */
export function simpleEscape(letter: i32, syntax: i32): i32 {
  if (letter == Char.N) return Char.LineFeed;
  if (letter == Char.Quote || letter == Char.Backslash) return letter;
  if (letter == Char.T) return Char.Tab;
  if (letter == Char.R) return Char.Return;
  if (letter == Char.B) return Char.Backspace;
  if (letter == Char.F) return Char.FormFeed;
  return letter == Char.Slash && !(syntax & Syntax.NoSlashEscape) ? letter : Escape.Invalid;
}

/** Reads the escape whose backslash is at `at`, in a string that `quote` opened. */
export function readEscape(text: usize, at: i32, end: i32, syntax: i32, quote: i32): i32 {
  if (at + 1 == end) return Escape.Incomplete;
  const letter = unitAt(text, at + 1);
  const python = (syntax & Syntax.Python) != 0;
  escapeLength = 2;
  if (letter == Char.U) return readHex(text, at, end, 4);
  if (letter == Char.Apostrophe && (python || quote == letter)) return letter;
  if (python) {
    if (letter == Char.X) return readHex(text, at, end, 2);
    if (letter == Char.UpperU) return readHex(text, at, end, 8);
    if (letter == Char.A) return 0x07;
    if (letter == Char.V) return 0x0b;
    if (letter == Char.LineFeed) return Escape.Empty;
    if (<u32>(letter - Char.Zero) < 8) return readOctal(text, at, end);
  }
  return simpleEscape(letter, syntax);
}

function readHex(text: usize, at: i32, end: i32, digits: i32): i32 {
  escapeLength = 2 + digits;
  let point = 0;
  for (let i = at + 2; i < at + escapeLength; i++) {
    if (i == end) return Escape.Incomplete;
    const digit = hexValue(unitAt(text, i));
    point = (point << 4) | digit;
    if (digit < 0 || point > 0x10ffff) return Escape.Invalid;
  }
  return point;
}

function readOctal(text: usize, at: i32, end: i32): i32 {
  let point = 0;
  for (escapeLength = 1; escapeLength < 4; escapeLength++) {
    if (at + escapeLength == end) return Escape.Incomplete;
    const digit = unitAt(text, at + escapeLength) - Char.Zero;
    if (<u32>digit >= 8) break;
    point = (point << 3) | digit;
  }
  return point;
}

export const LONGEST_ESCAPE = 6;

/** Writes the JSON escape of `unit` at `out`, and returns the address after it. */
export function writeEscape(out: usize, unit: i32): usize {
  let letter = unit == Char.Quote || unit == Char.Backslash ? unit : Char.U;
  if (unit == Char.LineFeed) letter = Char.N;
  if (unit == Char.Tab) letter = Char.T;
  if (unit == Char.Return) letter = Char.R;
  store<u32>(out, Char.Backslash | (letter << 16));
  if (letter != Char.U) return out + 4;
  for (let i = 0; i < 4; i++) {
    const digit = (unit >> (12 - (i << 2))) & 15;
    store<u16>(out + (i << 1), digit < 10 ? Char.Zero + digit : Char.A + digit - 10, 4);
  }
  return out + (LONGEST_ESCAPE << 1);
}
