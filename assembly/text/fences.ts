// Tracks whether prose stands inside a CommonMark code fence, or a code span that began on its line, through one segment.
import { Char, isDigit, isSpace, unitAt } from "./characters";
import { findEither } from "./scan";

const enum InLine {
  Indent,
  /** In the run of backticks or tildes that starts the line. */
  Run,
  /** After an opening run: the info string. */
  Info,
  /** After a run that may close the fence. */
  Trail,
  /** In a later run of backticks. */
  SpanRun,
  /** Only a backtick or the line's end matters. */
  Rest,
}

/** A fence with this info string holds real calls. */
const CALL_LABEL = "tool_call";
const MOST_INDENT: u8 = 3;

/** What may stand before a fence in a list item or a block quote. */
function marksContainer(unit: i32): bool {
  return unit == Char.Tab || unit == Char.Greater || (unit >= Char.Star && unit <= Char.Dot) || isDigit(unit);
}

@unmanaged
export class Fences {
  /** The lengths of the runs that opened the fence and the span, or 0. */
  private fenceLength: i32 = 0;
  private spanLength: i32 = 0;
  /** The length of this line's latest run. */
  private count: i32 = 0;
  private line: u8 = <u8>InLine.Indent;
  private indent: u8 = 0;
  private fenceUnit: u8 = 0;
  private runUnit: u8 = 0;
  /** How much of `CALL_LABEL` the info string spells, or -1 if it is something else. */
  private label: i8 = 0;
  /** The fence is indented further than one at the top level may be. */
  private isNested: bool = false;

  reset(): void {
    this.fenceLength = this.spanLength = 0;
    this.indent = 0;
    this.line = <u8>InLine.Indent;
  }

  assign(other: Fences): void {
    memory.copy(changetype<usize>(this), changetype<usize>(other), offsetof<Fences>());
  }

  /** Surely inside a fence. A nested one may be only indented code. */
  get inside(): bool {
    return (this.fenceLength > 0 || this.opensFence) && !this.isNested;
  }

  /** Whether a call that starts here would stand in a fence, of any depth, that is not labelled as holding calls. */
  get quotesInFence(): bool {
    return (this.fenceLength ? !this.closesFence : this.opensFence) && this.label != CALL_LABEL.length;
  }

  get inSpan(): bool {
    return this.spanAfterRun > 0;
  }

  @inline get idle(): bool {
    return this.line == InLine.Rest;
  }

  read(text: usize, from: i32, to: i32): void {
    for (let at = from; at < to; at++) {
      if (this.idle) at = findEither(Char.LineFeed, Char.Backtick, text, at, to);
      if (at < to) this.take(unitAt(text, at));
    }
  }

  take(unit: i32): void {
    if (unit == Char.LineFeed) this.endLine();
    else this.line = <u8>this.nextInLine(unit);
  }

  private get opensFence(): bool {
    return this.line == InLine.Info || (this.line == InLine.Run && this.count >= 3);
  }

  private get closesFence(): bool {
    const isRun = this.line == InLine.Run || this.line == InLine.Trail;
    return isRun && this.runUnit == this.fenceUnit && this.count >= this.fenceLength;
  }

  /** What `spanLength` is once the run in progress, if any, has ended. */
  private get spanAfterRun(): i32 {
    const isShort = this.line == InLine.Run && this.count < 3 && this.runUnit == Char.Backtick && !this.fenceLength;
    if (this.line != InLine.SpanRun && !isShort) return this.spanLength;
    return !this.spanLength ? this.count : this.spanLength == this.count ? 0 : this.spanLength;
  }

  private endLine(): void {
    if (this.fenceLength) {
      if (this.closesFence) this.fenceLength = 0;
    } else if (this.opensFence) {
      this.fenceLength = this.count;
      this.fenceUnit = this.runUnit;
    }
    this.line = <u8>InLine.Indent;
    this.spanLength = this.indent = 0;
  }

  private nextInLine(unit: i32): InLine {
    const line = <InLine>this.line;
    if (line == InLine.Indent) return this.inIndent(unit);
    if (line == InLine.Run ? unit == this.runUnit : line == InLine.SpanRun && unit == Char.Backtick) {
      this.count++;
      return line;
    }
    if (this.fenceLength) return line != InLine.Rest && isSpace(unit) ? InLine.Trail : InLine.Rest;
    if (!this.opensFence) this.spanLength = this.spanAfterRun;
    // With a backtick later on its line, a run of backticks opened a span.
    else if (unit == Char.Backtick && unit == this.runUnit) this.spanLength = this.count;
    else return this.inInfo(unit);
    if (unit != Char.Backtick) return InLine.Rest;
    this.count = 1;
    return InLine.SpanRun;
  }

  private inIndent(unit: i32): InLine {
    if (unit == Char.Space || marksContainer(unit)) {
      this.indent = <u8>(unit == Char.Space ? min(this.indent + 1, MOST_INDENT + 1) : MOST_INDENT + 1);
      return InLine.Indent;
    }
    const isNested = this.indent > MOST_INDENT;
    if ((unit != Char.Backtick && unit != Char.Tilde) || (this.fenceLength && isNested && !this.isNested))
      return InLine.Rest;
    if (!this.fenceLength) {
      this.isNested = isNested;
      this.label = 0;
    }
    this.runUnit = <u8>unit;
    this.count = 1;
    return InLine.Run;
  }

  private inInfo(unit: i32): InLine {
    const label = <i32>this.label;
    const spells = <u32>label < <u32>CALL_LABEL.length && unit == CALL_LABEL.charCodeAt(label);
    if (!isSpace(unit)) this.label = <i8>(spells ? label + 1 : -1);
    return InLine.Info;
  }
}
