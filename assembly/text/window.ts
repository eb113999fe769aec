// The part of a stream's input that is still needed: what is held, then the latest chunk. It is always well-formed
// UTF-16, so a character that a chunk splits waits outside it.
import { UnitBuffer } from "./buffer";
import { addressOf, Char, isHighSurrogate, isSurrogate, unitAt } from "./characters";
import { findSurrogate } from "./scan";

const MOST_IDLE_CAPACITY = 64;

@unmanaged
export class Window extends UnitBuffer {
  /** Where the latest chunk starts, if it stands here unit for unit as the caller's string has it; else `length`. */
  chunkStart: i32 = 0;
  /** A unit that the fast path holds outside the window, such as the `\` that ends the chunk `a\`, or 0. */
  pendingUnit: i32 = 0;
  /** A high surrogate, or the bits so far of a UTF-8 sequence. */
  private partial: i32 = 0;
  private missingBytes: u8 = 0;
  private nextLeast: u8 = 0;
  private nextMost: u8 = 0;
  private replaced: bool = false;
  private borrows: bool = false;
  /** The window's own buffer, while `text` points into the shared input buffer. */
  private ownText: usize = 0;

  @inline get splitsCharacter(): bool {
    return (this.partial | this.missingBytes) != 0;
  }

  /** When nothing is held, the window reads the units where they lie, until `own`. */
  appendUnits(units: usize, count: i32): void {
    let at = findSurrogate(units, 0, count);
    if (!this.length && !this.pendingUnit && at == count && !this.splitsCharacter) {
      this.ownText = this.text;
      this.borrows = true;
      this.text = units;
      this.length = count;
      this.chunkStart = 0;
      return;
    }
    this.begin(count);
    if (this.missingBytes) this.abandonCharacter();
    for (let from = 0; from < count; at = findSurrogate(units, from, count)) {
      if (this.partial || at == from) this.takeSurrogate(unitAt(units, from), from++ == 0);
      else {
        this.append(addressOf(units, from), at - from);
        from = at;
      }
    }
    if (this.replaced) this.chunkStart = this.length;
  }

  /** Copies what is borrowed, before the next chunk of any stream overwrites it. */
  @inline own(): void {
    if (!this.borrows) return;
    const units = this.text;
    const count = this.length;
    this.giveBack();
    this.append(units, count);
  }

  giveBack(): void {
    if (!this.borrows) return;
    this.text = this.ownText;
    this.borrows = false;
    this.length = 0;
  }

  /** Decodes as WHATWG does. `fromString` says that the bytes encode a string, which spans can then refer to. */
  appendBytes(bytes: usize, count: i32, fromString: bool): void {
    this.begin(count);
    if (fromString || !this.missingBytes) this.abandonCharacter();
    let i = 0;
    while (i < count) {
      if (!this.missingBytes) i = this.widenAscii(bytes, i, count);
      while (i < count) {
        const byte = <i32>load<u8>(bytes + i++);
        this.takeByte(byte);
        if (byte < 0x80) break;
      }
    }
    if (this.replaced || !fromString) this.chunkStart = this.length;
  }

  /** The output has ended, perhaps inside a character. */
  close(): void {
    this.begin(0);
    this.abandonCharacter();
    this.chunkStart = this.length;
  }

  /** Drops the first `count` units once that moves no more units than it frees, which keeps time linear. Returns how many. */
  @inline trim(count: i32): i32 {
    if (this.borrows) {
      this.text = addressOf(this.text, count);
      this.length -= count;
    } else if (count == this.length) this.length = 0;
    else if (count < this.length - count) return 0;
    else this.shift(count);
    return count;
  }

  /** Gives back the room that a long chunk or hold took. */
  @inline shrink(): void {
    if (this.capacity > MOST_IDLE_CAPACITY && this.length < this.capacity >> 3) this.resize(this.length << 1);
  }

  takePendingUnit(): void {
    if (this.pendingUnit) this.push(this.pendingUnit);
    this.pendingUnit = 0;
  }

  @inline private begin(count: i32): void {
    this.takePendingUnit();
    this.reserve(count + 2);
    this.chunkStart = this.length;
    this.replaced = false;
  }

  private replace(): void {
    this.put(Char.Replacement);
    this.replaced = true;
  }

  private abandonCharacter(): void {
    if (this.splitsCharacter) this.replace();
    this.partial = 0;
    this.missingBytes = 0;
  }

  private takeSurrogate(unit: i32, first: bool): void {
    const high = isHighSurrogate(unit);
    if (this.partial && isSurrogate(unit) && !high) {
      this.put(this.partial);
      if (first) this.chunkStart++;
      this.put(unit);
      this.partial = 0;
      return;
    }
    this.abandonCharacter();
    if (high) this.partial = unit;
    else if (isSurrogate(unit)) this.replace();
    else this.put(unit);
  }

  /** Copies ASCII sixteen bytes at a time, and returns the index of the first byte left. */
  private widenAscii(bytes: usize, from: i32, count: i32): i32 {
    let i = from;
    let to = addressOf(this.text, this.length);
    for (; i + 16 <= count; i += 16, to += 32) {
      const block = v128.load(bytes + i);
      v128.store(to, i16x8.extend_low_i8x16_u(block));
      v128.store(to, i16x8.extend_high_i8x16_u(block), 16);
      const wide = i8x16.bitmask(block);
      if (wide) {
        i += ctz(wide);
        break;
      }
    }
    this.length += i - from;
    return i;
  }

  private takeByte(byte: i32): void {
    if (this.missingBytes) {
      if (byte >= <i32>this.nextLeast && byte <= <i32>this.nextMost) {
        this.continueSequence(byte);
        return;
      }
      this.abandonCharacter();
    }
    if (byte < 0x80) this.put(byte);
    else if (byte < 0xc2 || byte > 0xf4) this.replace();
    else {
      const missing = byte < 0xe0 ? 1 : byte < 0xf0 ? 2 : 3;
      this.missingBytes = <u8>missing;
      this.partial = byte & (0x3f >> missing);
      this.nextLeast = byte == 0xe0 ? 0xa0 : byte == 0xf0 ? 0x90 : 0x80;
      this.nextMost = byte == 0xed ? 0x9f : byte == 0xf4 ? 0x8f : 0xbf;
    }
  }

  private continueSequence(byte: i32): void {
    const point = (this.partial << 6) | (byte & 0x3f);
    this.nextLeast = 0x80;
    this.nextMost = 0xbf;
    this.partial = --this.missingBytes ? point : 0;
    if (this.missingBytes) return;
    // In an encoded string this may stand for a lone surrogate, which a slice of that string would bring back.
    if (point == Char.Replacement) this.replace();
    else if (point <= 0xffff) this.put(point);
    else {
      this.put(0xd7c0 + (point >> 10));
      this.put(0xdc00 | (point & 0x3ff));
    }
  }
}
