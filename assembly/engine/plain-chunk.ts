// The first and cheapest path for a chunk: one test, with no loop, of whether it holds any unit that matters now.
import { Kind } from "../abi/results";
import { Stream } from "../state/stream";
import { addressOf, unitAt } from "../text/characters";
import { BLOCK, Block, HIGH_NIBBLE_BITS } from "../text/scan";

// biome-ignore lint/complexity/noStaticOnlyClass: Biome cannot parse `@inline` on a function, and it saves 5% a token.
export class PlainChunk {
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
    const gathered = s.argumentsSoFar;
    if (s.passes != Kind.Delta) s.lastUnit = unitAt(units, count - 1);
    else if (gathered) {
      if (gathered.length + BLOCK > gathered.capacity) return false;
      v128.store(addressOf(gathered.text, gathered.length), first);
      v128.store(addressOf(gathered.text, gathered.length), second, 16);
      gathered.length += count;
    }
    return true;
  }
}
