// The state of a bare value: one written with no quotes, such as `Oslo` in `<parameter=city>Oslo</parameter>`.
import { Type } from "../abi/value-types";
import { Reader } from "../json/reader";
import { Node } from "./graph";
import { Pairs } from "./pairs";

export const enum InValue {
  No,
  /** The value is held while it may still be of a type other than string. */
  Probing,
  Streaming,
  /** A string literal that may lose its quotes, under `coerce` or as wrapped arguments, gathered in the call's `word`. */
  Coercing,
}

@unmanaged
export class Value {
  state: InValue = InValue.No;
  /** The node that reads it, to which a look ahead returns when its marker proves to be data. */
  node: Node = changetype<Node>(0);
  /** Where its opener starts, at the earliest, and where it starts itself. */
  markupStart: i32 = 0;
  start: i32 = 0;
  /** Input before this is surely the value's own. */
  dataEnd: i32 = 0;
  /** `Type` bits: what the next or present value may be. */
  types: i32 = Type.Any;
  /** The `ValueRule` bits of the edge that asked whether the value ends. */
  rules: i32 = 0;
  /** The markup has stated the next value's type. */
  statesType: bool = false;
  /** The probe has seen a first lexeme, of an allowed type. */
  typed: bool = false;
  /** That lexeme opened an array or object. */
  isContainer: bool = false;
  /** It has held only whitespace so far. */
  isBlank: bool = false;
  /** Whitespace at the value's end is no part of it. */
  trims: bool = false;
  /** Its opener was indented, so the next one's may be too. */
  isIndented: bool = false;
  /** A line break followed its opener. */
  startsOnOwnLine: bool = false;
  /** It holds an opening tag named for its key, as `<body>` in the value of `body`. */
  opensOwnElement: bool = false;
  /** How many units of such a tag its data ends with. */
  ownTagLength: i32 = 0;
  /** It is held from `pairs.from` on, and `dataEnd` is only where it may end. */
  isPairing: bool = false;
  pairs: Pairs = changetype<Pairs>(0);
  /** Finds the value's type. It is made for the first value that needs it. */
  probe: Reader = changetype<Reader>(0);

  @inline get isOpen(): bool {
    return this.state != InValue.No;
  }

  @inline get hasProbe(): bool {
    return changetype<usize>(this.probe) != 0;
  }

  @inline get hasPairs(): bool {
    return changetype<usize>(this.pairs) != 0;
  }

  free(): void {
    if (this.hasPairs) this.pairs.free();
    if (this.hasProbe) this.probe.free();
    heap.free(changetype<usize>(this));
  }
}
