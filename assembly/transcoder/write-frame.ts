// Writes a client's frame from its shape, with text escaped so that it can only ever be the content of a JSON string.
import { Area, Hole } from "../abi/transcoder";
import { writeEscape } from "../json/escapes";
import { Char, isHighSurrogate, isSurrogate } from "../text/characters";
import { INPUT } from "../text/input";
import { BLOCK, Block } from "../text/scan";
import { holeAfter, runLength, runOf } from "./shape";

/** Writes one frame in `Area.Output`, for the units from `text` to `textEnd`. Returns its length in bytes. */
export function writeFrame(shape: usize, counter: u32, text: usize, textEnd: usize): i32 {
  let out = INPUT + Area.Output;
  for (let segment = shape; ; segment = runOf(segment) + runLength(segment)) {
    const length = runLength(segment);
    for (let at: usize = 0; at < length; at += BLOCK) v128.store(out + at, v128.load(runOf(segment) + at));
    out += length;
    const hole = holeAfter(segment);
    if (hole == Hole.None) break;
    out = hole == Hole.Text ? writeText(out, text, textEnd) : writeInteger(out, counter);
  }
  return <i32>(out - INPUT - Area.Output);
}

function writeInteger(start: usize, value: u32): usize {
  let end = start + 1;
  for (let rest = value; rest > 9; rest /= 10) end++;
  for (let at = end, rest = value; at > start; rest /= 10) store<u8>(--at, Char.Zero + (rest % 10));
  return end;
}

/** JSON lets these stand in a string, but a client that splits lines as Unicode does would break the frame at them. */
function separatesLines(unit: i32): bool {
  return unit == 0x85 || (unit & ~1) == 0x2028;
}

function writeText(start: usize, text: usize, end: usize): usize {
  let out = start;
  let at = text;
  while (at < end) {
    // Saturating maps each unit beyond ASCII to zero or to no ASCII at all.
    const bytes = i8x16.narrow_i16x8_u(v128.load(at), v128.load(at, 16));
    v128.store(out, bytes);
    const stops = Block.stringStops(bytes, Char.Quote) | i8x16.bitmask(bytes) | (1 << BLOCK);
    const plain = min(<usize>ctz(stops), (end - at) >> 1);
    out += plain;
    at += plain << 1;
    if (plain == BLOCK || at == end) continue;

    let point = <i32>load<u16>(at);
    at += 2;
    if (isHighSurrogate(point) && at < end && (load<u16>(at) & 0xfc00) == 0xdc00) {
      point = ((point - 0xd7c0) << 10) | (load<u16>(at) & 0x3ff);
      at += 2;
    } else if (point < 0x80 || isSurrogate(point) || separatesLines(point)) {
      // `writeEscape` writes units, which are narrowed where they lie.
      const length = (writeEscape(out, point) - out) >> 1;
      v128.store(out, i8x16.narrow_i16x8_u(v128.load(out), bytes));
      out += length;
      continue;
    }
    const more = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    store<u8>(out++, (0xff80 >> more) | (point >> (more * 6)));
    for (let shift = (more - 1) * 6; shift >= 0; shift -= 6) store<u8>(out++, 0x80 | ((point >> shift) & 0x3f));
  }
  return out;
}
