// The state of a call, from its opener to its end. A stream reuses one for all its calls. What only one way of writing
// arguments needs is in `literal`, `value` and `elements`.
import { When } from "../abi/edges";
import { Problem } from "../abi/outcome";
import { Reader } from "../json/reader";
import { Writer } from "../json/writer";
import { UnitBuffer } from "../text/buffer";
import { ElementStack } from "./element-stack";
import { Node } from "./graph";
import { Literal } from "./literal";
import { InValue, Value } from "./value";

export const enum Phase {
  /** No name has been read, so the markup is only held. */
  Held,
  /** The name is accepted, but a bare object still lacks its arguments key. */
  Named,
  /** The call exists. Its start event waits for an id. */
  Open,
  Started,
}

/** What the call would be if the output ended here. */
export const enum Progress {
  Unfinished,
  AfterValue,
  ArgumentsEnded,
}

/** Why the bindings are asked about a key. */
export const enum KeyQuestion {
  /** It opens a parameter inside a bare value, or after what may be its closer. */
  EndsValue,
  /** Its tag counts only for a declared key. */
  IsParameter,
  /** It is a key of the call object. */
  IsMember,
  /** It follows the literal's end. */
  Joins,
  /** It follows a quote or a comma in a string. */
  EndsString,
}

@unmanaged
export class Call {
  phase: Phase = Phase.Held;
  progress: Progress = Progress.Unfinished;
  problem: Problem = Problem.None;
  /** `Repair` bits. */
  repairs: i32 = 0;
  /** The `When` bits that persist. */
  state: i32 = When.NoCallInString;
  /** The `NameRule` bits of the edge that asked for the name, or began the call object. */
  nameRules: i32 = 0;
  /** Where the rest is read if the call turns out malformed. */
  rest: Node = changetype<Node>(0);
  /** The answer about the name, for its `KeyFilter`s. */
  verdict: i32 = 0;
  keyQuestion: KeyQuestion = KeyQuestion.EndsValue;
  /** Spaces stood before the name, which must therefore be in `tools`. */
  nameFollowsSpaces: bool = false;
  /** `word` stood in quotes that the format does not write. */
  wordWasQuoted: bool = false;
  hasId: bool = false;
  /** The name is unknown, and the call is to come out as text. */
  emitsAsText: bool = false;
  /** A value held an opener that nothing closed. */
  leftPairOpen: bool = false;
  /** A call object has a member that is no argument, and no schema says that it is none. */
  hasUnknownMember: bool = false;
  /** It has a second key for its name or arguments. */
  mayRepeatMember: bool = false;

  /** The latest name or key. */
  word: UnitBuffer = new UnitBuffer();
  writer: Writer = new Writer();
  value: Value = new Value();
  // Each of these is made on first need.
  literal: Literal = changetype<Literal>(0);
  elements: ElementStack = changetype<ElementStack>(0);

  constructor(
    public nestingLimit: i32,
    private keyLimit: i32,
  ) {}

  @inline get exists(): bool {
    return this.phase >= Phase.Open;
  }

  @inline has(state: When): bool {
    return (this.state & state) != 0;
  }

  @inline get hasLiteral(): bool {
    return changetype<usize>(this.literal) != 0;
  }

  @inline get hasElements(): bool {
    return changetype<usize>(this.elements) != 0;
  }

  newReader(): Reader {
    return new Reader(this.nestingLimit, this.keyLimit);
  }

  /** A call object has a member that is no argument, and no arguments key. `{}` would hide the loss. */
  get lacksArguments(): bool {
    return this.hasLiteral && this.literal.leftOut && !this.literal.metArguments;
  }

  /** Notes that a value has just been written whole. */
  afterValue(): void {
    this.progress = this.writer.atTopLevel ? Progress.AfterValue : Progress.Unfinished;
  }

  reset(): void {
    this.phase = Phase.Held;
    this.progress = Progress.Unfinished;
    this.problem = Problem.None;
    this.value.state = InValue.No;
    this.state = When.NoCallInString;
    this.repairs = 0;
    this.value.isPairing = this.leftPairOpen = this.hasUnknownMember = this.mayRepeatMember = false;
    this.hasId = this.value.statesType = this.nameFollowsSpaces = this.wordWasQuoted = false;
    if (this.hasLiteral) this.literal.reset();
    if (this.hasElements) {
      this.elements.length = 0;
      this.elements.isEmptyElement = false;
    }
  }

  /** The window has lost its first `count` units. */
  shift(count: i32): void {
    const value = this.value;
    value.start -= count;
    value.dataEnd -= count;
    value.markupStart -= count;
    if (value.isPairing) value.pairs.from -= count;
    if (value.state == InValue.Probing) value.probe.pos -= count;
    if (this.hasElements) this.elements.contentStart -= count;
    if (this.hasLiteral) this.literal.shift(count);
  }

  free(): void {
    if (this.hasLiteral) this.literal.free();
    if (this.hasElements) this.elements.free();
    this.value.free();
    this.word.free();
    this.writer.free();
    heap.free(changetype<usize>(this));
  }
}
