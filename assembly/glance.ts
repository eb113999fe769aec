import { addressOf, unitAt } from "./characters";
import { Kind } from "./layout";
import { HIGH_NIBBLE_BITS } from "./stops";
import { Stream } from "./stream";

const MOST_UNITS = 16;

// biome-ignore lint/complexity/noStaticOnlyClass: Biome cannot parse `@inline` on a function, and it saves 5% a token.
export class Glance {
  /** Tests up to sixteen units at once. A loop would mispredict its end on nearly every token. */
  @inline static passes(s: Stream, units: usize, count: i32): bool {
    const first = v128.load(units);
    const second = v128.load(units, 16);
    // Saturating maps each unit beyond ASCII to DEL or to no ASCII at all.
    const bytes = i8x16.narrow_i16x8_s(first, second);
    const nibble = i8x16.splat(15);
    const rows = i8x16.swizzle(s.passStops, v128.and(bytes, nibble));
    const columns = i8x16.swizzle(v128.load(HIGH_NIBBLE_BITS), v128.and(i16x8.shr_u(bytes, 4), nibble));
    const below = i16x8.splat(<i16>s.passBelow);
    const wide = i8x16.narrow_i16x8_s(i16x8.ge_u(first, below), i16x8.ge_u(second, below));
    const plain = i8x16.bitmask(i8x16.eq(v128.or(v128.and(rows, columns), wide), i8x16.splat(0)));
    if (ctz(~plain) < count) return false;
    const kept = s.kept;
    if (s.passes != Kind.Delta) s.lastUnit = unitAt(units, count - 1);
    else if (kept) {
      if (kept.length + MOST_UNITS > kept.capacity) return false;
      v128.store(addressOf(kept.text, kept.length), first);
      v128.store(addressOf(kept.text, kept.length), second, 16);
      kept.length += count;
    }
    return true;
  }
}
