// The only source of argument JSON. It holds a comma and key until their value begins, and the last brace until the
// call is known to be whole, so what it has sent is never taken back and never parses too early.
import { Kind } from "../abi/results";
import { emitText, emitUnit, lengthen, roomFor } from "../output/records";
import { UnitBuffer } from "../text/buffer";
import { addressOf, Char, isDigit, isHighSurrogate, isSurrogate, unitAt } from "../text/characters";
import { BLOCK, Block, findStringStop } from "../text/scan";
import { LONGEST_ESCAPE, writeEscape } from "./escapes";
import { KeySet } from "./key-set";
import { Lexeme, Reader } from "./reader";

/** Text is escaped this many units at a time, into room for the worst case. */
const PIECE = 256;

/** Writes decoded units as string content, and returns the address after them. Half a surrogate pair is escaped. */
function writeDecoded(start: usize, buffer: UnitBuffer, from: i32, to: i32): usize {
  let out = start;
  for (let at = from; at < to; at++) {
    const unit = buffer.at(at);
    if (unit >= Char.Space && unit != Char.Quote && unit != Char.Backslash && !isSurrogate(unit)) {
      store<u16>(out, unit);
      out += 2;
    } else if (isHighSurrogate(unit) && at + 1 < to && (buffer.at(at + 1) & 0xfc00) == 0xdc00) {
      store<u32>(out, unit | (buffer.at(++at) << 16));
      out += 4;
    } else out = writeEscape(out, unit);
  }
  return out;
}

@unmanaged
export class Writer {
  /** `Kind.None` while the call comes out as text. */
  kind: Kind = Kind.None;
  /**
   * If the next value is an object, its key and braces are left out, so that its members become the arguments:
   * `{"input": {"a": 1}}` is written as `{"a":1}`.
   */
  unwrapsNext: bool = false;
  hasUnwrapped: bool = false;
  /** An argument's key may have come twice. */
  mayRepeatKey: bool = false;
  /** The latest key. */
  key: UnitBuffer = new UnitBuffer();
  private argumentKeys: KeySet = new KeySet();
  private inWrapper: bool = false;
  private closers: UnitBuffer = new UnitBuffer();
  private hasKey: bool = false;
  private needsComma: bool = false;
  private inString: bool = false;

  free(): void {
    this.closers.free();
    this.key.free();
    this.argumentKeys.free();
    heap.free(changetype<usize>(this));
  }

  /** 1 among the arguments themselves. */
  @inline get depth(): i32 {
    return this.closers.length;
  }

  /** Only the brace of the arguments themselves is open. */
  @inline get atTopLevel(): bool {
    return this.depth <= 1 && !this.inWrapper;
  }

  /** No argument has been written. */
  @inline get isEmpty(): bool {
    return this.depth == 1 && !this.needsComma && !this.hasUnwrapped;
  }

  @inline get inArray(): bool {
    return this.closers.last == Char.CloseBracket;
  }

  begin(kind: Kind): void {
    this.kind = kind;
    this.closers.length = 0;
    this.hasKey = this.needsComma = this.inString = false;
    this.unwrapsNext = this.hasUnwrapped = this.inWrapper = this.mayRepeatKey = false;
    this.argumentKeys.clear();
    this.open(true);
  }

  /** Closes all that is open, the arguments too. */
  end(): void {
    if (this.inString) this.endString();
    while (this.depth) this.close();
  }

  setKey(text: usize, count: i32): void {
    this.key.assign(text, count);
    this.hasKey = true;
  }

  open(isObject: bool): void {
    if (this.unwrapsNext && isObject) {
      this.inWrapper = this.hasUnwrapped = true;
      this.unwrapsNext = this.hasKey = false;
      return;
    }
    this.beginValue();
    this.put(isObject ? Char.OpenBrace : Char.OpenBracket);
    this.closers.push(isObject ? Char.CloseBrace : Char.CloseBracket);
    this.needsComma = false;
  }

  close(): void {
    if (this.inWrapper && this.depth == 1) {
      this.inWrapper = false;
      return;
    }
    this.put(this.closers.last);
    this.closers.length--;
    this.needsComma = true;
  }

  beginString(): void {
    this.beginValue();
    this.put(Char.Quote);
    this.inString = true;
  }

  endString(): void {
    this.put(Char.Quote);
    this.inString = false;
  }

  /** Well-formed text, as string content. */
  text(text: usize, from: i32, to: i32): void {
    assert(from >= 0 && from <= to);
    if (this.kind == Kind.None) return;
    if (findStringStop(Char.Quote, text, from, to) == to) emitText(this.kind, addressOf(text, from), to - from);
    else for (let at = from; at < to; at += PIECE) this.escapePiece(text, at, min(at + PIECE, to));
  }

  private escapePiece(text: usize, from: i32, to: i32): void {
    const start = roomFor(this.kind, (to - from) * LONGEST_ESCAPE + BLOCK);
    let out = start;
    for (let block = from; block < to; block += BLOCK) {
      const count = min(to - block, BLOCK);
      let stops = Block.stringStops(Block.bytesAt(text, block), Char.Quote) | (1 << count);
      for (let at = 0; at < count; stops &= stops - 1) {
        const stop = ctz(stops);
        v128.store(out, v128.load(addressOf(text, block + at)));
        v128.store(out, v128.load(addressOf(text, block + at), 16), 16);
        out = addressOf(out, stop - at);
        if (stop < count) out = writeEscape(out, unitAt(text, block + stop));
        at = stop + 1;
      }
    }
    lengthen(<i32>(out - start) >> 1);
  }

  /** Decoded units as a whole string. */
  string(buffer: UnitBuffer): void {
    this.beginString();
    for (let from = 0, to = 0; from < buffer.length && this.kind != Kind.None; from = to) {
      to = min(from + PIECE, buffer.length);
      if (to < buffer.length && isHighSurrogate(buffer.at(to - 1))) to--;
      const start = roomFor(this.kind, (to - from) * LONGEST_ESCAPE);
      lengthen(<i32>(writeDecoded(start, buffer, from, to) - start) >> 1);
    }
    this.endString();
  }

  /** Writes a lexeme that `reader` has just read from `text`. */
  lexeme(reader: Reader, lexeme: Lexeme, text: usize): void {
    if (lexeme == Lexeme.Span) emitText(this.kind, addressOf(text, reader.from), reader.pos - reader.from);
    else if (lexeme == Lexeme.Point) this.point(reader.point);
    else if (lexeme == Lexeme.Key) this.setKey(reader.key.text, reader.key.length);
    else if (lexeme == Lexeme.BeginString) this.beginString();
    else if (lexeme == Lexeme.EndString) this.endString();
    else if (lexeme == Lexeme.End) this.close();
    else if (lexeme == Lexeme.Number) this.number(text, reader.from, reader.pos);
    else if (lexeme == Lexeme.BeginObject || lexeme == Lexeme.BeginArray) this.open(lexeme == Lexeme.BeginObject);
    else this.keyword(lexeme == Lexeme.True ? "true" : lexeme == Lexeme.False ? "false" : "null");
  }

  private put(unit: i32): void {
    emitUnit(this.kind, unit);
  }

  private beginValue(): void {
    const needsComma = this.needsComma;
    this.needsComma = true;
    this.unwrapsNext = false;
    if (this.hasKey) this.writeKey(needsComma);
    else if (needsComma) this.put(Char.Comma);
  }

  private writeKey(needsComma: bool): void {
    const key = this.key;
    this.hasKey = false;
    if (this.depth == 1 && !this.argumentKeys.add(key)) this.mayRepeatKey = true;
    if (this.kind == Kind.None) return;
    const start = roomFor(this.kind, key.length * LONGEST_ESCAPE + 4);
    store<u16>(start, Char.Comma);
    let out = needsComma ? start + 2 : start;
    store<u16>(out, Char.Quote);
    out = writeDecoded(out + 2, key, 0, key.length);
    store<u32>(out, Char.Quote | (Char.Colon << 16));
    lengthen(<i32>(out + 4 - start) >> 1);
  }

  private keyword(spelling: string): void {
    this.beginValue();
    emitText(this.kind, changetype<usize>(spelling), spelling.length);
  }

  /** Keeps the spelling, but for Python's `+1`, `.5` and `5.`. */
  private number(text: usize, from: i32, to: i32): void {
    this.beginValue();
    for (let at = unitAt(text, from) == Char.Plus ? from + 1 : from; at < to; at++) {
      const unit = unitAt(text, at);
      if (unit == Char.Dot && (at == from || !isDigit(unitAt(text, at - 1)))) this.put(Char.Zero);
      this.put(unit);
      if (unit == Char.Dot && (at + 1 == to || !isDigit(unitAt(text, at + 1)))) this.put(Char.Zero);
    }
  }

  /** A surrogate is escaped, since its other half may never come. */
  private point(point: i32): void {
    if (point > 0xffff) {
      this.put(0xd7c0 + (point >> 10));
      this.put(0xdc00 | (point & 0x3ff));
    } else if (point >= Char.Space && point != Char.Quote && point != Char.Backslash && !isSurrogate(point)) {
      this.put(point);
    } else if (this.kind != Kind.None) {
      const start = roomFor(this.kind, LONGEST_ESCAPE);
      lengthen(<i32>(writeEscape(start, point) - start) >> 1);
    }
  }
}
