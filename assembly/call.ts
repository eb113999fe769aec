import { Type } from "./abi/value-types";
import { Problem } from "./layout";
import { Node } from "./program";
import { Reader } from "./reader";
import { Tape } from "./tape";
import { Writer } from "./writer";

export const enum Stage {
  /** No name has been read, so the markup is only held. */
  Held,
  /** The name is accepted, but a bare object still lacks its arguments key. */
  Named,
  /** The call exists. Its start waits for an id. */
  Open,
  Started,
}

/** What the call would be if the output ended here. */
export const enum Progress {
  Unfinished,
  AfterValue,
  ArgumentsEnded,
}

/** What the member of a call object that is being read is for. */
export const enum Member {
  Skipped,
  Name,
  Id,
  Arguments,
}

export const enum InValue {
  No,
  /** The value is held while it may still be of a type other than string. */
  Probing,
  Streaming,
  /** A string literal that `coerce` may unquote, gathered in `word`. */
  Coercing,
}

/** The state of a call, from its opener on. A stream reuses one for all its calls. */
@unmanaged
export class Call {
  stage: Stage = Stage.Held;
  progress: Progress = Progress.Unfinished;
  problem: Problem = Problem.None;
  /** The `When` bits that persist. */
  state: i32 = 0;
  /** The flags of the edge that asked for the name, or began the call object. */
  flags: i32 = 0;
  /** Where the rest is read if the call turns out malformed. */
  rest: Node = changetype<Node>(0);
  repaired: bool = false;
  statesType: bool = false;
  hasId: bool = false;
  /** The name is unknown, and the call is to come out as text. */
  echoes: bool = false;

  /** The latest name or key. */
  word: Tape = new Tape();
  writer: Writer = new Writer();

  member: Member = Member.Skipped;
  metArguments: bool = false;
  /** Between the braces of the arguments. */
  inBraces: bool = false;
  /** The arguments stand in a JSON string, which `inner` reads from `unwrapped`. */
  unwraps: bool = false;
  /** Where the call object, the bare value, an element's content or the latest unwrapped character starts. */
  start: i32 = 0;

  value: InValue = InValue.No;
  valueNode: Node = changetype<Node>(0);
  /** Input before this is surely the bare value's own. */
  dataEnd: i32 = 0;
  types: i32 = Type.Any;
  /** Whether the probe has seen a first token, of an allowed type. */
  typed: bool = false;
  /** Whitespace at the value's end is no part of it. */
  trims: bool = false;
  /** The latest element has shown neither text nor a child. */
  elementEmpty: bool = false;

  private literalReader: Reader | null = null;
  private probeReader: Reader | null = null;
  private innerReader: Reader | null = null;
  private sideTape: Tape | null = null;

  constructor(
    public nestingLimit: i32,
    private keyLimit: i32,
  ) {}

  @inline get exists(): bool {
    return this.stage >= Stage.Open;
  }

  @inline get reader(): Reader {
    return changetype<Reader>(this.literalReader);
  }

  /** Makes `reader`, if this is its first use. */
  readyReader(): Reader {
    return (this.literalReader = this.made(this.literalReader));
  }

  /** Finds a bare value's type. */
  get probe(): Reader {
    return (this.probeReader = this.made(this.probeReader));
  }

  get inner(): Reader {
    return (this.innerReader = this.made(this.innerReader));
  }

  /** The decoded string that `inner` reads. */
  get unwrapped(): Tape {
    let tape = this.sideTape;
    if (!tape) this.sideTape = tape = new Tape();
    return tape;
  }

  /** The names of the open elements, each followed by its length. No body has both these and a string to unwrap. */
  @inline get elements(): Tape {
    return this.unwrapped;
  }

  reset(): void {
    this.stage = Stage.Held;
    this.progress = Progress.Unfinished;
    this.problem = Problem.None;
    this.value = InValue.No;
    this.state = 0;
    this.repaired = this.hasId = this.statesType = this.unwraps = this.elementEmpty = false;
    const tape = this.sideTape;
    if (tape) tape.length = 0;
  }

  /** The window has lost its first `count` units. */
  shift(count: i32): void {
    this.start -= count;
    this.dataEnd -= count;
    if (this.value == InValue.Probing) this.probe.pos -= count;
  }

  free(): void {
    freeReader(this.literalReader);
    freeReader(this.probeReader);
    freeReader(this.innerReader);
    const tape = this.sideTape;
    if (tape) tape.free();
    this.word.free();
    this.writer.free();
    heap.free(changetype<usize>(this));
  }

  @inline private made(reader: Reader | null): Reader {
    return reader ? reader : new Reader(this.nestingLimit, this.keyLimit);
  }
}

function freeReader(reader: Reader | null): void {
  if (reader) reader.free();
}
