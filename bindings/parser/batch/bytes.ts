/** A batch that takes and gives UTF-8. */
import { Kind } from "../../../assembly/abi/results.js";
import { isBytes } from "../../shared/chunks.js";
import { ToolsiftError } from "../../shared/errors.js";
import type { BatchTable } from "../wasm/batch-table.js";
import type { PieceKind } from "../wasm/stream.js";
import { Steps } from "./steps.js";
import type { SinkStream } from "./streams.js";
import type { ByteBatch, ByteSink } from "./types.js";

const REUSED_BYTES = 1024;

export class ByteSteps<F> extends Steps<ByteSink, F> implements ByteBatch<F> {
  protected readonly inBytes = true;
  private readonly encoder = new TextEncoder();
  /** Holds a short piece that the core rewrote. */
  private readonly reused = new Uint8Array(REUSED_BYTES);
  private bytes: Uint8Array = this.reused;
  private ends: ArrayLike<number> = [];

  step(streams: ArrayLike<number>, bytes: Uint8Array, ends: ArrayLike<number>): void {
    if (
      typeof streams?.length !== "number" ||
      streams.length !== ends?.length ||
      !isBytes(bytes) ||
      !rises(ends, bytes)
    )
      throw new ToolsiftError(
        "invalid-chunk",
        "A step takes a list of streams, a Uint8Array, and for each stream the offset in it at which its chunk ends.",
      );
    this.enter();
    this.bytes = bytes;
    this.ends = ends;
    this.feed(streams);
  }

  give(stream: SinkStream, kind: PieceKind, text: string): void {
    const bytes = text.length * 3 <= REUSED_BYTES ? this.reused : new Uint8Array(text.length * 3);
    this.giveBytes(stream, kind, bytes, 0, this.encoder.encodeInto(text, bytes).written);
  }

  protected giveChunk(stream: SinkStream, kind: PieceKind, at: number): void {
    this.giveBytes(stream, kind, this.bytes, this.startOf(at), this.ends[at] as number);
  }

  protected chunkAt(at: number): Uint8Array {
    return this.bytes.subarray(this.startOf(at), this.ends[at]);
  }

  protected fill(table: BatchTable, numbers: ArrayLike<number>, from: number): number {
    return table.putBytes(this.streams, numbers, this.bytes, this.ends, from);
  }

  private startOf(at: number): number {
    return at === 0 ? 0 : (this.ends[at - 1] as number);
  }

  private giveBytes(stream: SinkStream, kind: PieceKind, bytes: Uint8Array, from: number, to: number): void {
    if (kind === Kind.Text) this.sink.text(stream.number, bytes, from, to);
    else if (kind === Kind.Delta) this.sink.toolCallDelta(stream.number, stream.index, bytes, from, to);
    else this.sink.reasoning(stream.number, bytes, from, to);
  }
}

function rises(ends: ArrayLike<number>, bytes: Uint8Array): boolean {
  let last = 0;
  for (let at = 0; at < ends.length; at++) {
    const end = ends[at] as number;
    if (end >>> 0 !== end || end < last) return false;
    last = end;
  }
  return last <= bytes.length;
}
