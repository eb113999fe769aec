// SIMD loops that skip to the next "stop", a unit that needs a closer look, sixteen units at a time. They may read
// past `end`.
import { countWork } from "../checks/audit";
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

/** Units that one pass of a loop tests. */
export const BLOCK = 16;

/** What a JSON string must escape: control characters, `"` and `\`. */
export const STRING_STOPS = changetype<Stops>(
  memory.data<u32>([0x03070303, 0x03030303, 0x03030303, 0x03030323, 0xffff, 0], 16),
);

export const HIGH_NIBBLE_BITS = memory.data<u8>([1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0], 16);

// biome-ignore lint/complexity/noStaticOnlyClass: Biome cannot parse `@inline` on a function, and a call spills vectors.
export class Block {
  /** Saturating maps each unit beyond ASCII to DEL or to no ASCII at all. */
  @inline static bytesAt(text: usize, at: i32): v128 {
    countWork(BLOCK);
    return i8x16.narrow_i16x8_s(v128.load(addressOf(text, at)), v128.load(addressOf(text, at), 16));
  }

  @inline static equalTo(bytes: v128, unit: i32): v128 {
    return i8x16.eq(bytes, i8x16.splat(<i8>unit));
  }

  /** Not zero for each byte that is in `ascii`, a set as in `Stops`. `highBits` is loaded from `HIGH_NIBBLE_BITS`. */
  @inline static among(bytes: v128, ascii: v128, highBits: v128): v128 {
    const nibble = i8x16.splat(15);
    const rows = i8x16.swizzle(ascii, v128.and(bytes, nibble));
    return v128.and(rows, i8x16.swizzle(highBits, v128.and(i16x8.shr_u(bytes, 4), nibble)));
  }

  /** A bit for each unit that is in `STRING_STOPS`, or is `quote`. */
  @inline static stringStops(bytes: v128, quote: i32): i32 {
    const quotes = v128.or(Block.equalTo(bytes, Char.Quote), Block.equalTo(bytes, quote));
    const controls = i8x16.le_u(bytes, i8x16.splat(<i8>(Char.Space - 1)));
    return i8x16.bitmask(v128.or(v128.or(quotes, controls), Block.equalTo(bytes, Char.Backslash)));
  }
}

/** The first index from `from` of a unit in `stops` or equal to `extra`, or `end`. */
export function findStop(stops: Stops, extra: i32, text: usize, from: i32, end: i32): i32 {
  const ascii = stops.ascii;
  const highBits = v128.load(HIGH_NIBBLE_BITS);
  const wideFrom = i16x8.splat(<i16>stops.wideFrom);
  const wideSpan = i16x8.splat(<i16>stops.wideSpan);
  const extras = i8x16.splat(<i8>extra);
  for (let at = from; at < end; at += BLOCK) {
    countWork(BLOCK);
    const first = v128.load(addressOf(text, at));
    const second = v128.load(addressOf(text, at), 16);
    const bytes = i8x16.narrow_i16x8_s(first, second);
    const inWide = i8x16.narrow_i16x8_s(
      i16x8.le_u(i16x8.sub(first, wideFrom), wideSpan),
      i16x8.le_u(i16x8.sub(second, wideFrom), wideSpan),
    );
    const hits = v128.or(v128.or(Block.among(bytes, ascii, highBits), inWide), i8x16.eq(bytes, extras));
    if (v128.any_true(hits)) return min(at + ctz(~i8x16.bitmask(i8x16.eq(hits, i8x16.splat(0)))), end);
  }
  return end;
}

/** The first index from `from` of either of two ASCII units, or `end`. */
export function findEither(one: i32, other: i32, text: usize, from: i32, end: i32): i32 {
  for (let at = from; at < end; at += BLOCK) {
    const bytes = Block.bytesAt(text, at);
    const hits = i8x16.bitmask(v128.or(Block.equalTo(bytes, one), Block.equalTo(bytes, other)));
    if (hits) return min(at + ctz(hits), end);
  }
  return end;
}

/** As `findStop` with `STRING_STOPS`, in half the instructions. */
export function findStringStop(quote: i32, text: usize, from: i32, end: i32): i32 {
  for (let at = from; at < end; at += BLOCK) {
    const hits = Block.stringStops(Block.bytesAt(text, at), quote);
    if (hits) return min(at + ctz(hits), end);
  }
  return end;
}

const EVEN_BITS = 0x55555555;

/**
 * Skips whole blocks of a string's content, with the escapes `\n`, `\t`, `\"` and `\\` in them. Stopping at each escape
 * costs a mispredicted branch, which doubles the cost of source code. Returns a position that is not inside an escape.
 */
export function skipCommonEscapes(quote: i32, text: usize, from: i32, end: i32): i32 {
  let at = from;
  /** 1 if the block's first unit is an escape's letter. */
  let carried = 0;
  for (; at + BLOCK <= end; at += BLOCK) {
    const bytes = Block.bytesAt(text, at);
    const backslashes = i8x16.bitmask(Block.equalTo(bytes, Char.Backslash));
    const runs = backslashes & ~carried;
    const starts = runs & ~(runs << 1);
    // Adding a run's first bit carries to just past it. The unit there is escaped if the run's length is odd.
    const pastEven = (runs + (starts & EVEN_BITS)) & ~EVEN_BITS;
    const pastOdd = (runs + (starts & ~EVEN_BITS)) & EVEN_BITS;
    const letters = ((pastEven | pastOdd) & ~runs) | carried;
    const controls = v128.or(Block.equalTo(bytes, Char.N), Block.equalTo(bytes, Char.T));
    const common = backslashes | i8x16.bitmask(v128.or(controls, Block.equalTo(bytes, Char.Quote)));
    const others = ((letters & ~common) | (Block.stringStops(bytes, quote) & ~letters & ~backslashes)) & 0xffff;
    if (others) return at + ctz(others) - ((letters >> ctz(others)) & 1);
    carried = letters >> BLOCK;
  }
  return at - carried;
}

export function findSurrogate(text: usize, from: i32, end: i32): i32 {
  const mask = i16x8.splat(<i16>0xf800);
  const surrogates = i16x8.splat(<i16>0xd800);
  for (let at = from; at < end; at += BLOCK) {
    countWork(BLOCK);
    const first = i16x8.eq(v128.and(v128.load(addressOf(text, at)), mask), surrogates);
    const second = i16x8.eq(v128.and(v128.load(addressOf(text, at), 16), mask), surrogates);
    const hits = i8x16.bitmask(i8x16.narrow_i16x8_s(first, second));
    if (hits) return min(at + ctz(hits), end);
  }
  return end;
}
