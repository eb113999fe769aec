// Input whose meaning depends on what follows it. While a doubt is open the stream reads on, but gives nothing out and
// keeps its window from the doubt's start. call/doubt.ts reaches the verdict, and engine/verdict.ts carries it out.
import { About } from "../abi/doubt";
import { Kind } from "../abi/results";
import { Fences } from "../text/fences";

export const enum Verdict {
  None,
  /** Read it again, and this time give its calls out. */
  Calls,
  /** Give it out as it was written, as the text or reasoning that it stood in. */
  Prose,
  /** For `About.Start`: read it again as reasoning. */
  Reasoning,
}

@unmanaged
export class Doubt {
  verdict: Verdict = Verdict.None;
  /** Where the input that the verdict covers ends. */
  end: i32 = 0;
  /** Where the latest call starts, and the latest run of calls with no prose between them. */
  callStart: i32;
  runStart: i32;
  /** Where the calls end. Backticks before this are a call's own, and quote nothing. */
  callsEnd: i32;
  /** Prose has followed the latest call. */
  wentOn: bool = false;
  /** The thought has closed since; for a quotation, the turn has. */
  closed: bool = false;
  hasCall: bool = false;

  // The stream's fields as they were at `start`.
  state: i32 = 0;
  lastUnit: i32 = 0;
  openEndedKind: Kind = Kind.None;
  startsMessage: bool = false;
  followsMarkup: bool = false;
  dropsBreaks: bool = false;
  fences: Fences = new Fences();

  /** A quotation may open inside a draft, which is then its `outer`. */
  constructor(
    public about: About,
    public start: i32,
    public outer: Doubt | null,
  ) {
    this.callStart = this.runStart = this.callsEnd = start;
  }

  /** A call starts at `at`, and with it a new run if prose came since the last. */
  noteRun(at: i32): void {
    if (this.wentOn) this.runStart = at;
    this.wentOn = false;
  }

  decide(verdict: Verdict, end: i32): void {
    this.verdict = verdict;
    this.end = end;
  }

  /** The window has lost its first `count` units. */
  shift(count: i32): void {
    this.start -= count;
    this.callStart -= count;
    this.runStart -= count;
    this.callsEnd -= count;
    const outer = this.outer;
    if (outer) outer.shift(count);
  }

  free(): void {
    heap.free(changetype<usize>(this.fences));
    heap.free(changetype<usize>(this));
  }
}
