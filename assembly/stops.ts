// The skip loops: find the next unit that needs a closer look, eight at a time. They may read past `end`.
import { addressOf, Char } from "./characters";

/** A set of code units. It may hold more than was asked for: a false stop only costs time. */
@unmanaged
export class Stops {
  /** ASCII: byte `unit & 15` has bit `unit >> 4`. */
  ascii: v128;
  /** Beyond ASCII, one range. */
  wideFrom: i32;
  wideSpan: i32;

  @inline has(unit: i32): bool {
    if (unit > 0x7f) return <u32>(unit - this.wideFrom) <= <u32>this.wideSpan;
    return ((load<u8>(changetype<usize>(this) + (unit & 15)) >> <u8>(unit >> 4)) & 1) != 0;
  }
}

/** For `extra`, when there is none: a noncharacter. */
export const NO_UNIT = 0xffff;

export const NO_STOPS = changetype<Stops>(memory.data<u32>([0, 0, 0, 0, 0xffff, 0], 16));

/** What a JSON string must escape: control characters, `"` and `\`. */
export const STRING_STOPS = changetype<Stops>(
  memory.data<u32>([0x03070303, 0x03030303, 0x03030303, 0x03030323, 0xffff, 0], 16),
);

export const HIGH_NIBBLE_BITS = memory.data<u8>([1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0], 16);

/** The first index from `from` of a unit in `stops` or equal to `extra`, or `end`. */
export function findStop(stops: Stops, extra: i32, text: usize, from: i32, end: i32): i32 {
  const ascii = stops.ascii;
  const highBits = v128.load(HIGH_NIBBLE_BITS);
  const wideFrom = i16x8.splat(<i16>stops.wideFrom);
  const wideSpan = i16x8.splat(<i16>stops.wideSpan);
  const extras = i16x8.splat(<i16>extra);
  const byteMost = i16x8.splat(0xff);
  const lowNibble = i16x8.splat(15);
  for (let at = from; at < end; at += 8) {
    const units = v128.load(addressOf(text, at));
    const bytes = i16x8.min_u(units, byteMost);
    const rows = i8x16.swizzle(ascii, v128.and(bytes, lowNibble));
    const columns = i8x16.swizzle(highBits, i16x8.shr_u(bytes, 4));
    const inAscii = i16x8.gt_s(v128.and(v128.and(rows, columns), byteMost), i16x8.splat(0));
    const inWide = i16x8.le_u(i16x8.sub(units, wideFrom), wideSpan);
    const hits = i16x8.bitmask(v128.or(v128.or(inAscii, inWide), i16x8.eq(units, extras)));
    if (hits) return min(at + ctz(hits), end);
  }
  return end;
}

/** A bit for each of eight units that is in `STRING_STOPS`, or is `quote`. */
export function stringStopsAt(address: usize, quote: i32): i32 {
  const units = v128.load(address);
  const quotes = v128.or(i16x8.eq(units, i16x8.splat(<i16>Char.Quote)), i16x8.eq(units, i16x8.splat(<i16>quote)));
  const controls = i16x8.le_u(units, i16x8.splat(<i16>(Char.Space - 1)));
  return i16x8.bitmask(v128.or(v128.or(quotes, controls), i16x8.eq(units, i16x8.splat(<i16>Char.Backslash))));
}

/** As `findStop` with `STRING_STOPS`, in half the instructions. */
export function findStringStop(quote: i32, text: usize, from: i32, end: i32): i32 {
  for (let at = from; at < end; at += 8) {
    const hits = stringStopsAt(addressOf(text, at), quote);
    if (hits) return min(at + ctz(hits), end);
  }
  return end;
}

export function findSurrogate(text: usize, from: i32, end: i32): i32 {
  const mask = i16x8.splat(<i16>0xf800);
  const surrogates = i16x8.splat(<i16>0xd800);
  for (let at = from; at < end; at += 8) {
    const hits = i16x8.bitmask(i16x8.eq(v128.and(v128.load(addressOf(text, at)), mask), surrogates));
    if (hits) return min(at + ctz(hits), end);
  }
  return end;
}
