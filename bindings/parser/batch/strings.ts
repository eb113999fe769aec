/** A batch that takes and gives strings. */
import { describe, ToolsiftError } from "../../shared/errors.js";
import type { BatchTable } from "../wasm/batch-table.js";
import type { PieceKind } from "../wasm/stream.js";
import { Steps } from "./steps.js";
import { giveString, type SinkStream } from "./streams.js";
import type { Batch, Sink } from "./types.js";

export class StringSteps<F> extends Steps<Sink, F> implements Batch<F> {
  protected readonly inBytes = false;
  private chunks: ArrayLike<unknown> = [];

  step(streams: ArrayLike<number>, chunks: ArrayLike<string>): void {
    if (typeof streams?.length !== "number" || typeof chunks !== "object" || streams.length !== chunks?.length)
      throw new ToolsiftError("invalid-chunk", "A step takes two lists of one length: streams, and their chunks.");
    this.enter();
    this.chunks = chunks;
    this.feed(streams);
  }

  give(stream: SinkStream, kind: PieceKind, text: string): void {
    giveString(this.sink, stream, kind, text);
  }

  protected giveChunk(stream: SinkStream, kind: PieceKind, at: number): void {
    this.give(stream, kind, this.chunks[at] as string);
  }

  protected chunkAt(at: number): string {
    const chunk = this.chunks[at];
    if (typeof chunk === "string") return chunk;
    throw new ToolsiftError("invalid-chunk", `This batch takes strings, not ${describe(chunk)}.`);
  }

  protected fill(table: BatchTable, numbers: ArrayLike<number>, from: number): number {
    return table.putStrings(this.streams, numbers, this.chunks, from);
  }
}
