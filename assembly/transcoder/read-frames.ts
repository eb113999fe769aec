// Matches an upstream's frames against their shape, and unescapes the text in them. It accepts only valid JSON in valid
// UTF-8; anything else is no match, and so is left to the bindings.
//
// A zero byte follows the input. It fits no run and no hole, so nothing here needs to test for the input's end.
import { Area, Hole } from "../abi/transcoder";
import { simpleEscape } from "../json/escapes";
import { Char, hexValue, isSurrogate } from "../text/characters";
import { INPUT } from "../text/input";
import { BLOCK, Block } from "../text/scan";
import { holeAfter, runLength, runOf } from "./shape";

/** In place of an address. */
const NO_MATCH: usize = 0;

/** The address after the text that `readFrames` has put in `Area.Units`. */
export let unitsEnd: usize = 0;
/** How many frames that text came from. */
export let framesRead = 0;

/** Reads the whole frames that start the first `length` bytes of input. Returns how many bytes they take. */
export function readFrames(shape: usize, length: i32): i32 {
  const start = INPUT + Area.Frames;
  const end = start + length;
  store<u8>(end, 0);
  unitsEnd = INPUT + Area.Units;
  framesRead = 0;
  let at = start;
  while (at < end) {
    const textBefore = unitsEnd;
    const next = readFrame(shape, at);
    if (next == NO_MATCH) {
      unitsEnd = textBefore;
      break;
    }
    at = next;
    framesRead++;
  }
  return <i32>(at - start);
}

function readFrame(shape: usize, start: usize): usize {
  let at = start;
  for (let segment = shape; at != NO_MATCH; segment = runOf(segment) + runLength(segment)) {
    if (!sameBytes(at, runOf(segment), runLength(segment))) break;
    at += runLength(segment);
    const hole = holeAfter(segment);
    if (hole == Hole.None) return at;
    if (hole == Hole.Text) at = readText(at);
    else if (hole == Hole.Word) at = skipWord(at);
    else at = skipIntegers(at, hole == Hole.Integers);
  }
  return NO_MATCH;
}

function sameBytes(a: usize, b: usize, length: usize): bool {
  let differences = i8x16.splat(0);
  const whole = length & ~(BLOCK - 1);
  for (let at: usize = 0; at < whole; at += BLOCK)
    differences = v128.or(differences, v128.xor(v128.load(a + at), v128.load(b + at)));
  const same = ctz(~i8x16.bitmask(i8x16.eq(v128.load(a + whole), v128.load(b + whole))));
  return !v128.any_true(differences) && <usize>same >= length - whole;
}

/** Stops at a quote, or at an escape or control character, where the next run will not match. */
function skipWord(start: usize): usize {
  let at = start;
  let stops = 0;
  for (; !(stops = Block.stringStops(v128.load(at), Char.Quote)); at += BLOCK);
  return at + ctz(stops);
}

function skipIntegers(start: usize, isList: bool): usize {
  if (isList && load<u8>(start) == Char.CloseBracket) return start;
  let at = start;
  do {
    const values = i8x16.sub(v128.load(at), i8x16.splat(<i8>Char.Zero));
    const digits = ctz(~i8x16.bitmask(i8x16.le_u(values, i8x16.splat(9))));
    if (!digits || (digits > 1 && load<u8>(at) == Char.Zero)) return NO_MATCH;
    at += digits + 1;
  } while (isList && load<u8>(at - 1) == Char.Comma);
  return at - 1;
}

/** Appends a JSON string's content at `unitsEnd`. Returns the address of its closing quote. */
function readText(start: usize): usize {
  let at = start;
  let out = unitsEnd;
  while (true) {
    const bytes = v128.load(at);
    v128.store(out, i16x8.extend_low_i8x16_u(bytes));
    v128.store(out, i16x8.extend_high_i8x16_u(bytes), 16);
    const plain = ctz(Block.stringStops(bytes, Char.Quote) | i8x16.bitmask(bytes) | (1 << BLOCK));
    at += plain;
    out += plain << 1;
    if (plain == BLOCK) continue;

    let point = <i32>load<u8>(at++);
    if (point == Char.Quote) break;
    if (point == Char.Backslash) {
      const letter = <i32>load<u8>(at++);
      point = letter == Char.U ? 0 : simpleEscape(letter, 0);
      // A digit that is none is -1, which leaves the whole negative.
      if (letter == Char.U) for (const end = at + 4; at < end; at++) point = (point << 4) | hexValue(load<u8>(at));
      if (point < 0) return NO_MATCH;
    } else {
      if (point < 0xc2 || point > 0xf4) return NO_MATCH;
      const more = point < 0xe0 ? 1 : point < 0xf0 ? 2 : 3;
      point &= 0x3f >> more;
      for (const end = at + more; at < end; at++) {
        if ((load<u8>(at) & 0xc0) != 0x80) return NO_MATCH;
        point = (point << 6) | (load<u8>(at) & 0x3f);
      }
      // Three bytes start at 0x800, and four at 0x10000. `0xc2` above has ruled out two that could be one.
      if (point < 1 << (more * 5 + 1) || point > 0x10ffff || (more == 2 && isSurrogate(point))) return NO_MATCH;
      if (more == 3) {
        store<u16>(out, 0xd7c0 + (point >> 10));
        out += 2;
        point = 0xdc00 | (point & 0x3ff);
      }
    }
    store<u16>(out, point);
    out += 2;
  }
  unitsEnd = out;
  return at - 1;
}
