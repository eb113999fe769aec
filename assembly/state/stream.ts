// One stream's state. Positions count units in its window, and `hold <= accepted <= pos`. For `Hi <tool_call> {"na`:
// - `hold` is at `<`. What lies before it has come out, or was markup.
// - `accepted` is after `>` until `{` is read. It ends the last marker, word or lexeme that fitted the graph.
// - `pos` is the next unit to read.

import { Entry } from "../abi/audit";
import { About } from "../abi/doubt";
import { Gap, When } from "../abi/edges";
import { Trait } from "../abi/graph";
import { Ending, Option } from "../abi/options";
import { Kind } from "../abi/results";
import { audit, auditFree, auditTrim } from "../checks/audit";
import { At } from "../json/reader";
import { UnitBuffer } from "../text/buffer";
import { addressOf, Char, isHighSurrogate } from "../text/characters";
import { Fences } from "../text/fences";
import { Window } from "../text/window";
import { Call } from "./call";
import { Doubt } from "./doubt";
import { Edge, Node } from "./graph";

/** In `passes`: the fast path is off, so every chunk goes to the engine. */
export const NEVER_PASSES = -1;

/** How many times its own length a stream may read again after searches that failed. */
const MOST_REREADS = 8;

const AT_OUTPUT_START =
  When.InText |
  When.SegmentStart |
  When.OutputStart |
  When.AnswerStart |
  When.NoReasoningOpenerInText |
  When.NoCallOpenerInText |
  When.NoTagOpenInText;

/** What the markers have in common that the output ended in the middle of, as bits. */
export const enum Cut {
  None = 0,
  InMarker = 1,
  /** One of them is markup even so, as a call's closer is. */
  InMarkup = 2,
  InHeader = 4,
  InParameter = 8,
}

@unmanaged
export class Stream {
  // The fast path reads only these, which lie together. `armFastPath` sets them.
  /** ASCII units that keep a chunk from passing whole, as in `Stops`. */
  passStops: v128 = i32x4.splat(0);
  /** So does any unit from this one up. */
  passBelow: i32 = 0;
  /** What a chunk is that holds none of those: text, reasoning, a delta, or dropped. */
  passes: i32 = NEVER_PASSES;
  /** The last unit of text or reasoning in this segment, or 0. */
  lastUnit: i32 = 0;
  /** Arguments that have been given out, for `Option.GatherArguments`. */
  argumentsSoFar: UnitBuffer | null = null;
  /** How many more units may wait unread in the window, and where the reader will stand after those that do. */
  mayDefer: i32 = 0;
  deferredAt: At = At.Value;

  window: Window = new Window();
  hold: i32 = 0;
  accepted: i32 = 0;
  pos: i32 = 0;
  /** Reading stops here: at the window's end, or at the limit on held input. */
  end: i32 = 0;
  ending: Ending = Ending.None;
  /** Text and reasoning before this are the prefill's, and do not come out. */
  prefillEnd: i32 = 0;

  node: Node;
  /** The whitespace between `accepted` and `pos`. */
  gap: Gap = Gap.None;
  /** The length of the opener, while it is all that has been accepted. Another may begin inside it, as in `>>>>`. */
  overlap: i32 = 0;
  /** How many units from `pos` the markers in `alive` have matched, and the longest marker that is whole. */
  matched: i32 = 0;
  alive: u64 = 0;
  best: i32 = 0;
  /** The marker that the lowest bit of `alive` stands for. */
  firstAlive: i32 = 0;
  /** `Cut` bits. */
  cut: i32 = Cut.None;

  /** The `When` bits that persist. */
  state: i32 = AT_OUTPUT_START;
  /** The question that awaits its answer. */
  asked: Kind = Kind.None;
  /** Made on first need. */
  call: Call = changetype<Call>(0);
  fences: Fences = new Fences();
  /** The edge that led out of prose, until a call exists. */
  opener: Edge | null = null;

  /** The innermost doubt. While there is one, nothing is given out, and `hold` only marks what would have been. */
  doubt: Doubt | null = null;
  /** Calls that start before these have been found to be no quotation, and no draft. */
  unquotedUntil: i32 = 0;
  meantUntil: i32 = 0;
  /** The units that the window has dropped, and those that `mayReadAgain` has allowed. */
  private droppedUnits: i64 = 0;
  private rereadUnits: i64 = 0;

  /** The kind of the last segment, if that was text or reasoning and ended in no whitespace. */
  openEndedKind: Kind = Kind.None;
  /** A message has begun, and has given nothing yet. */
  startsMessage: bool = false;
  /** Markup has been dropped since the last text or reasoning. */
  followsMarkup: bool = false;
  /** Line breaks here follow a reasoning marker. */
  dropsBreaks: bool = false;
  /** What is held is surely a message's header. */
  inHeader: bool = false;
  /** Ends a header that was whole at `shorterEnd`, counted from `hold`, if the words since prove to be no part of it. */
  shorterHeader: Edge | null = null;
  shorterEnd: i32 = 0;
  /** A call has started, in the output and in the present section. */
  called: bool = false;
  calledInSection: bool = false;
  /** Markup comes out as text, for a call to an unknown tool. */
  emitsAsText: bool = false;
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
    if (traits & Trait.Messages) this.state |= When.HeaderStart | When.OutsideMessage;
    else if (options & Option.StartInReasoning) this.dropsBreaks = this.setReasoning(true);
    else if (options & Option.StartUnknown && options & Option.Reasoning) {
      this.beginDoubt(About.Start);
      this.state |= When.StartUnknown | When.OwesCloser;
    }
  }

  free(): void {
    auditFree(this);
    if (this.hasCall) this.call.free();
    const gathered = this.argumentsSoFar;
    if (gathered) gathered.free();
    this.window.giveBack();
    this.window.free();
    for (let doubt = this.doubt; doubt; doubt = this.doubt) {
      this.doubt = doubt.outer;
      doubt.free();
    }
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

  /** The position after the character at `pos`. */
  afterCharacter(pos: i32): i32 {
    return pos + (isHighSurrogate(this.at(pos)) ? 2 : 1);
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

  /** Whether a call may start at the start of a line. */
  @inline get watchesLines(): bool {
    return (this.prose.variant & Trait.LineCalls) != 0 && this.is(When.InText);
  }

  /** What is held began with a marker, and not with a bracket or a word. */
  get openedByMarker(): bool {
    const opener = this.opener;
    return !opener || !(opener.when & (When.BareCallsCount | When.FenceCallsCount | When.HeaderStart));
  }

  /** The open call's start, arguments and end are given out. */
  @inline get givesCall(): bool {
    return !this.emitsAsText && !this.doubt;
  }

  /** The doubt has its verdict, so a reader should return. */
  @inline get isJudged(): bool {
    const doubt = this.doubt;
    return doubt != null && doubt.verdict != 0;
  }

  /** Where the input starts that has neither come out nor proved to be markup. */
  @inline get heldFrom(): i32 {
    const doubt = this.doubt;
    if (!doubt) return this.hold;
    const outer = doubt.outer;
    return outer ? outer.start : doubt.start;
  }

  get proseKind(): Kind {
    return this.is(When.InReasoning) ? Kind.Reasoning : this.textKind;
  }

  get textKind(): Kind {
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
    const inFence = this.fences.inside;
    let live = this.state;
    // The closer that is owed is no stray one.
    if (this.is(When.OwesCloser)) live &= ~When.NoReasoningOpenerInText;
    if (this.is(When.OutsideMessage) && (inFence || this.fences.inSpan)) live &= ~When.OutsideMessage;
    if ((this.is(When.InText) || this.has(Option.CallsInReasoning)) && (!inFence || this.has(Option.CallsInFences)))
      live |= When.CallsCount;
    if (inFence || this.is(When.InReasoning | When.InCallMessage)) return live;
    if (this.has(Option.CallsInFences) && !this.is(When.InAnswerFence)) live |= When.FenceCallsCount;
    const startsLine = this.lastUnit == Char.LineFeed;
    if (this.is(When.SegmentStart) || startsLine) live |= When.LineStart;
    if (this.is(When.SegmentStart) || (startsLine && this.is(When.Tools) && this.has(Option.BareCallsOnLines)))
      live |= When.BareCallsCount;
    return live;
  }

  /** The conditions that hold in a call's markup. */
  get liveInCall(): i32 {
    const call = this.call;
    return (
      call.state |
      (this.state & (When.InText | When.OwesCloser)) |
      (call.writer.atTopLevel ? When.TopLevel : 0) |
      (this.ending == Ending.Stop ? When.CleanStop : 0)
    );
  }

  /** Goes back, or on, to a position at which no marker is in progress. */
  moveTo(pos: i32): void {
    audit(this, Entry.Reread, pos, this.pos);
    this.pos = this.accepted = pos;
    this.gap = Gap.None;
    this.matched = 0;
  }

  /** Opens a doubt at `hold`, where the stream was last in prose. */
  beginDoubt(about: About): void {
    const doubt = new Doubt(about, this.hold, this.doubt);
    doubt.state = this.state;
    doubt.lastUnit = this.lastUnit;
    doubt.openEndedKind = this.openEndedKind;
    doubt.startsMessage = this.startsMessage;
    doubt.followsMarkup = this.followsMarkup;
    doubt.dropsBreaks = this.dropsBreaks;
    doubt.fences.assign(this.fences);
    this.doubt = doubt;
  }

  /** Closes a doubt, and goes back to where it was opened. */
  rewind(doubt: Doubt): void {
    this.doubt = doubt.outer;
    this.state = doubt.state;
    this.lastUnit = doubt.lastUnit;
    this.openEndedKind = doubt.openEndedKind;
    this.startsMessage = doubt.startsMessage;
    this.followsMarkup = doubt.followsMarkup;
    this.dropsBreaks = doubt.dropsBreaks;
    this.fences.assign(doubt.fences);
    this.inHeader = false;
    this.shorterHeader = null;
    this.node = this.prose;
    this.moveTo((this.hold = doubt.start));
  }

  /** Whether `count` units may be read again after a search that failed. Refusing in the end keeps time linear. */
  mayReadAgain(count: i32): bool {
    this.rereadUnits += count;
    return this.rereadUnits <= (this.droppedUnits + this.pos) * MOST_REREADS;
  }

  /** Forgets the input that is held no longer, when that is cheap. */
  trimWindow(): void {
    const dropped = this.window.trim(this.heldFrom);
    if (!dropped) return;
    auditTrim(this, dropped);
    this.droppedUnits += dropped;
    if (this.unquotedUntil | this.meantUntil) {
      this.unquotedUntil = max(this.unquotedUntil - dropped, 0);
      this.meantUntil = max(this.meantUntil - dropped, 0);
    }
    const doubt = this.doubt;
    if (doubt) doubt.shift(dropped);
    this.hold -= dropped;
    this.accepted -= dropped;
    this.pos -= dropped;
    this.prefillEnd = max(this.prefillEnd - dropped, 0);
    if (this.hasCall) this.call.shift(dropped);
  }
}
