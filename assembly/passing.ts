// The per-token path: a chunk with no stop in it passes whole, and the stream's state does not change.
import { isSurrogate, unitAt } from "./characters";
import { NEVER_PASSES, Stream } from "./stream";

export function unitsPass(s: Stream, units: usize, count: i32): bool {
  if (s.passes == NEVER_PASSES) return false;
  const stops = s.stops;
  const extra = s.extraStop;
  let unit = 0;
  for (let at = 0; at < count; at++) {
    unit = unitAt(units, at);
    if (stops.has(unit) || unit == extra || isSurrogate(unit)) return false;
  }
  s.lastUnit = unit;
  return true;
}

/** Whole characters of the basic plane pass. Anything else is for the window's decoder. */
export function bytesPass(s: Stream, bytes: usize, count: i32): bool {
  if (s.passes == NEVER_PASSES) return false;
  let unit = 0;
  for (let at = 0; at < count; ) {
    unit = load<u8>(bytes + at++);
    if (unit >= 0x80) {
      const least = unit < 0xe0 ? 0x80 : 0x800;
      let missing = unit < 0xe0 ? 1 : 2;
      if (unit < 0xc0 || unit >= 0xf0 || at + missing > count) return false;
      for (unit &= 0x3f >> missing; missing; missing--) {
        const byte = <i32>load<u8>(bytes + at++);
        if ((byte & 0xc0) != 0x80) return false;
        unit = (unit << 6) | (byte & 0x3f);
      }
      if (unit < least || isSurrogate(unit)) return false;
    }
    if (s.stops.has(unit) || unit == s.extraStop) return false;
  }
  s.lastUnit = unit;
  return true;
}
