import { addressOf, unitAt } from "./characters";
import { Kind } from "./layout";
import { BLOCK, Block, HIGH_NIBBLE_BITS } from "./stops";
import { Stream } from "./stream";

// biome-ignore lint/complexity/noStaticOnlyClass: Biome cannot parse `@inline` on a function, and it saves 5% a token.
export class Glance {
  /** Tests up to sixteen units at once. A loop would mispredict its end on nearly every token. */
  @inline static passes(s: Stream, units: usize, count: i32): bool {
    const first = v128.load(units);
    const second = v128.load(units, 16);
    // Saturating maps each unit beyond ASCII to DEL or to no ASCII at all.
    const bytes = i8x16.narrow_i16x8_s(first, second);
    const stops = Block.among(bytes, s.passStops, v128.load(HIGH_NIBBLE_BITS));
    const below = i16x8.splat(<i16>s.passBelow);
    const wide = i8x16.narrow_i16x8_s(i16x8.ge_u(first, below), i16x8.ge_u(second, below));
    const plain = i8x16.bitmask(i8x16.eq(v128.or(stops, wide), i8x16.splat(0)));
    if (ctz(~plain) < count) return false;
    const kept = s.kept;
    if (s.passes != Kind.Delta) s.lastUnit = unitAt(units, count - 1);
    else if (kept) {
      if (kept.length + BLOCK > kept.capacity) return false;
      v128.store(addressOf(kept.text, kept.length), first);
      v128.store(addressOf(kept.text, kept.length), second, 16);
      kept.length += count;
    }
    return true;
  }
}
