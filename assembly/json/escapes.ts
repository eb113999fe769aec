// Reads the escapes of JSON and Python strings, and writes those of JSON.
import { Dialect } from "../abi/dialect";
import { Char, hexValue, unitAt } from "../text/characters";

/** What `readEscape` returns when there is no code point. */
export const enum Escape {
  Incomplete = -1,
  Invalid = -2,
  /** Python's backslash before a line break, which stands for nothing. */
  Empty = -3,
}

/** `readEscape` returns the code point in the low bits, and above them the escape's length with its backslash. */
const LENGTH_SHIFT = 24;

function escapeOf(point: i32, length: i32): i32 {
  return point < 0 ? point : point | (length << LENGTH_SHIFT);
}

export function escapePoint(found: i32): i32 {
  return found & ((1 << LENGTH_SHIFT) - 1);
}

export function escapeLength(found: i32): i32 {
  return found >> LENGTH_SHIFT;
}

/** The unit that a backslash and `letter` stand for in JSON, or `Escape.Invalid`. */
export function simpleEscape(letter: i32, dialect: i32): i32 {
  if (letter == Char.N) return Char.LineFeed;
  if (letter == Char.Quote || letter == Char.Backslash) return letter;
  if (letter == Char.T) return Char.Tab;
  if (letter == Char.R) return Char.Return;
  if (letter == Char.B) return Char.Backspace;
  if (letter == Char.F) return Char.FormFeed;
  return letter == Char.Slash && !(dialect & Dialect.NoSlashEscape) ? letter : Escape.Invalid;
}

/** `\b` and `\f`, which are more often a pattern's or a path's backslash and a letter. */
export function isRareEscape(point: i32): bool {
  return point == Char.Backspace || point == Char.FormFeed;
}

/** Reads the escape whose backslash is at `at`, in a string that `quote` opened. */
export function readEscape(text: usize, at: i32, end: i32, dialect: i32, quote: i32): i32 {
  if (at + 1 == end) return Escape.Incomplete;
  const letter = unitAt(text, at + 1);
  const python = (dialect & Dialect.Python) != 0;
  if (letter == Char.U) return readHex(text, at, end, 4);
  if (letter == Char.Apostrophe && (python || quote == letter)) return escapeOf(letter, 2);
  if (python) {
    if (letter == Char.X) return readHex(text, at, end, 2);
    if (letter == Char.UpperU) return readHex(text, at, end, 8);
    if (letter == Char.A) return escapeOf(0x07, 2);
    if (letter == Char.V) return escapeOf(0x0b, 2);
    if (letter == Char.LineFeed) return Escape.Empty;
    if (<u32>(letter - Char.Zero) < 8) return readOctal(text, at, end);
  }
  return escapeOf(simpleEscape(letter, dialect), 2);
}

function readHex(text: usize, at: i32, end: i32, digits: i32): i32 {
  const length = 2 + digits;
  let point = 0;
  for (let i = at + 2; i < at + length; i++) {
    if (i == end) return Escape.Incomplete;
    const digit = hexValue(unitAt(text, i));
    point = (point << 4) | digit;
    if (digit < 0 || point > 0x10ffff) return Escape.Invalid;
  }
  return escapeOf(point, length);
}

function readOctal(text: usize, at: i32, end: i32): i32 {
  let point = 0;
  let length = 1;
  for (; length < 4; length++) {
    if (at + length == end) return Escape.Incomplete;
    const digit = unitAt(text, at + length) - Char.Zero;
    if (<u32>digit >= 8) break;
    point = (point << 3) | digit;
  }
  return escapeOf(point, length);
}

export const LONGEST_ESCAPE = 6;

/** Writes the JSON escape of `unit` at `out`, and returns the address after it. */
export function writeEscape(out: usize, unit: i32): usize {
  let letter = unit == Char.Quote || unit == Char.Backslash ? unit : Char.U;
  if (unit == Char.LineFeed) letter = Char.N;
  if (unit == Char.Tab) letter = Char.T;
  if (unit == Char.Return) letter = Char.R;
  if (isRareEscape(unit)) letter = unit == Char.Backspace ? Char.B : Char.F;
  store<u32>(out, Char.Backslash | (letter << 16));
  if (letter != Char.U) return out + 4;
  for (let i = 0; i < 4; i++) {
    const digit = (unit >> (12 - (i << 2))) & 15;
    store<u16>(out + (i << 1), digit < 10 ? Char.Zero + digit : Char.A + digit - 10, 4);
  }
  return out + (LONGEST_ESCAPE << 1);
}
