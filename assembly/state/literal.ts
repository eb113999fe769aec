// The state of arguments that are one literal, alone or in a call object such as `{"name": "f", "arguments": {}}`.
import { Dialect } from "../abi/dialect";
import { MemberRole } from "../abi/edges";
import { Brackets } from "../json/brackets";
import { Lexeme, Reader } from "../json/reader";
import { UnitBuffer } from "../text/buffer";
import { StringEnd } from "./string-end";

/** What becomes of the member that is being read. A literal that is no call object is all `Arguments`. */
export const enum Member {
  /** It is markup, or the call does not exist yet. */
  Skipped,
  Name,
  /** The name, if it is in `tools`. */
  MaybeName,
  Id,
  /** The arguments, if it holds an object or an object's text. */
  MaybeArguments,
  /** An argument, unless its value shows that it describes the call. */
  MaybeLabel,
  /** It is no argument, and is reported. */
  LeftOut,
  /** It stands after the literal's end, and its key will show whether it is one more argument. */
  AfterEnd,
  // The arguments hold these two.
  Arguments,
  /** One argument that stands beside the others, as `b` in `{"name": "f", "arguments": {"a": 1}, "b": 2}`. */
  Joined,
}

@unmanaged
export class Literal {
  /** Where the literal starts. */
  start: i32 = 0;
  /** Where the value of a `Member.MaybeLabel` starts. */
  valueStart: i32 = 0;
  /** The first lexeme of a value whose types have been asked for, or `Lexeme.More`, and where that lexeme ends. */
  untyped: Lexeme = Lexeme.More;
  lexemeEnd: i32 = 0;
  member: Member = Member.Skipped;
  role: MemberRole = MemberRole.Other;
  /** The number of the present member, from 1, and of the one that holds the name. */
  memberNumber: i32 = 0;
  nameNumber: i32 = 0;
  metArguments: bool = false;
  /** A member came before the call existed, so the object must be read again. */
  passedOver: bool = false;
  leftOut: bool = false;
  /** The literal began with the bracket of an object. */
  isObject: bool = false;
  /** Between the braces of the arguments. */
  inBraces: bool = false;
  /** The arguments are quoted, as in `"arguments": "{\"a\": 1}"`. `inner` reads them from `unquoted`. */
  isQuoted: bool = false;
  /** A string is open whose end `stringEnd` looks for. */
  inLenientString: bool = false;
  /** Where the latest character of quoted arguments starts. */
  characterStart: i32 = 0;
  /** The text of the next `Kind.GivenKeys` record. */
  givenKeys: UnitBuffer = new UnitBuffer();
  // Each of these is made on first need.
  inner: Reader = changetype<Reader>(0);
  unquoted: UnitBuffer = changetype<UnitBuffer>(0);
  stringEnd: StringEnd = changetype<StringEnd>(0);
  brackets: Brackets | null = null;

  constructor(public reader: Reader) {}

  @inline get hasInner(): bool {
    return changetype<usize>(this.inner) != 0;
  }

  @inline get inArguments(): bool {
    return this.member >= Member.Arguments;
  }

  /** Forgets the last call. */
  reset(): void {
    this.reader.reset(Dialect.Json, 0);
    this.givenKeys.length = this.nameNumber = 0;
    this.member = Member.Skipped;
    this.leftOut = this.inLenientString = false;
  }

  /** The window has lost its first `count` units. */
  shift(count: i32): void {
    this.start -= count;
    this.characterStart -= count;
    this.valueStart -= count;
    if (this.inLenientString) this.stringEnd.shift(count);
  }

  free(): void {
    this.reader.free();
    this.givenKeys.free();
    if (this.hasInner) {
      this.inner.free();
      this.unquoted.free();
    }
    const brackets = this.brackets;
    if (brackets) brackets.free();
    heap.free(changetype<usize>(this.stringEnd));
    heap.free(changetype<usize>(this));
  }
}
