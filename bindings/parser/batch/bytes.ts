/** A batch that takes and gives UTF-8. A step of short chunks crosses into the core once, and makes no strings. */
import { Kind, Slot } from "../../../assembly/abi/results.js";
import { isBytes } from "../../shared/chunks.js";
import { ToolsiftError } from "../../shared/errors.js";
import { BatchTable } from "../wasm/batch-table.js";
import type { Instance } from "../wasm/instance.js";
import type { PieceKind } from "../wasm/stream.js";
import { type SinkStream, SinkStreams } from "./streams.js";
import type { ByteBatch, ByteSink } from "./types.js";

const REUSED_BYTES = 1024;

export class ByteSteps<F> extends SinkStreams<ByteSink, F> implements ByteBatch<F> {
  /** This batch's table in each instance. */
  private readonly tables = new WeakMap<Instance, BatchTable>();
  private readonly encoder = new TextEncoder();
  private readonly decoder = new TextDecoder("utf-8", { ignoreBOM: true });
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
    for (let at = 0; at < streams.length; ) {
      const next = this.feedTogether(streams, at);
      if (next > at) at = next;
      else this.feedAlone(streams[at] as number, at++);
    }
    this.leave();
  }

  give(stream: SinkStream, kind: PieceKind, text: string): void {
    const bytes = text.length * 3 <= REUSED_BYTES ? this.reused : new Uint8Array(text.length * 3);
    this.giveBytes(stream, kind, bytes, 0, this.encoder.encodeInto(text, bytes).written);
  }

  protected chunkAt(at: number): Uint8Array {
    return this.bytes.subarray(this.startOf(at), this.ends[at]);
  }

  /** Feeds the run of short chunks from `from` whose streams share an instance. Returns where that run ends. */
  private feedTogether(numbers: ArrayLike<number>, from: number): number {
    const { streams } = this;
    const instance = streams[numbers[from] as number]?.instance;
    if (!instance) return from;
    const table = this.tableIn(instance);
    let to = table.fill(streams, numbers, this.bytes, this.ends, from);
    if (to === from) return from;
    table.run(to - from);

    let recordsFrom = table.floor;
    for (let at = from; at < to; at++) {
      const stream = streams[numbers[at] as number];
      const result = table.resultOf(at - from);
      try {
        if (result > Kind.Delta) {
          const start = recordsFrom;
          recordsFrom = table.recordsEndOf(at - from);
          if (stream !== undefined) this.giveRecords(stream, result, "", start, recordsFrom);
        } else if (result > Kind.None) {
          if (stream?.unescaper) stream.onPiece(result as PieceKind, this.decoder.decode(this.chunkAt(at)));
          else if (stream !== undefined)
            this.giveBytes(stream, result, this.bytes, this.startOf(at), this.ends[at] as number);
        } else if (result === Slot.Unread) stream?.feed(this.chunkAt(at));
        else if (result === Slot.Trapped) {
          // The core reached no further.
          to = at + 1;
          throw table.failure();
        }
      } catch (error) {
        this.abandon(numbers[at] as number, error);
      }
    }
    table.discardRecords();
    return to;
  }

  private tableIn(instance: Instance): BatchTable {
    let table = this.tables.get(instance);
    if (table === undefined) {
      table = new BatchTable(instance);
      this.tables.set(instance, table);
    }
    return table;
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
