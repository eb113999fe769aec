import { Kind, Size, Slot } from "../../assembly/layout.js";
import type { PieceKind } from "../parser/stream.js";
import { describe, ToolsiftError } from "../shared/errors.js";
import type { Core } from "../wasm/instance.js";
import { MOST_SLOTS, type SinkStream, Steps } from "./steps.js";
import type { Batch, Sink } from "./types.js";

export class StringSteps<F> extends Steps<Sink, F> implements Batch<F> {
  protected readonly inBytes = 0;
  private chunks: ArrayLike<unknown> = [];

  step(streams: ArrayLike<number>, chunks: ArrayLike<string>): void {
    if (typeof streams?.length !== "number" || typeof chunks !== "object" || streams.length !== chunks?.length)
      throw new ToolsiftError("invalid-chunk", "A step takes two lists of one length: streams, and their chunks.");
    this.enter();
    this.chunks = chunks;
    this.feed(streams);
  }

  give(stream: SinkStream, kind: PieceKind, text: string): void {
    if (kind === Kind.Text) this.sink.text(stream.number, text);
    else if (kind === Kind.Delta) this.sink.toolCallDelta(stream.number, stream.index, text);
    else this.sink.reasoning(stream.number, text);
  }

  protected giveChunk(stream: SinkStream, kind: PieceKind, at: number): void {
    this.give(stream, kind, this.chunks[at] as string);
  }

  protected chunkAt(at: number): string {
    const chunk = this.chunks[at];
    if (typeof chunk === "string") return chunk;
    throw new ToolsiftError("invalid-chunk", `This batch takes strings, not ${describe(chunk)}.`);
  }

  protected fill(core: Core, table: number, numbers: ArrayLike<number>, from: number): number {
    const { streams, chunks } = this;
    const { words, inputUnits } = core;
    const most = Math.min(numbers.length, from + MOST_SLOTS);
    let at = from;
    for (let slot = table, used = 0; at < most; at++, slot += Slot.Words) {
      const stream = streams[numbers[at] as number];
      const chunk = chunks[at];
      if (stream?.core !== core || typeof chunk !== "string" || chunk.length === 0 || chunk.length > Size.Short) break;
      words[slot + Slot.Stream] = stream.address;
      words[slot + Slot.Length] = chunk.length;
      for (let i = 0; i < chunk.length; i++) inputUnits[used++] = chunk.charCodeAt(i);
    }
    return at;
  }
}
