/** A step of strings or bytes: one crossing into the core, no event objects, and no arguments kept. */
import { Kind, Slot } from "../../../assembly/abi/results.js";
import { BatchTable } from "../wasm/batch-table.js";
import type { Instance } from "../wasm/instance.js";
import type { PieceKind } from "../wasm/stream.js";
import { type SinkStream, SinkStreams } from "./streams.js";
import type { CallSink } from "./types.js";

export abstract class Steps<S extends CallSink, F> extends SinkStreams<S, F> {
  protected abstract readonly inBytes: boolean;
  /** This batch's table in each instance. */
  private readonly tables = new WeakMap<Instance, BatchTable>();

  /** Hands over a chunk that passed whole. */
  protected abstract giveChunk(stream: SinkStream, kind: PieceKind, at: number): void;
  /** Puts short chunks from `from` into the table. Returns where it stopped. */
  protected abstract fill(table: BatchTable, numbers: ArrayLike<number>, from: number): number;

  /** Runs the step that `enter` began. */
  protected feed(numbers: ArrayLike<number>): void {
    for (let at = 0; at < numbers.length; ) {
      const next = this.feedTogether(numbers, at);
      if (next > at) at = next;
      else this.feedAlone(numbers[at] as number, at++);
    }
    this.leave();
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
          const chunk = this.inBytes ? "" : (this.chunkAt(at) as string);
          if (stream !== undefined) this.giveRecords(stream, result, chunk, start, recordsFrom);
        } else if (result > Kind.None) {
          if (stream !== undefined) this.giveChunk(stream, result, at);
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
}
