// Arguments that are one literal, such as `{"a": 1}` or `(a=1)`: passes its lexemes on to the writer. The literal may
// itself stand in a JSON string, which a second reader then reads.
import { Dialect } from "../abi/dialect";
import { On, ValueRule, When } from "../abi/edges";
import { Reads } from "../abi/graph";
import { Ending, Option } from "../abi/options";
import { Problem } from "../abi/outcome";
import { KeyFilter } from "../abi/questions";
import { Type } from "../abi/value-types";
import { At, Lexeme, Reader } from "../json/reader";
import { Call, Progress } from "../state/call";
import { Literal, Member } from "../state/literal";
import { Stream } from "../state/stream";
import { InValue } from "../state/value";
import { UnitBuffer } from "../text/buffer";
import { addressOf } from "../text/characters";
import { consume } from "./held";
import { failCall } from "./lifecycle";
import { askTypes, mayWrap, noteGivenKey } from "./questions";
import { beginLenientString, isLenient } from "./string-end";
import { writeCoerced } from "./typing";
import { beginValue } from "./value";

export function beginLiteral(s: Stream, nameRules: i32): void {
  const call = s.call;
  const node = s.node;
  const isObject = node.reads == Reads.CallObject;
  if (!call.hasLiteral) call.literal = new Literal(call.newReader());
  const literal = call.literal;
  const reader = literal.reader;
  reader.reset(node.variant, s.pos);
  reader.nestingLimit = s.nestingLimit + (isObject ? 1 : 0);
  literal.member = isObject ? Member.Skipped : Member.Arguments;
  literal.metArguments = literal.passedOver = literal.inBraces = literal.isQuoted = false;
  literal.isObject = isObject;
  literal.memberNumber = 0;
  literal.start = s.pos;
  if (isObject) call.nameRules = nameRules;
  if (node.variant & Dialect.Delimited) {
    const edge = node.required(On.DelimitedValue);
    reader.delimiter = edge.text;
    reader.delimiterLength = edge.length;
  }
}

/** A key, and a string that may lose its quotes, are not in the arguments yet, and so stay held. */
export function consumeIfWritten(s: Stream, lexeme: Lexeme, to: i32): void {
  const member = s.call.literal.member;
  const isPlaced = lexeme != Lexeme.Key && member != Member.MaybeArguments && member != Member.MaybeLabel;
  if (s.call.literal.untyped) s.call.literal.lexemeEnd = to;
  else if (s.call.exists && isPlaced && !s.call.value.isOpen) consume(s, to);
}

/** Whether the next chunk may be string content that passes as it is written. */
export function inPlainString(s: Stream): bool {
  const literal = s.call.literal;
  const reader = literal.reader;
  return literal.inArguments && reader.at == At.InString && !reader.decodes && !literal.inLenientString;
}

/** Works out the call's `progress`, which the reader does not keep, for a literal that stops here. */
export function settleLiteral(s: Stream): void {
  const call = s.call;
  const literal = call.literal;
  const reader = literal.isQuoted ? literal.inner : literal.reader;
  call.repairs |= literal.reader.repairs | reader.repairs;
  if (literal.isQuoted && reader.done) call.progress = Progress.ArgumentsEnded;
  if (call.progress == Progress.ArgumentsEnded) return;
  if (reader.at != At.AfterValue || call.value.isOpen) call.progress = Progress.Unfinished;
  else if (literal.inArguments) call.afterValue();
}

/** A lexeme of the arguments, from their first on. */
export function takeArguments(s: Stream, lexeme: Lexeme): void {
  const literal = s.call.literal;
  const reader = literal.reader;
  if (literal.isQuoted) {
    literal.characterStart = reader.from;
    if (lexeme == Lexeme.Point) literal.unquoted.push(reader.point);
    else endQuoted(s);
  } else if (literal.inBraces) takeArgument(s, reader, lexeme, s.text);
  else if (lexeme == Lexeme.BeginObject) literal.inBraces = literal.isObject = true;
  else if (lexeme == Lexeme.Null) endArguments(s);
  else if (lexeme == Lexeme.BeginString) beginQuoted(s.call);
  else failCall(s, Problem.NotAnObject);
}

function endArguments(s: Stream): void {
  s.call.progress = Progress.ArgumentsEnded;
  s.call.literal.member = Member.Skipped;
}

/** A lexeme between the braces of the arguments, or the closing one. */
export function takeArgument(s: Stream, reader: Reader, lexeme: Lexeme, text: usize): void {
  const call = s.call;
  const writer = call.writer;
  const value = call.value;
  if (value.state == InValue.Coercing) {
    if (lexeme == Lexeme.Point) call.word.push(reader.point);
    else if (lexeme == Lexeme.Span) call.word.append(addressOf(text, reader.from), reader.pos - reader.from);
    else {
      reader.decodes = false;
      writeCoerced(s);
    }
    return;
  }
  const isChecked = writer.depth == 1 && call.has(When.HasSchema);
  if (lexeme == Lexeme.End && writer.atTopLevel) {
    call.literal.inBraces = false;
    if (!call.literal.isQuoted) endArguments(s);
  } else if (lexeme == Lexeme.BeginString || lexeme == Lexeme.Number || lexeme >= Lexeme.Delimited) {
    value.types = Type.Any;
    if (isChecked && mayBeCoerced(s, reader.key, lexeme)) {
      call.literal.untyped = lexeme;
      askTypes(s, reader.key, false);
    } else takeScalar(s, reader, lexeme, text);
  } else {
    writer.lexeme(reader, lexeme, text);
    if (lexeme != Lexeme.Key || !isChecked) return;
    if (mayWrap(s, reader.key)) askTypes(s, reader.key, false);
    else noteGivenKey(call.literal, reader.key);
  }
}

/** Whether `coerce` may change the top-level value that starts with `lexeme`. */
function mayBeCoerced(s: Stream, key: UnitBuffer, lexeme: Lexeme): bool {
  if (!s.has(Option.Coerce) || s.call.writer.unwrapsNext) return false;
  const filter = lexeme == Lexeme.BeginString || lexeme == Lexeme.Delimited ? KeyFilter.NoString : KeyFilter.OnlyString;
  const bit = key.length ? (key.length + key.at(0) + key.last) % KeyFilter.Bits : 0;
  return ((s.call.verdict >> (filter + bit)) & 1) != 0;
}

/** The types have come that `takeArgument` asked for. */
export function takeUntyped(s: Stream): void {
  const literal = s.call.literal;
  const lexeme = literal.untyped;
  literal.untyped = Lexeme.More;
  if (literal.isQuoted) takeScalar(s, literal.inner, lexeme, literal.unquoted.text);
  else takeScalar(s, literal.reader, lexeme, s.text);
  consumeIfWritten(s, lexeme, literal.lexemeEnd);
}

/** A number, or the start of a string or of a value with no quotes. It becomes of another type if `types` says so. */
function takeScalar(s: Stream, reader: Reader, lexeme: Lexeme, text: usize): void {
  const call = s.call;
  const writer = call.writer;
  const value = call.value;
  const mustBeString = (value.types & ~Type.Null) == Type.String;
  if (lexeme == Lexeme.BeginString) {
    if (writer.unwrapsNext) value.types = Type.Object;
    if (value.types & Type.String) writer.beginString();
    else {
      value.state = InValue.Coercing;
      call.word.length = 0;
      reader.decodes = true;
    }
    if (!call.literal.isQuoted && !reader.triple && isLenient(s)) beginLenientString(s);
  } else if (lexeme == Lexeme.Bare) {
    value.types = Type.String | Type.Boolean | Type.Null | (mustBeString ? 0 : Type.Number);
    beginUnescaped(s, On.BareValue);
  } else if (lexeme == Lexeme.Delimited) {
    if (value.types & Type.String) value.types = Type.String;
    beginUnescaped(s, On.DelimitedValue);
  } else if (mustBeString) {
    call.word.assign(addressOf(text, reader.from), reader.pos - reader.from);
    writer.string(call.word);
  } else writer.lexeme(reader, lexeme, text);
}

/** In a delimited literal, a value with no quotes or between two delimiters is read as a bare value is. */
function beginUnescaped(s: Stream, on: On): void {
  const call = s.call;
  if (on == On.DelimitedValue && isLenient(s)) beginLenientString(s);
  else s.node = s.node.required(on).target;
  call.progress = Progress.Unfinished;
  call.state = call.literal.reader.inParens ? call.state | When.InParens : call.state & ~When.InParens;
  beginValue(s, ValueRule.None, on == On.BareValue);
}

export function beginQuoted(call: Call): void {
  const literal = call.literal;
  if (!literal.hasInner) {
    literal.unquoted = new UnitBuffer();
    literal.inner = call.newReader();
  }
  literal.isQuoted = literal.reader.decodes = literal.reader.perCodePoint = true;
  literal.unquoted.length = 0;
  literal.inner.reset(Dialect.Repairs | Dialect.Tuples, 0);
  literal.inner.perCodePoint = true;
}

/** Takes one lexeme from the string that holds the arguments. Returns whether there was one. */
export function readQuoted(s: Stream): bool {
  const call = s.call;
  const literal = call.literal;
  const inner = literal.inner;
  const unquoted = literal.unquoted;
  const lexeme = inner.next(unquoted.text, unquoted.length, Ending.None);
  if (lexeme == Lexeme.More) {
    if (!inner.pending && inner.pos == unquoted.length) unquoted.length = inner.pos = 0;
    return false;
  }
  if (lexeme == Lexeme.Failed) failCall(s, inner.problem);
  else if (literal.inBraces) takeArgument(s, inner, lexeme, unquoted.text);
  else if (lexeme == Lexeme.BeginObject) literal.inBraces = true;
  else if (lexeme != Lexeme.Null) failCall(s, Problem.NotAnObject);
  if (call.problem) return true;
  // A number, or a bad escape's backslash, is known only at a later character, which is not yet written.
  consumeIfWritten(s, lexeme, inner.pos < unquoted.length ? literal.characterStart : s.pos);
  return true;
}

/** A blank string stands for no arguments. */
function endQuoted(s: Stream): void {
  const literal = s.call.literal;
  const inner = literal.inner;
  const blank = inner.at == At.Value && !inner.depth && !literal.unquoted.length;
  literal.isQuoted = literal.reader.decodes = literal.reader.perCodePoint = false;
  s.call.repairs |= inner.repairs;
  if (inner.done || blank) endArguments(s);
  else failCall(s, Problem.NotAnObject);
}
