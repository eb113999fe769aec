// A growable buffer of UTF-16 code units.
import { countWork } from "../checks/audit";
import { addressOf, sameUnits, unitAt } from "./characters";

/** Vectors may be loaded and stored this far past the last unit, so every buffer of text has this much to spare. */
export const PADDING_BYTES = 32;
const LEAST_CAPACITY = 14;

/** It takes no memory for units until it holds some. */
@unmanaged
export class UnitBuffer {
  text: usize = 0;
  length: i32 = 0;
  capacity: i32 = 0;

  @inline at(index: i32): i32 {
    assert(<u32>index < <u32>max(this.capacity, this.length));
    return unitAt(this.text, index);
  }

  @inline get last(): i32 {
    assert(this.length > 0);
    return this.at(this.length - 1);
  }

  replaceLast(unit: i32): void {
    this.length--;
    this.put(unit);
  }

  @inline reserve(count: i32): void {
    if (this.length + count > this.capacity) this.resize(max(this.length + count, this.capacity << 1));
  }

  resize(capacity: i32): void {
    const units = max(capacity, LEAST_CAPACITY);
    const text = heap.alloc(((<usize>units) << 1) + PADDING_BYTES);
    if (this.text) {
      countWork(this.length);
      memory.copy(text, this.text, (<usize>this.length) << 1);
      heap.free(this.text);
    }
    this.text = text;
    this.capacity = units;
  }

  /** Appends into room that `reserve` made. */
  @inline put(unit: i32): void {
    assert(<u32>this.length < <u32>this.capacity);
    store<u16>(addressOf(this.text, this.length++), unit);
  }

  /** Appends a code unit, or the two of a code point beyond the basic plane. */
  push(point: i32): void {
    this.reserve(2);
    if (point > 0xffff) {
      this.put(0xd7c0 + (point >> 10));
      this.put(0xdc00 | (point & 0x3ff));
    } else this.put(point);
  }

  @inline append(text: usize, count: i32): void {
    assert(count >= 0 && this.length >= 0);
    this.reserve(count);
    copyUnits(addressOf(this.text, this.length), text, count);
    this.length += count;
  }

  assign(text: usize, count: i32): void {
    this.length = 0;
    this.append(text, count);
  }

  equals(text: usize, count: i32): bool {
    return this.length == count && sameUnits(this.text, text, count);
  }

  spells(word: string): bool {
    return this.equals(changetype<usize>(word), word.length);
  }

  /** Drops the first `count` units. */
  shift(count: i32): void {
    this.length -= count;
    copyUnits(this.text, addressOf(this.text, count), this.length);
  }

  free(): void {
    heap.free(this.text);
    heap.free(changetype<usize>(this));
  }
}

/** May overwrite padding. For a token, `memory.copy` would leave WASM for the host, and a loop mispredict its end. */
export function copyUnits(to: usize, from: usize, count: i32): void {
  countWork(count);
  if (count << 1 > PADDING_BYTES) memory.copy(to, from, (<usize>count) << 1);
  else if (count) {
    const second = v128.load(from, 16);
    v128.store(to, v128.load(from));
    v128.store(to, second, 16);
  }
}
