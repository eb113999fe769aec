// The keys that one object has given, as 64-bit hashes in an open-addressed table.
import { UnitBuffer } from "../text/buffer";

const MULTIPLIER: u64 = 0x1e3779b97f4a7d;
const LEAST_SLOTS = 8;
/** Keys that were chosen to collide must not cost quadratic time. */
const MOST_PROBES = 64;

@unmanaged
export class KeySet {
  private table: usize = 0;
  private slots: i32 = 0;
  private count: i32 = 0;

  clear(): void {
    if (this.slots > LEAST_SLOTS) {
      heap.free(this.table);
      this.table = this.slots = 0;
    } else if (this.count) this.wipe();
    this.count = 0;
  }

  /** Returns false if the key may have come before. */
  add(key: UnitBuffer): bool {
    let hash = <u64>key.length + 1;
    for (let at = 0; at < key.length; at++) hash = rotl<u64>((hash ^ <u64>key.at(at)) * MULTIPLIER, 29);
    if (++this.count << 1 > this.slots) this.grow();
    // The last bit is set, since 0 marks a free slot.
    return this.insert((hash << 1) | 1);
  }

  free(): void {
    heap.free(this.table);
    heap.free(changetype<usize>(this));
  }

  private insert(hash: u64): bool {
    const first = <i32>((hash * MULTIPLIER) >> 32);
    for (let probe = 0; probe < MOST_PROBES; probe++) {
      const slot = this.table + (((first + probe) & (this.slots - 1)) << 3);
      const held = load<u64>(slot);
      if (held == hash) break;
      if (held) continue;
      store<u64>(slot, hash);
      return true;
    }
    return false;
  }

  /** `memory.fill` would leave WebAssembly for the host. */
  private wipe(): void {
    for (let at = 0; at < this.slots; at += 2) v128.store(this.table + (at << 3), i64x2.splat(0));
  }

  private grow(): void {
    const old = this.table;
    const oldSlots = this.slots;
    this.slots = max(oldSlots << 2, LEAST_SLOTS);
    this.table = heap.alloc(this.slots << 3);
    this.wipe();
    for (let at = 0; at < oldSlots; at++) if (load<u64>(old + (at << 3))) this.insert(load<u64>(old + (at << 3)));
    heap.free(old);
  }
}
