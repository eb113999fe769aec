/** A batch that takes and gives strings. Each has to be copied in anyway, so one crossing for all would gain little. */
import { describe, ToolsiftError } from "../../shared/errors.js";
import type { PieceKind } from "../wasm/stream.js";
import { giveString, type SinkStream, SinkStreams } from "./streams.js";
import type { Batch, Sink } from "./types.js";

export class StringSteps<F> extends SinkStreams<Sink, F> implements Batch<F> {
  private chunks: ArrayLike<unknown> = [];

  step(streams: ArrayLike<number>, chunks: ArrayLike<string>): void {
    if (typeof streams?.length !== "number" || typeof chunks !== "object" || streams.length !== chunks?.length)
      throw new ToolsiftError("invalid-chunk", "A step takes two lists of one length: streams, and their chunks.");
    this.enter();
    this.chunks = chunks;
    for (let at = 0; at < streams.length; at++) this.feedAlone(streams[at] as number, at);
    this.leave();
  }

  give(stream: SinkStream, kind: PieceKind, text: string): void {
    giveString(this.sink, stream, kind, text);
  }

  protected chunkAt(at: number): string {
    const chunk = this.chunks[at];
    if (typeof chunk === "string") return chunk;
    throw new ToolsiftError("invalid-chunk", `This batch takes strings, not ${describe(chunk)}.`);
  }
}
