// Finds where a malformed literal ends: at the bracket that closes its first, outside strings. In
// `[f(a=2 * g(")")), h()]`, that is the parenthesis before the comma.
import { Dialect } from "../abi/dialect";
import { UnitBuffer } from "../text/buffer";
import { Char, isClosingBracket, isIdentifier, isQuote } from "../text/characters";
import { At, Reader } from "./reader";

/** Nesting that goes this far beyond where the literal failed is not followed. */
const MOST_FURTHER_DEPTH = 4096;

/** Holds the closer of each open bracket. */
@unmanaged
export class Brackets extends UnitBuffer {
  private parens: i32 = 0;
  private squares: i32 = 0;
  private mostDepth: i32 = 0;
  /** The quote of the open string, or 0. */
  private quote: i32 = 0;
  /** The last unit, and how many times in a row it has come. */
  private previous: i32 = 0;
  private run: i32 = 0;
  private triple: bool = false;
  private escaped: bool = false;
  private python: bool = false;

  /** Takes over from a reader that has failed. */
  start(reader: Reader): void {
    this.length = this.parens = this.squares = this.previous = 0;
    for (let depth = 0; depth < reader.depth; depth++) this.open(reader.closerAt(depth));
    this.mostDepth = this.length + MOST_FURTHER_DEPTH;
    this.quote = reader.at == At.InString || reader.at == At.InQuotedKey ? reader.quote : 0;
    this.triple = this.quote != 0 && reader.triple;
    this.escaped = false;
    this.python = (reader.dialect & Dialect.Python) != 0;
  }

  /** Returns whether this unit closes the last bracket. Once that has happened, or cannot, `length` is 0. */
  take(unit: i32): bool {
    const previous = this.previous;
    this.run = unit == previous ? this.run + 1 : 1;
    this.previous = unit;
    if (this.quote) this.takeInString(unit);
    else if (isQuote(unit)) {
      // In JSON, the apostrophe of `it's` is likelier than a string that follows a letter.
      if (unit == Char.Apostrophe && !this.python && isIdentifier(previous)) return false;
      this.quote = unit;
      this.triple = this.python && this.run == 3;
      if (this.triple) this.previous = 0;
    } else if (isClosingBracket(unit)) return this.close(unit);
    else if (unit == Char.OpenParen) this.open(Char.CloseParen);
    else if (unit == Char.OpenBracket) this.open(Char.CloseBracket);
    else if (unit == Char.OpenBrace) this.open(Char.CloseBrace);
    if (this.length > this.mostDepth) this.length = 0;
    return false;
  }

  private takeInString(unit: i32): void {
    const closes = !this.escaped && unit == this.quote && (!this.triple || this.run == 3);
    if (this.escaped || (closes && this.triple)) this.previous = 0;
    this.escaped = !this.escaped && unit == Char.Backslash;
    if (closes) this.quote = 0;
  }

  private open(closer: i32): void {
    this.push(closer);
    this.count(closer, 1);
  }

  /** A closer also closes what was left open inside its bracket, as in `{"a": [1}`. One with no opener is passed over. */
  private close(closer: i32): bool {
    const braces = this.length - this.parens - this.squares;
    if (!(closer == Char.CloseParen ? this.parens : closer == Char.CloseBracket ? this.squares : braces)) return false;
    for (let last = 0; last != closer; this.length--) this.count((last = this.last), -1);
    return !this.length;
  }

  private count(closer: i32, change: i32): void {
    if (closer == Char.CloseParen) this.parens += change;
    else if (closer == Char.CloseBracket) this.squares += change;
  }
}
