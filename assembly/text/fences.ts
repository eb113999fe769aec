// Tracks whether text stands inside a CommonMark code fence, line by line, through one segment.
import { Char, isSpace, unitAt } from "./characters";
import { findLineFeed } from "./scan";

const enum InLine {
  Indent,
  Run,
  /** After an opening run: the info string. */
  Info,
  /** After a run that may close the fence. */
  Trail,
  /** Nothing more on this line matters. */
  Rest,
}

@unmanaged
export class Fences {
  /** The length of the run that opened the fence, or 0. */
  private fenceLength: i32 = 0;
  /** The length of this line's indent, then of its run. */
  private count: i32 = 0;
  private line: InLine = InLine.Indent;
  private fenceUnit: u16 = 0;
  private runUnit: u16 = 0;

  reset(): void {
    this.fenceLength = this.count = 0;
    this.line = InLine.Indent;
  }

  get inside(): bool {
    return this.fenceLength > 0 || this.opensFence;
  }

  /** The line's first unit has not come. */
  get atLineStart(): bool {
    return this.line == InLine.Indent && !this.count;
  }

  /** For a chunk that passed unread, in which no line began with anything of interest. */
  skipTo(lineStart: bool): void {
    this.line = lineStart ? InLine.Indent : InLine.Rest;
    this.count = 0;
  }

  /** Only a line break can change anything. */
  @inline get idle(): bool {
    return this.line == InLine.Rest;
  }

  read(text: usize, from: i32, to: i32): void {
    for (let at = from; at < to; at++) {
      if (this.idle) at = findLineFeed(text, at, to);
      if (at == to) return;
      const unit = unitAt(text, at);
      if (unit == Char.LineFeed) this.endLine();
      else this.line = this.nextInLine(unit);
    }
  }

  private get opensFence(): bool {
    return this.line == InLine.Info || (this.line == InLine.Run && this.count >= 3);
  }

  private endLine(): void {
    if (!this.fenceLength) {
      if (this.opensFence) this.fenceLength = this.count;
      this.fenceUnit = this.runUnit;
    } else if (this.line == InLine.Run || this.line == InLine.Trail) {
      if (this.runUnit == this.fenceUnit && this.count >= this.fenceLength) this.fenceLength = 0;
    }
    this.line = InLine.Indent;
    this.count = 0;
  }

  private nextInLine(unit: i32): InLine {
    const line = this.line;
    if (line == InLine.Indent) {
      if (unit == Char.Space && ++this.count <= 3) return line;
      if (unit != Char.Backtick && unit != Char.Tilde) return InLine.Rest;
      this.runUnit = <u16>unit;
      this.count = 1;
      return InLine.Run;
    }
    if (line == InLine.Run && unit == this.runUnit) {
      this.count++;
      return line;
    }
    if (this.count < 3) return InLine.Rest;
    if (this.fenceLength) return isSpace(unit) ? InLine.Trail : InLine.Rest;
    return unit == Char.Backtick && unit == this.runUnit ? InLine.Rest : InLine.Info;
  }
}
