/** Many streams, fed a step at a time: one crossing into the core, no event objects, and no arguments kept. */
import { Kind, Slot } from "../../assembly/abi/results.js";
import type { CompiledFormat } from "../compiler/index.js";
import type { ParserOptions } from "../parser/options.js";
import { Stream } from "../parser/stream.js";
import { invalidOption } from "../shared/checks.js";
import { describe, ToolsiftError } from "../shared/errors.js";
import type { CallOutcome, Chunk, FinishReason } from "../shared/events.js";
import { BatchTable } from "../wasm/batch-table.js";
import type { Instance } from "../wasm/instance.js";
import { kindOf, type PieceKind } from "../wasm/stream.js";
import type { BatchStreams, CallSink } from "./types.js";

const SINK_METHODS = ["text", "reasoning", "toolCallStart", "toolCallDelta", "toolCallEnd"];

export class SinkStream extends Stream {
  constructor(
    compiled: CompiledFormat,
    options: ParserOptions<unknown>,
    readonly number: number,
    private readonly batch: { sink: CallSink; give(stream: SinkStream, kind: PieceKind, text: string): void },
  ) {
    super(compiled, options, false);
  }

  protected onPiece(kind: PieceKind, text: string): void {
    this.batch.give(this, kind, text);
  }

  protected onShortPiece(kind: PieceKind, text: string): void {
    this.onPiece(kind, text);
  }

  protected onStart(): void {
    const { index, id, name } = this.calls;
    this.batch.sink.toolCallStart(this.number, index, id, name);
  }

  protected onEnd(outcome: CallOutcome): void {
    this.batch.sink.toolCallEnd(this.number, this.index, outcome);
  }
}

/** What a batch of strings and one of bytes share. The present step's chunks are known by their index. */
export abstract class Steps<S extends CallSink, F> implements BatchStreams<F> {
  protected abstract readonly inBytes: boolean;
  protected readonly streams: (SinkStream | undefined)[] = [];
  private readonly unused: number[] = [];
  /** The numbers of streams that ended during a step, which that step may still name. */
  private ended: number[] | undefined = undefined;
  private errors: unknown[] | undefined = undefined;
  /** This batch's table in each instance. */
  private readonly tables = new WeakMap<Instance, BatchTable>();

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
  /** Hands over a chunk that passed whole. */
  protected abstract giveChunk(stream: SinkStream, kind: PieceKind, at: number): void;
  protected abstract chunkAt(at: number): Chunk;
  /** Puts short chunks from `from` into the table. Returns where it stopped. */
  protected abstract fill(table: BatchTable, numbers: ArrayLike<number>, from: number): number;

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

  /** Runs the step that `enter` began. */
  protected feed(numbers: ArrayLike<number>): void {
    for (let at = 0; at < numbers.length; ) {
      const next = this.feedTogether(numbers, at);
      if (next > at) at = next;
      else this.feedAlone(numbers[at] as number, at++);
    }
    this.leave();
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

  private feedAlone(number: number, at: number): void {
    try {
      if (!this.ended?.includes(number)) this.streamAt(number).feed(this.chunkAt(at));
    } catch (error) {
      this.fail(number, error);
    }
  }

  /** Feeds the run of short chunks from `from` whose streams share an instance. Returns where that run ends. */
  private feedTogether(numbers: ArrayLike<number>, from: number): number {
    const { streams } = this;
    const instance = streams[numbers[from] as number]?.instance;
    if (!instance) return from;
    const table = this.tableIn(instance);
    let to = this.fill(table, numbers, from);
    if (to === from) return from;
    table.run(to - from, this.inBytes);

    let recordsFrom = table.floor;
    for (let at = from; at < to; at++) {
      const stream = streams[numbers[at] as number];
      const result = table.resultOf(at - from);
      try {
        if (result > Kind.Delta) {
          const start = recordsFrom;
          recordsFrom = table.recordsEndOf(at - from);
          if (stream !== undefined) this.giveRecords(stream, result, at, start, recordsFrom);
        } else if (result > Kind.None) {
          if (stream !== undefined) this.giveChunk(stream, result, at);
        } else if (result === Slot.Unread) stream?.feed(this.chunkAt(at));
        else if (result === Slot.Trapped) {
          // The core reached no further.
          to = at + 1;
          throw table.failure();
        }
      } catch (error) {
        stream?.dispose();
        this.fail(numbers[at] as number, error);
      }
    }
    table.discardRecords();
    return to;
  }

  private giveRecords(stream: SinkStream, result: Kind, at: number, from: number, to: number): void {
    const chunk = this.inBytes ? "" : (this.chunkAt(at) as string);
    if (result === Kind.Records) stream.feedRecords(chunk, from, to);
    else this.give(stream, kindOf(result), stream.shortText(result, chunk, from));
  }

  private tableIn(instance: Instance): BatchTable {
    let table = this.tables.get(instance);
    if (table === undefined) {
      table = new BatchTable(instance);
      this.tables.set(instance, table);
    }
    return table;
  }
}
