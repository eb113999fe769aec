// A batch's step: one short chunk of UTF-8 for each of many streams, in one call into the core.
import { Kind, Record, Size, Slot } from "../abi/results";
import { beginRecords, emitText, endRecords, keepRecords, REWRITTEN } from "../output/records";
import { Stream } from "../state/stream";
import { addressOf, isSurrogate } from "../text/characters";
import { INPUT } from "../text/input";
import { PlainChunk } from "./plain-chunk";
import { readUnits, run } from "./run";

const DECODED = memory.data((Size.Short << 1) + 48, 16) + 16;

/** Reads one chunk for each of `count` slots, in one call. Their records follow one another. */
export function pushStep(table: usize, count: i32): void {
  let chunk = INPUT;
  for (let slot = table; count > 0; count--, slot += Slot.Words << 2) {
    const s = load<Stream>(slot, Slot.Stream << 2);
    const length = load<i32>(slot, Slot.Length << 2);
    let result: i32 = Slot.Unread;
    if (s.asked == Kind.None) {
      const unitCount = decodeWhole(chunk, length);
      if (unitCount && PlainChunk.passes(s, DECODED, unitCount)) result = s.passes;
      else {
        store<i32>(slot, Slot.Trapped, Slot.Result << 2);
        result = readForBatch(s, DECODED, unitCount, chunk, length, false);
        if (result > Kind.Delta) store<i32>(slot, keepRecords(), Slot.Length << 2);
      }
    }
    store<i32>(slot, result, Slot.Result << 2);
    chunk += length;
  }
}

/**
 * Reads a chunk that is not plain: `count` UTF-16 units, or if there are none, `length` bytes of UTF-8. A rewritten
 * delta becomes a record, since the step's next chunk would overwrite it.
 */
export function readForBatch(s: Stream, units: usize, count: i32, bytes: usize, length: i32, fromString: bool): Kind {
  if (!count) s.window.appendBytes(bytes, length, false);
  const result = count ? readUnits(s, units, count, fromString) : run(s, 0, true);
  if (!(result & Kind.Rewritten)) return result;
  beginRecords(0, 0);
  emitText(Kind.Delta, REWRITTEN, result >> Record.DetailShift);
  return endRecords(true);
}

/** Decodes whole characters of the basic plane, and returns their number; 0 if the bytes hold anything else. */
function decodeWhole(bytes: usize, length: i32): i32 {
  const block = v128.load(bytes);
  v128.store(DECODED, i16x8.extend_low_i8x16_u(block));
  v128.store(DECODED, i16x8.extend_high_i8x16_u(block), 16);
  if (ctz(i8x16.bitmask(block) | 0x10000) >= length) return length;
  let count = 0;
  for (let at = 0; at < length; ) {
    let unit = <i32>load<u8>(bytes + at++);
    if (unit >= 0x80) {
      const least = unit < 0xe0 ? 0x80 : 0x800;
      let missing = unit < 0xe0 ? 1 : 2;
      if (unit < 0xc0 || unit >= 0xf0 || at + missing > length) return 0;
      for (unit &= 0x3f >> missing; missing; missing--) {
        const byte = <i32>load<u8>(bytes + at++);
        if ((byte & 0xc0) != 0x80) return 0;
        unit = (unit << 6) | (byte & 0x3f);
      }
      if (unit < least || isSurrogate(unit)) return 0;
    }
    store<u16>(addressOf(DECODED, count++), unit);
  }
  return count;
}
