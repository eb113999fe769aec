// The state of arguments that are one literal, alone or in a call object such as `{"name": "f", "arguments": {}}`.
import { Reader } from "../json/reader";
import { UnitBuffer } from "../text/buffer";

/** What the member of a call object that is being read is for. */
export const enum Member {
  Skipped,
  Name,
  Id,
  Arguments,
}

@unmanaged
export class Literal {
  /** Where the literal starts. */
  start: i32 = 0;
  member: Member = Member.Skipped;
  metArguments: bool = false;
  /** Between the braces of the arguments. */
  inBraces: bool = false;
  /** The arguments are quoted, as in `"arguments": "{\"a\": 1}"`. `inner` reads them from `unquoted`. */
  isQuoted: bool = false;
  /** Where the latest character of quoted arguments starts. */
  characterStart: i32 = 0;
  // Both are made for the first quoted arguments.
  inner: Reader = changetype<Reader>(0);
  unquoted: UnitBuffer = changetype<UnitBuffer>(0);

  constructor(public reader: Reader) {}

  @inline get hasInner(): bool {
    return changetype<usize>(this.inner) != 0;
  }

  free(): void {
    this.reader.free();
    if (this.hasInner) {
      this.inner.free();
      this.unquoted.free();
    }
    heap.free(changetype<usize>(this));
  }
}
