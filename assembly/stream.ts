// One stream's state. Positions count units in its window, and `hold <= fitted <= pos`: what lies before `hold` has
// been given out or was markup, `fitted` ends the last token that fitted, and `pos` is the next unit to read.
import { Call } from "./call";
import { addressOf, Char } from "./characters";
import { Fences } from "./fences";
import { Ending, Gap, Kind, Option, Trait, When } from "./layout";
import { Node } from "./program";
import { Tape } from "./tape";
import { Window } from "./window";

/** In `passes`: every chunk needs reading. */
export const NEVER_PASSES = -1;

@unmanaged
export class Stream {
  // The per-token path reads only these, which lie together. `expectPassing` sets them.
  /** ASCII units that keep a chunk from passing at a glance, as in `Stops`. */
  passStops: v128 = i32x4.splat(0);
  /** So does any unit from this one up. */
  passBelow: i32 = 0;
  /** The kind of a chunk that holds nothing of interest. */
  passes: i32 = NEVER_PASSES;
  /** The last unit of text or reasoning in this segment, or 0. */
  lastUnit: i32 = 0;
  /** Arguments that have been given out, for `Option.KeepArguments`. */
  kept: Tape | null = null;

  window: Window = new Window();
  hold: i32 = 0;
  fitted: i32 = 0;
  pos: i32 = 0;
  /** Reading stops here: at the window's end, or at the limit on held input. */
  end: i32 = 0;
  ending: Ending = Ending.None;

  node: Node;
  /** The whitespace between `fitted` and `pos`. */
  gap: Gap = Gap.None;
  /** The length of the opener, while it is all that has fitted. Another may begin inside it, as in `>>>>`. */
  overlap: i32 = 0;
  /** How many units from `pos` the markers in `alive` have matched, and the longest marker that is whole. */
  matched: i32 = 0;
  alive: u64 = 0;
  best: i32 = 0;
  /** The flags of the markers that the output ended in the middle of. */
  cutFlags: i32 = 0;

  /** The `When` bits that persist. */
  state: i32 = When.InText | When.SegmentStart | When.OutputStart;
  /** The ask that awaits its answer. */
  asked: Kind = Kind.None;
  /** Made on first need. */
  call: Call = changetype<Call>(0);
  fences: Fences | null = null;

  /** Line breaks here follow a reasoning marker. */
  dropsBreaks: bool = false;
  /** What is held is surely a message's header. */
  inHeader: bool = false;
  /** A call has started, in the output and in the present section. */
  called: bool = false;
  calledInSection: bool = false;
  /** Markup comes out as text, for a call to an unknown tool. */
  echoes: bool = false;
  finished: bool = false;

  constructor(
    public prose: Node,
    public options: i32,
    public heldLimit: i32,
    public nestingLimit: i32,
    public nameLimit: i32,
    public keyLimit: i32,
  ) {
    this.node = prose;
    const traits = prose.variant;
    if (options & Option.Tools) this.state |= When.Tools;
    if (options & Option.Reasoning) this.state |= When.ReasoningTags;
    if (traits & Trait.Messages) this.state |= When.HeaderStart;
    else if (options & Option.StartInReasoning) this.dropsBreaks = this.setReasoning(true);
    const lineCalls = options & Option.Tools && traits & Trait.LineCalls;
    if (lineCalls || traits & Trait.FenceCalls || !(options & Option.CallsInFences)) this.fences = new Fences();
  }

  free(): void {
    if (this.hasCall) this.call.free();
    const kept = this.kept;
    if (kept) kept.free();
    this.window.giveBack();
    this.window.free();
    heap.free(changetype<usize>(this.fences));
    heap.free(changetype<usize>(this));
  }

  @inline get hasCall(): bool {
    return changetype<usize>(this.call) != 0;
  }

  @inline get text(): usize {
    return this.window.text;
  }

  @inline at(index: i32): i32 {
    assert(index < this.window.length);
    return this.window.at(index);
  }

  @inline address(index: i32): usize {
    assert(<u32>index <= <u32>this.window.length);
    return addressOf(this.window.text, index);
  }

  @inline has(option: Option): bool {
    return (this.options & option) != 0;
  }

  @inline is(state: When): bool {
    return (this.state & state) != 0;
  }

  /** How the output ended, if `end` is its end. */
  @inline get endingInView(): Ending {
    return this.end == this.window.length ? this.ending : Ending.None;
  }

  /** Whether the start of each line needs a look. In reasoning, no call starts there. */
  @inline get watchesLines(): bool {
    return this.fences != null && (this.is(When.InText) || !this.has(Option.CallsInFences));
  }

  get proseKind(): Kind {
    if (this.is(When.InReasoning)) return Kind.Reasoning;
    return this.called && this.has(Option.DropTextAfterCalls) ? Kind.None : Kind.Text;
  }

  /** Returns whether reasoning is now open. */
  setReasoning(open: bool): bool {
    const reasons = open && this.has(Option.Reasoning);
    this.state = (this.state & ~(When.InText | When.InReasoning)) | (reasons ? When.InReasoning : When.InText);
    return reasons;
  }

  /** The conditions that hold in text or reasoning. */
  get liveInProse(): i32 {
    const fences = this.fences;
    const inFence = fences != null && fences.inside;
    let live = this.state;
    if ((this.is(When.InText) || this.has(Option.CallsInReasoning)) && (!inFence || this.has(Option.CallsInFences)))
      live |= When.CallsCount;
    if (inFence || this.is(When.InReasoning)) return live;
    if (this.has(Option.CallsInFences)) live |= When.FenceCallsCount;
    if (this.is(When.SegmentStart) || (this.is(When.Tools) && this.lastUnit == Char.LineFeed))
      live |= When.BareCallsCount;
    return live;
  }

  /** The conditions that hold in a call's markup. */
  get liveInCall(): i32 {
    const call = this.call;
    return (
      call.state | (call.writer.depth <= 1 ? When.TopLevel : 0) | (this.ending == Ending.Stop ? When.CleanStop : 0)
    );
  }

  /** Goes back, or on, to a position at which no token is in progress. */
  moveTo(pos: i32): void {
    this.pos = this.fitted = pos;
    this.gap = Gap.None;
    this.matched = 0;
  }

  /** Forgets the input before `hold`, when that is cheap. */
  trimWindow(): void {
    const dropped = this.window.trim(this.hold);
    this.hold -= dropped;
    this.fitted -= dropped;
    this.pos -= dropped;
    if (this.hasCall) this.call.shift(dropped);
  }
}
