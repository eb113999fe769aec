/** What every batch shares: numbered streams that write to one sink, and errors that spare the rest of a step. */
import { Kind } from "../../../assembly/abi/results.js";
import { invalidOption } from "../../shared/checks.js";
import { describe, ToolsiftError } from "../../shared/errors.js";
import type { CallOutcome, Chunk, Event, FinishReason } from "../../shared/events.js";
import type { CompiledFormat } from "../compiler/index.js";
import type { ParserOptions } from "../options.js";
import { Stream } from "../stream.js";
import { type Unescaper, unescaperFor, withPlainRaw } from "../unescape.js";
import { kindOf, type PieceKind } from "../wasm/stream.js";
import type { BatchStreams, CallSink, Sink } from "./types.js";

const SINK_METHODS = ["text", "reasoning", "toolCallStart", "toolCallDelta", "toolCallEnd"];

export class SinkStream extends Stream {
  /** Present if the prompt has escapes. Every piece must then go through `onPiece`. */
  readonly unescaper: Unescaper | undefined;

  constructor(
    compiled: CompiledFormat,
    options: ParserOptions<unknown>,
    readonly number: number,
    private readonly batch: { sink: CallSink; give(stream: SinkStream, kind: PieceKind, text: string): void },
  ) {
    super(compiled, options, false);
    this.unescaper = unescaperFor(options);
  }

  onPiece(kind: PieceKind, text: string): void {
    if (!this.unescaper) this.batch.give(this, kind, text);
    else if (kind === Kind.Delta) this.giveAll(this.unescaper.push({ type: "tool-call-delta", index: 0, delta: text }));
    else this.giveAll(this.unescaper.push({ type: kind === Kind.Text ? "text" : "reasoning", text }));
  }

  /** Gives what the unescaper keeps back. */
  flush(): void {
    if (this.unescaper) this.giveAll(this.unescaper.flush());
  }

  private giveAll(events: readonly Event[]): void {
    for (const event of events)
      if ("text" in event) this.batch.give(this, event.type === "text" ? Kind.Text : Kind.Reasoning, event.text);
      else if ("delta" in event) this.batch.give(this, Kind.Delta, event.delta);
  }

  protected onShortPiece(kind: PieceKind, text: string): void {
    this.onPiece(kind, text);
  }

  protected onStart(): void {
    const { index, id, name } = this.calls;
    this.flush();
    this.batch.sink.toolCallStart(this.number, index, id, name);
  }

  protected onEnd(outcome: CallOutcome): void {
    this.flush();
    this.batch.sink.toolCallEnd(this.number, this.index, this.unescaper ? withPlainRaw(outcome) : outcome);
  }
}

export const notOpen = (number: unknown): ToolsiftError =>
  new ToolsiftError("finished", `Stream ${describe(number)} is not open in this batch.`);

export function giveString(sink: Sink, stream: SinkStream, kind: PieceKind, text: string): void {
  if (kind === Kind.Text) sink.text(stream.number, text);
  else if (kind === Kind.Delta) sink.toolCallDelta(stream.number, stream.index, text);
  else sink.reasoning(stream.number, text);
}

/** A step lies between `enter` and `leave`, and its chunks are known by their index. */
export abstract class SinkStreams<S extends CallSink, F> implements BatchStreams<F> {
  protected readonly streams: (SinkStream | undefined)[] = [];
  private readonly unused: number[] = [];
  /** The numbers of streams that ended during a step, which that step may still name. */
  private ended: number[] | undefined = undefined;
  private errors: unknown[] | undefined = undefined;

  constructor(
    readonly sink: S,
    private readonly formatFor: (options: ParserOptions<F>) => CompiledFormat,
  ) {
    for (const name of SINK_METHODS) {
      const method: unknown = sink?.[name as keyof S];
      if (typeof method !== "function") throw invalidOption(`sink.${name}`, "a function", method);
    }
  }

  /** Hands a piece to the sink. */
  abstract give(stream: SinkStream, kind: PieceKind, text: string): void;
  protected abstract chunkAt(at: number): Chunk;

  open(options: ParserOptions<F>): number {
    const number = this.unused.at(-1) ?? this.streams.length;
    const stream = new SinkStream(this.formatFor(options), options, number, this);
    this.unused.pop();
    this.streams[number] = stream;
    return number;
  }

  finish(number: number, reason?: FinishReason): void {
    const stream = this.streamAt(number);
    this.enter();
    try {
      stream.end(reason);
      stream.flush();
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

  protected enter(): void {
    if (this.ended)
      throw new ToolsiftError("reentered", "A sink may open and dispose streams, but not feed or finish them.");
    this.ended = [];
  }

  protected leave(): void {
    const { ended = [], errors } = this;
    this.ended = this.errors = undefined;
    for (const number of ended) this.unused.push(number);
    if (errors) throw errors[0];
  }

  private streamAt(number: number): SinkStream {
    const stream = this.streams[number];
    if (stream instanceof SinkStream) return stream;
    throw notOpen(number);
  }

  protected fail(number: number, error: unknown): void {
    this.errors ??= [error];
    if (!this.streams[number]?.address) this.dispose(number);
  }

  /** Ends a stream that an error has left half read. */
  protected abandon(number: number, error: unknown): void {
    this.dispose(number);
    this.fail(number, error);
  }

  protected feedAlone(number: number, at: number): void {
    try {
      if (!this.ended?.includes(number)) this.streamAt(number).feed(this.chunkAt(at));
    } catch (error) {
      this.fail(number, error);
    }
  }

  /** Hands over the records between two offsets, for a result above `Kind.Delta`. Their spans lie in `chunk`. */
  protected giveRecords(stream: SinkStream, result: Kind, chunk: string, from: number, to: number): void {
    if (result === Kind.Records) stream.feedRecords(chunk, from, to);
    else stream.onPiece(kindOf(result), stream.shortText(result, chunk, from));
  }
}
