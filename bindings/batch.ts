/** Many streams, fed a step at a time: one crossing into the core, no event objects, and no arguments kept. */
import { Kind, Mailbox, Size, Slot } from "../assembly/layout.js";
import type { Grammar } from "./compiler/index.js";
import type { Core } from "./engine/core.js";
import { invalidOption } from "./engine/settings.js";
import { kindOf, type PieceKind, Stream } from "./engine/stream.js";
import { describe, ToolsiftError } from "./errors.js";
import type { CallOutcome, Chunk, FinishReason } from "./events.js";
import type { Format } from "./format.js";
import type { ParserOptions } from "./options.js";

/** Takes what would be events. A piece may be the very chunk that was fed, so copy bytes that you keep and reuse. */
export interface Sink<Piece extends Chunk> {
  text(stream: number, text: Piece): void;
  reasoning(stream: number, text: Piece): void;
  toolCallStart(stream: number, index: number, id: string, name: string): void;
  toolCallDelta(stream: number, index: number, delta: Piece): void;
  toolCallEnd(stream: number, index: number, outcome: CallOutcome): void;
}

export interface Batch<Piece extends Chunk, F = string | Format> {
  /** Starts a stream, and returns its number. The number of one that has ended is used again. */
  open(options: ParserOptions<F>): number;
  /**
   * Feeds `chunks[i]` to `streams[i]`, in order. An error on one chunk spares the others, and the first is thrown
   * when the step is done.
   */
  step(streams: ArrayLike<number>, chunks: ArrayLike<Piece>): void;
  finish(stream: number, reason?: FinishReason): void;
  /** Abandons a stream. It is harmless to name one that has ended. */
  dispose(stream: number): void;
}

const MOST_SLOTS = Math.floor(Size.Input / 2 / Size.Short);
const SINK_METHODS = ["text", "reasoning", "toolCallStart", "toolCallDelta", "toolCallEnd"] as const;

let encoder: TextEncoder | undefined;

class SinkStream extends Stream {
  constructor(
    grammar: Grammar,
    options: ParserOptions<unknown>,
    private readonly number: number,
    private readonly sink: Sink<Chunk>,
    private readonly inBytes: boolean,
  ) {
    super(grammar, options, false);
  }

  give(kind: PieceKind, piece: Chunk): void {
    if (kind === Kind.Text) this.sink.text(this.number, piece);
    else if (kind === Kind.Delta) this.sink.toolCallDelta(this.number, this.calls.index, piece);
    else this.sink.reasoning(this.number, piece);
  }

  onPiece(kind: PieceKind, text: string): void {
    if (this.inBytes) encoder ??= new TextEncoder();
    this.give(kind, this.inBytes ? (encoder as TextEncoder).encode(text) : text);
  }

  protected onShortPiece(kind: PieceKind, text: string): void {
    this.onPiece(kind, text);
  }

  protected onStart(): void {
    const { index, id, name } = this.calls;
    this.sink.toolCallStart(this.number, index, id, name);
  }

  protected onEnd(outcome: CallOutcome): void {
    this.sink.toolCallEnd(this.number, this.calls.index, outcome);
  }
}

class Steps<F> implements Batch<Chunk, F> {
  private readonly streams: (SinkStream | undefined)[] = [];
  private readonly unused: number[] = [];
  /** The numbers of streams that ended during a step, which that step may still name. */
  private ended: number[] | undefined = undefined;
  private errors: unknown[] | undefined = undefined;
  /** This batch's table in each instance, as an index in its words. */
  private readonly tables = new WeakMap<Core, number>();

  constructor(
    private readonly sink: Sink<Chunk>,
    private readonly inBytes: boolean,
    private readonly grammarFor: (options: ParserOptions<F>) => Grammar,
  ) {}

  open(options: ParserOptions<F>): number {
    const number = this.unused.at(-1) ?? this.streams.length;
    const stream = new SinkStream(this.grammarFor(options), options, number, this.sink, this.inBytes);
    this.unused.pop();
    this.streams[number] = stream;
    return number;
  }

  step(streams: ArrayLike<number>, chunks: ArrayLike<Chunk>): void {
    if (typeof streams?.length !== "number" || streams.length !== chunks?.length)
      throw new ToolsiftError("invalid-chunk", "A step takes two lists of one length: streams, and their chunks.");
    this.enter();
    for (let at = 0; at < streams.length; ) {
      const next = this.feedTogether(streams, chunks, at);
      if (next > at) at = next;
      else this.feedAlone(streams[at] as number, chunks[at++]);
    }
    this.leave();
  }

  finish(number: number, reason?: FinishReason): void {
    const stream = this.streamAt(number);
    this.enter();
    try {
      stream.end(reason);
    } catch (error) {
      this.errors = [error];
    }
    if (!stream.address) this.dispose(number);
    this.leave();
  }

  dispose(number: number): void {
    const stream = this.streams[number];
    if (!(stream instanceof SinkStream)) return;
    stream.dispose();
    this.streams[number] = undefined;
    (this.ended ?? this.unused).push(number);
  }

  private enter(): void {
    if (this.ended)
      throw new ToolsiftError("reentered", "A sink may open and dispose streams, but not feed or finish them.");
    this.ended = [];
  }

  private leave(): void {
    const { ended = [], errors } = this;
    this.ended = this.errors = undefined;
    for (const number of ended) this.unused.push(number);
    if (errors) throw errors[0];
  }

  private streamAt(number: number): SinkStream {
    const stream = this.streams[number];
    if (stream instanceof SinkStream) return stream;
    throw new ToolsiftError("finished", `Stream ${describe(number)} is not open in this batch.`);
  }

  private fail(number: number, error: unknown): void {
    this.errors ??= [error];
    if (!this.streams[number]?.address) this.dispose(number);
  }

  private feedAlone(number: number, chunk: unknown): void {
    try {
      if (this.ended?.includes(number)) return;
      if ((typeof chunk === "string") === this.inBytes)
        throw new ToolsiftError(
          "invalid-chunk",
          `This batch takes ${this.inBytes ? "bytes" : "strings"}, not ${describe(chunk)}.`,
        );
      this.streamAt(number).feed(chunk);
    } catch (error) {
      this.fail(number, error);
    }
  }

  /** Feeds the run of short chunks from `from` whose streams share an instance. Returns where that run ends. */
  private feedTogether(numbers: ArrayLike<number>, chunks: ArrayLike<Chunk>, from: number): number {
    const core = this.streams[numbers[from] as number]?.core;
    const table = core && this.tableIn(core);
    if (!table) return from;
    const to = this.fill(core, table, numbers, chunks, from);
    if (to === from) return from;
    const floor = core.words[core.mailbox + Mailbox.From] as number;
    let trap: unknown;
    try {
      core.exports.pushStep(table * 4, to - from, Number(this.inBytes));
    } catch (error) {
      trap = error;
    }
    core.refresh();
    const next = this.deliver(core, table, numbers, chunks, from, to, floor, trap);
    core.words[core.mailbox + Mailbox.From] = floor;
    return next;
  }

  /** Copies chunks into the input buffer, and names them in the table. */
  private fill(core: Core, table: number, numbers: ArrayLike<number>, chunks: ArrayLike<Chunk>, from: number): number {
    const { streams, inBytes } = this;
    const { words, inputUnits, inputBytes } = core;
    const most = Math.min(numbers.length, from + MOST_SLOTS);
    let at = from;
    for (let slot = table, used = 0; at < most; at++, slot += Slot.Words) {
      const stream = streams[numbers[at] as number];
      const chunk = chunks[at];
      if (stream?.core !== core || !(inBytes ? chunk instanceof Uint8Array : typeof chunk === "string")) break;
      const { length } = chunk as Chunk;
      if (length === 0 || length > Size.Short) break;
      if (typeof chunk === "string") for (let i = 0; i < length; i++) inputUnits[used + i] = chunk.charCodeAt(i);
      else for (let i = 0; i < length; i++) inputBytes[used + i] = (chunk as Uint8Array)[i] as number;
      used += length;
      words[slot + Slot.Stream] = stream.address;
      words[slot + Slot.Length] = length;
    }
    return at;
  }

  /** Hands the results to the sink. Returns the index of the first chunk that the core did not reach. */
  private deliver(
    core: Core,
    table: number,
    numbers: ArrayLike<number>,
    chunks: ArrayLike<Chunk>,
    from: number,
    to: number,
    floor: number,
    trap: unknown,
  ): number {
    let recordsFrom = floor;
    for (let at = from, slot = table; at < to; at++, slot += Slot.Words) {
      const number = numbers[at] as number;
      const chunk = chunks[at] as Chunk;
      const stream = this.streams[number];
      const result = core.words[slot + Slot.Result] as number;
      try {
        if (result > Kind.Delta) {
          const start = recordsFrom;
          recordsFrom = core.words[slot + Slot.Length] as number;
          const text = typeof chunk === "string" ? chunk : "";
          if (result === Kind.Records) stream?.feedRecords(text, start, recordsFrom);
          else stream?.onPiece(kindOf(result), stream.shortText(result, text, start));
        } else if (result > Kind.None) stream?.give(result, chunk);
        else if (result === Slot.Unread) stream?.feed(chunk);
        else if (result === Slot.Trapped) throw core.explain(trap);
      } catch (error) {
        stream?.dispose();
        this.fail(number, error);
        if (result === Slot.Trapped) return at + 1;
      }
    }
    return to;
  }

  /** 0 if the instance has no room for one, so that each chunk goes alone. */
  private tableIn(core: Core): number {
    let table = this.tables.get(core);
    if (table === undefined) {
      try {
        table = core.exports.allocate(MOST_SLOTS * Slot.Words * 4) >>> 2;
      } catch {
        table = 0;
      }
      core.refresh();
      this.tables.set(core, table);
    }
    return table;
  }
}

export function batchFor<Piece extends Chunk, F>(
  sink: Sink<Piece>,
  inBytes: boolean,
  grammarFor: (options: ParserOptions<F>) => Grammar,
): Batch<Piece, F> {
  for (const name of SINK_METHODS)
    if (typeof sink?.[name] !== "function") throw invalidOption(`sink.${name}`, "a function", sink?.[name]);
  return new Steps(sink as Sink<Chunk>, inBytes, grammarFor);
}
