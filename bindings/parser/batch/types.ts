/** The types of a batch, and of the sink that takes its results. */
import type { Format } from "../../format/types.js";
import type { CallOutcome, FinishReason } from "../../shared/events.js";
import type { ParserOptions } from "../options.js";

export interface CallSink {
  toolCallStart(stream: number, index: number, id: string, name: string): void;
  toolCallEnd(stream: number, index: number, outcome: CallOutcome): void;
}

/** Takes what would be events. */
export interface Sink extends CallSink {
  text(stream: number, text: string): void;
  reasoning(stream: number, text: string): void;
  toolCallDelta(stream: number, index: number, delta: string): void;
}

/** A piece is whole UTF-8 characters, in `bytes` from `from` up to `to`. It is good only until the method returns. */
export interface ByteSink extends CallSink {
  text(stream: number, bytes: Uint8Array, from: number, to: number): void;
  reasoning(stream: number, bytes: Uint8Array, from: number, to: number): void;
  toolCallDelta(stream: number, index: number, bytes: Uint8Array, from: number, to: number): void;
}

export interface BatchStreams<F> {
  /** Starts a stream, and returns its number. The number of one that has ended is used again. */
  open(options: ParserOptions<F>): number;
  finish(stream: number, reason?: FinishReason): void;
  /** Abandons a stream. It is harmless to name one that has ended. */
  dispose(stream: number): void;
}

export interface Batch<F = string | Format> extends BatchStreams<F> {
  /**
   * Feeds `chunks[i]` to `streams[i]`, in order. An error on one chunk spares the others, and the first is thrown
   * when the step is done.
   */
  step(streams: ArrayLike<number>, chunks: ArrayLike<string>): void;
}

export interface ByteBatch<F = string | Format> extends BatchStreams<F> {
  /** As `Batch.step`. The chunks lie one after another in `bytes`, and `ends[i]` is where each ends. */
  step(streams: ArrayLike<number>, bytes: Uint8Array, ends: ArrayLike<number>): void;
}
