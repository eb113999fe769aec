// One resumable reader for JSON, Python and delimited literals. It checks the structure and returns lexemes, such as a
// key, a bracket or a run of string content; what they become is the caller's business. It looks back only over
// `pending` units, and ahead by at most one escape, keyword or delimiter, so the lexemes never depend on where the
// input was split. The parts of `next` are inlined, which saves about 4% on small objects.
import { Dialect } from "../abi/dialect";
import { Gap } from "../abi/edges";
import { Ending } from "../abi/options";
import { Problem, Repair } from "../abi/outcome";
import { UnitBuffer } from "../text/buffer";
import {
  addressOf,
  Char,
  gapOf,
  isClosingBracket,
  isIdentifier,
  isLetter,
  isSpace,
  Match,
  matchAt,
  unitAt,
} from "../text/characters";
import { findStringStop, skipCommonEscapes } from "../text/scan";
import { Escape, escapeLength, escapePoint, isRareEscape, LONGEST_ESCAPE, readEscape, simpleEscape } from "./escapes";
import { endsNumber, InNumber, nextInNumber } from "./numbers";

export const enum Lexeme {
  /** The input is used up. */
  More,
  /** `problem` says why, and `pos` where. */
  Failed,
  BeginObject,
  BeginArray,
  /** Of an object or array. */
  End,
  /** In `key`, decoded. A quoted key is whole at its closing quote, any other at its colon. */
  Key,
  BeginString,
  /** String content from `from` to `pos`: as JSON would write it, or as it is under `decodes`. */
  Span,
  /** One decoded code point of a string, in `point`. An escape may give half a surrogate pair. */
  Point,
  EndString,
  /** From `from` to `pos`. */
  Number,
  True,
  False,
  Null,
  /** A delimiter has opened a string, or a value with no quotes begins. The caller reads it to its end. */
  Delimited,
  Bare,
  /** Internal: there was progress, but no lexeme. */
  Again,
}

/** Where the reader stands. */
export const enum At {
  Value,
  FirstItem,
  NextItem,
  FirstKey,
  NextKey,
  AfterKey,
  AfterQuotedKey,
  AfterValue,
  // Whitespace is content from here on.
  InString,
  InQuotedKey,
  InBareKey,
  InDelimitedKey,
  InNumber,
}

/** In `closers`: a parenthesis in JSON that has no comma yet. `(1)` is no tuple, so `)` does not close it. */
const UNSURE_TUPLE = 0xdc00 | Char.CloseParen;

/** The escapes that a string has held, as bits. With both, its backslashes have no one reading: `C:\Users\new`. */
const enum Seen {
  Invalid = 1,
  /** A valid one that may as well be a backslash and a letter. */
  Unsure = 2,
  Both = 3,
}

/** `C:\` */
const DRIVE_LENGTH = 3;

@unmanaged
export class Reader {
  /** The next unit to read. The caller may move it when it moves the text. */
  pos: i32 = 0;
  /** Units before `pos` that the lexeme in progress still needs. */
  pending: i32 = 0;
  from: i32 = 0;
  point: i32 = 0;
  at: At = At.Value;
  dialect: i32 = 0;
  problem: Problem = Problem.None;
  /** The closing bracket of each open container. */
  private closers: UnitBuffer = new UnitBuffer();
  key: UnitBuffer = new UnitBuffer();
  /** The marker around a delimited string. */
  delimiter: usize = 0;
  delimiterLength: i32 = 0;
  /** The unit that ends the open string. */
  quote: i32 = 0;
  private number: InNumber = InNumber.Start;
  triple: bool = false;
  /** The caller finds where the open string ends, so its quote is content. */
  quoteIsContent: bool = false;
  /** Spans hold no escapes; each escape is a `Point`. */
  decodes: bool = false;
  /** There are no spans at all: every character is a `Point`. */
  perCodePoint: bool = false;
  /** The open string starts as a Windows path does, as far as it has been read. */
  mayBePath: bool = false;
  /** The units read of it, up to `DRIVE_LENGTH`. */
  private headLength: u8 = 0;
  private seen: u8 = 0;
  /** `Repair` bits. */
  repairs: i32 = 0;

  constructor(
    public nestingLimit: i32,
    private keyLimit: i32,
  ) {}

  reset(dialect: i32, pos: i32): void {
    this.dialect = dialect;
    this.pos = pos;
    this.at = At.Value;
    this.problem = Problem.None;
    this.pending = this.closers.length = this.repairs = 0;
    this.decodes = this.perCodePoint = this.quoteIsContent = false;
  }

  free(): void {
    this.closers.free();
    this.key.free();
    heap.free(changetype<usize>(this));
  }

  @inline get depth(): i32 {
    return this.closers.length;
  }

  /** The bracket that closes the container at `depth`, where 0 is the outermost. */
  closerAt(depth: i32): i32 {
    return this.closers.at(depth) & 0xff;
  }

  /** Undoes the end of the outermost object, as if a comma had come in place of its closing bracket. */
  reopen(): void {
    this.closers.length = 1;
    this.at = At.NextKey;
  }

  /** Ends a string whose `quoteIsContent`, at a closing quote of this length, which may be 0. */
  endString(quoteLength: i32): Lexeme {
    this.quoteIsContent = false;
    return this.advance(quoteLength, At.AfterValue, Lexeme.EndString);
  }

  /** The outermost value has been read. */
  @inline get done(): bool {
    return this.at == At.AfterValue && !this.depth;
  }

  /** Reads from `pos` up to `end`. Only `Ending.Stop` makes the end of the input the end of a number. */
  next(text: usize, end: i32, ending: Ending): Lexeme {
    let lexeme = Lexeme.Again;
    while (lexeme == Lexeme.Again) {
      if (this.at == At.InString) lexeme = this.mayBePath ? this.inHead(text, end) : this.inString(text, end, end);
      else if (this.at < At.InString) lexeme = this.betweenLexemes(text, end, ending);
      else if (this.at == At.InNumber) lexeme = this.inNumber(text, end, ending);
      else lexeme = this.inKey(text, end);
    }
    return lexeme;
  }

  @inline private has(dialect: Dialect): bool {
    return (this.dialect & dialect) != 0;
  }

  private fail(problem: Problem): Lexeme {
    this.problem = problem;
    return Lexeme.Failed;
  }

  /** Whether a slip is read: as the dialect's own syntax, or as a repair. */
  private allows(repair: Repair, ownSyntax: bool): bool {
    if (ownSyntax) return true;
    if (!this.has(Dialect.Repairs)) return false;
    this.repairs |= repair;
    return true;
  }

  get inParens(): bool {
    return this.closers.last == Char.CloseParen;
  }

  /** Inside `(key=value)`. */
  @inline private get inKeywords(): bool {
    return this.depth == 1 && this.has(Dialect.Keywords) && this.inParens;
  }

  @inline private betweenLexemes(text: usize, end: i32, ending: Ending): Lexeme {
    let pos = this.pos;
    while (pos < end && isSpace(unitAt(text, pos))) pos++;
    this.pos = pos;
    if (pos == end) return Lexeme.More;
    const unit = unitAt(text, pos);
    const at = this.at;
    if (at == At.AfterKey || at == At.AfterQuotedKey) return this.afterKey(unit);
    if (at != At.Value && this.depth && unit == this.closers.last) {
      const trailingComma = at == At.NextItem || at == At.NextKey;
      if (!trailingComma || this.allows(Repair.TrailingComma, this.has(Dialect.Python) && !this.has(Dialect.Delimited)))
        return this.close();
    }
    if (at == At.FirstItem && unit == Char.CloseParen && this.closers.last == UNSURE_TUPLE) return this.close();
    if (at == At.AfterValue) return this.afterValue(unit);
    return at >= At.FirstKey ? this.beginKey(text, end, unit) : this.beginValue(text, end, ending, unit);
  }

  private close(): Lexeme {
    this.closers.length--;
    return this.advance(1, At.AfterValue, Lexeme.End);
  }

  @inline private advance(count: i32, at: At, lexeme: Lexeme): Lexeme {
    this.pos += count;
    this.at = at;
    return lexeme;
  }

  @inline private afterValue(unit: i32): Lexeme {
    if (!this.depth) return this.fail(Problem.ExpectedEnd);
    if (unit != Char.Comma) return this.fail(Problem.ExpectedComma);
    if (this.closers.last == UNSURE_TUPLE) this.closers.replaceLast(Char.CloseParen);
    const inObject = this.closers.last == Char.CloseBrace || this.inKeywords;
    return this.advance(1, inObject ? At.NextKey : At.NextItem, Lexeme.Again);
  }

  @inline private afterKey(unit: i32): Lexeme {
    const fits = this.inKeywords
      ? unit == Char.Equals || (unit == Char.Colon && this.has(Dialect.Delimited))
      : unit == Char.Colon;
    if (!fits) return this.fail(Problem.ExpectedColon);
    return this.advance(1, At.Value, this.at == At.AfterKey ? Lexeme.Key : Lexeme.Again);
  }

  @inline private opensString(unit: i32): bool {
    return (
      unit == Char.Quote || (unit == Char.Apostrophe && this.allows(Repair.SingleQuotes, this.has(Dialect.Python)))
    );
  }

  private atDelimiter(text: usize, end: i32): Match {
    if (!this.has(Dialect.Delimited)) return Match.No;
    return matchAt(text, this.pos, end, this.delimiter, this.delimiterLength);
  }

  @inline private beginKey(text: usize, end: i32, unit: i32): Lexeme {
    this.key.length = 0;
    const delimiter = this.atDelimiter(text, end);
    if (delimiter == Match.Maybe) return Lexeme.More;
    if (delimiter == Match.Yes) return this.advance(this.delimiterLength, At.InDelimitedKey, Lexeme.Again);
    if (this.opensString(unit)) {
      this.quote = unit;
      this.triple = this.mayBePath = false;
      this.seen = 0;
      return this.advance(1, At.InQuotedKey, Lexeme.Again);
    }
    if (this.fitsBareKey(unit) && this.allows(Repair.UnquotedKey, this.has(Dialect.Delimited) || this.inKeywords))
      return this.advance(0, At.InBareKey, Lexeme.Again);
    return this.fail(Problem.ExpectedKey);
  }

  private fitsBareKey(unit: i32): bool {
    if (isIdentifier(unit)) return true;
    if (!this.has(Dialect.Delimited) || gapOf(unit) == Gap.Breaks || unit == this.closers.last) return false;
    if (unit == Char.Equals) return !this.inKeywords;
    return unit != Char.Colon && unit != Char.Comma && unit != Char.Less && unit != Char.OpenBrace;
  }

  @inline private inKey(text: usize, end: i32): Lexeme {
    const key = this.key;
    if (this.pos == end) return Lexeme.More;
    if (this.at == At.InQuotedKey) {
      // The view stops at the limit, so that a key fails at the same place however it arrives.
      const decodes = this.decodes;
      this.decodes = true;
      const lexeme = this.inString(text, end, this.keyLimit - key.length + 1);
      this.decodes = decodes;
      if (lexeme == Lexeme.Span) key.append(addressOf(text, this.from), this.pos - this.from);
      else if (lexeme == Lexeme.Point) key.push(this.point);
      else if (lexeme == Lexeme.EndString) return this.advance(0, At.AfterQuotedKey, Lexeme.Key);
      else return lexeme;
    } else {
      const unit = unitAt(text, this.pos);
      if (this.at == At.InDelimitedKey) {
        const delimiter = this.atDelimiter(text, end);
        if (delimiter == Match.Maybe) return Lexeme.More;
        if (delimiter == Match.Yes) return this.advance(this.delimiterLength, At.AfterKey, Lexeme.Again);
      } else if (!this.fitsBareKey(unit)) {
        while (isSpace(key.last)) key.length--;
        return this.advance(0, At.AfterKey, Lexeme.Again);
      }
      key.push(unit);
      this.pos++;
    }
    return key.length > this.keyLimit ? this.fail(Problem.KeyLimit) : Lexeme.Again;
  }

  @inline private beginValue(text: usize, end: i32, ending: Ending, unit: i32): Lexeme {
    const python = this.has(Dialect.Python);
    if (unit == Char.OpenBrace) return this.open(Char.CloseBrace, true);
    if (unit == Char.OpenBracket) return this.open(Char.CloseBracket, false);
    if (unit == Char.OpenParen && python) return this.open(Char.CloseParen, !this.depth && this.has(Dialect.Keywords));
    if (unit == Char.OpenParen && this.has(Dialect.Tuples) && this.allows(Repair.Tuple, false))
      return this.open(UNSURE_TUPLE, false);
    if (this.opensString(unit)) return this.beginString(text, end, ending, unit);
    if (this.has(Dialect.Delimited)) return this.beginUnquoted(text, end, unit);
    this.number = nextInNumber(InNumber.Start, unit, python);
    if (this.number != InNumber.Past) {
      this.pending = 1;
      return this.advance(1, At.InNumber, Lexeme.Again);
    }
    if (unit == Char.T) return this.keyword(text, end, "true", Lexeme.True, true);
    if (unit == Char.F) return this.keyword(text, end, "false", Lexeme.False, true);
    if (unit == Char.N) return this.keyword(text, end, "null", Lexeme.Null, true);
    if (python || this.has(Dialect.Repairs)) {
      if (unit == Char.UpperT) return this.keyword(text, end, "True", Lexeme.True, python);
      if (unit == Char.UpperF) return this.keyword(text, end, "False", Lexeme.False, python);
      if (unit == Char.UpperN) return this.keyword(text, end, "None", Lexeme.Null, python);
    }
    return this.fail(Problem.ExpectedValue);
  }

  private open(closer: i32, isObject: bool): Lexeme {
    if (this.depth >= this.nestingLimit) return this.fail(Problem.NestingLimit);
    this.closers.push(closer);
    return isObject
      ? this.advance(1, At.FirstKey, Lexeme.BeginObject)
      : this.advance(1, At.FirstItem, Lexeme.BeginArray);
  }

  private keyword(text: usize, end: i32, spelling: string, lexeme: Lexeme, ownSyntax: bool): Lexeme {
    const match = matchAt(text, this.pos, end, changetype<usize>(spelling), spelling.length);
    if (match == Match.Maybe) return Lexeme.More;
    if (match == Match.No || !this.allows(Repair.PythonKeyword, ownSyntax)) return this.fail(Problem.ExpectedValue);
    return this.advance(spelling.length, At.AfterValue, lexeme);
  }

  private beginUnquoted(text: usize, end: i32, unit: i32): Lexeme {
    const delimiter = this.atDelimiter(text, end);
    if (delimiter == Match.Maybe) return Lexeme.More;
    if (delimiter == Match.Yes) return this.advance(this.delimiterLength, At.AfterValue, Lexeme.Delimited);
    if (isClosingBracket(unit) || unit == Char.Comma || unit == Char.Less) return this.fail(Problem.ExpectedValue);
    return this.advance(0, At.AfterValue, Lexeme.Bare);
  }

  @inline private inNumber(text: usize, end: i32, ending: Ending): Lexeme {
    const python = this.has(Dialect.Python);
    for (; this.pos < end; this.pos++, this.pending++) {
      const state = nextInNumber(this.number, unitAt(text, this.pos), python);
      if (state == InNumber.Past) break;
      this.number = state;
    }
    const valid = endsNumber(this.number, python);
    if (this.pos == end && !(valid && ending == Ending.Stop)) return Lexeme.More;
    if (!valid) return this.fail(Problem.BadNumber);
    this.from = this.pos - this.pending;
    this.pending = 0;
    return this.advance(0, At.AfterValue, Lexeme.Number);
  }

  /** Whether three of the string's quotes stand at `pos`. */
  private atTriple(text: usize, end: i32): Match {
    for (let i = this.pos + 1; i < this.pos + 3; i++) {
      if (i == end) return Match.Maybe;
      if (unitAt(text, i) != this.quote) return Match.No;
    }
    return Match.Yes;
  }

  private beginString(text: usize, end: i32, ending: Ending, quote: i32): Lexeme {
    this.quote = quote;
    const triple = this.has(Dialect.Python) ? this.atTriple(text, end) : Match.No;
    if (triple == Match.Maybe && ending == Ending.None) return Lexeme.More;
    this.triple = triple == Match.Yes;
    this.mayBePath = this.dialect != Dialect.Json;
    this.headLength = this.seen = 0;
    return this.advance(this.triple ? 3 : 1, At.InString, Lexeme.BeginString);
  }

  /** Where the run from `from` ends that can be handed out as it is written. */
  @inline private plainEnd(text: usize, from: i32, end: i32): i32 {
    const stopsAtEscapes = this.decodes || this.mayBePath;
    let at = from;
    while (true) {
      if (!stopsAtEscapes) at = skipCommonEscapes(this.quote, text, at, end);
      at = findStringStop(this.quote, text, at, end);
      if (at + 1 >= end || stopsAtEscapes || unitAt(text, at) != Char.Backslash) return at;
      const letter = unitAt(text, at + 1);
      const point = simpleEscape(letter, this.dialect);
      if (isRareEscape(point)) return at;
      if (point >= 0) at += 2;
      else if (letter == Char.U && readEscape(text, at, end, Dialect.Json, 0) >= 0) at += LONGEST_ESCAPE;
      else return at;
    }
  }

  /** Whether the open string is no Windows path, if these units come next in it. They are not read. */
  rulesOutPath(units: usize, count: i32): bool {
    if (this.mayBePath) this.checkHead(units, 0, count);
    return !this.mayBePath;
  }

  private checkHead(text: usize, from: i32, end: i32): void {
    const read = <i32>this.headLength;
    for (let at = read; at < min(DRIVE_LENGTH, read + end - from) && this.mayBePath; at++) {
      const unit = unitAt(text, from + at - read);
      this.mayBePath = at == 0 ? isLetter(unit) : unit == (at == 1 ? Char.Colon : Char.Backslash);
    }
  }

  /** Reads the start of a string that `mayBePath`. */
  private inHead(text: usize, end: i32): Lexeme {
    const from = this.pos;
    this.checkHead(text, from, end);
    const lexeme = this.inString(text, end, end);
    this.headLength = <u8>min(DRIVE_LENGTH, <i32>this.headLength + this.pos - from);
    return lexeme;
  }

  private noteEscape(seen: Seen): void {
    this.seen |= <u8>seen;
    if (this.seen == Seen.Both) this.repairs |= Repair.AmbiguousEscape;
  }

  @inline private inString(text: usize, end: i32, longestSpan: i32): Lexeme {
    const from = this.pos;
    if (!this.perCodePoint) this.pos = this.plainEnd(text, from, from + min(end - from, longestSpan));
    this.from = from;
    if (this.pos > from) return Lexeme.Span;
    if (from == end) return Lexeme.More;
    const unit = unitAt(text, from);
    if (unit == Char.Backslash) return this.escape(text, end);
    if (unit == this.quote && !this.quoteIsContent) {
      const closes = this.triple ? this.atTriple(text, end) : Match.Yes;
      if (closes == Match.Maybe) return Lexeme.More;
      if (closes == Match.Yes) return this.advance(this.triple ? 3 : 1, At.AfterValue, Lexeme.EndString);
    } else if (unit < Char.Space) {
      const allowed = this.has(Dialect.Python) || (this.has(Dialect.Repairs) && isSpace(unit));
      if (!allowed) return this.fail(Problem.ControlCharacter);
      if (!this.has(Dialect.Python) || (gapOf(unit) == Gap.Breaks && !this.triple))
        this.repairs |= Repair.ControlCharacter;
    }
    this.point = unit;
    this.pos++;
    return Lexeme.Point;
  }

  private escape(text: usize, end: i32): Lexeme {
    const found = readEscape(text, this.pos, end, this.dialect, this.quote);
    if (found == Escape.Incomplete) return Lexeme.More;
    if (found == Escape.Invalid) {
      if (!this.allows(Repair.InvalidEscape, this.has(Dialect.Python))) return this.fail(Problem.BadEscape);
      this.noteEscape(Seen.Invalid);
      this.point = Char.Backslash;
      this.pos++;
      return Lexeme.Point;
    }
    if (found == Escape.Empty) return this.advance(2, this.at, Lexeme.Again);
    this.point = escapePoint(found);
    // Python's own syntax keeps an invalid escape's backslash, so there only a path is in doubt.
    if (this.mayBePath ? this.point < Char.Space : isRareEscape(this.point) && !this.has(Dialect.Keywords))
      this.noteEscape(Seen.Unsure);
    return this.advance(escapeLength(found), this.at, Lexeme.Point);
  }
}
