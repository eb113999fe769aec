/** A batch's table in one instance: a slot for each short chunk of a step, which the core reads in one call. */
import { Size, Slot } from "../../../assembly/abi/results.js";
import type { Instance } from "./instance.js";
import { recordsFloor, setRecordsFloor } from "./mailbox.js";
import type { CoreStream } from "./stream.js";

/** The function of assembly/engine/batch.ts. */
interface BatchExports {
  pushStep(table: number, count: number): void;
}

const MOST_SLOTS = Size.Input / 2 / Size.Short;

/** Open streams, by their numbers in the batch. */
type Streams = readonly (CoreStream | undefined)[];

export class BatchTable {
  /** Its index in the instance's words; 0 if there was no room for it, so that it takes no chunk. */
  private readonly start: number = 0;
  /** Where the records of the latest run start. */
  floor = 0;
  private trap: unknown = undefined;

  constructor(private readonly instance: Instance) {
    try {
      this.start = instance.exports.allocate(MOST_SLOTS * Slot.Words * 4) >>> 2;
    } catch {
      // Each chunk then goes alone.
    }
    instance.refresh();
  }

  /** Takes the run of short chunks from `from` whose streams are in this instance. Returns where it ends. */
  fill(streams: Streams, numbers: ArrayLike<number>, bytes: Uint8Array, ends: ArrayLike<number>, from: number): number {
    const { instance } = this;
    const { words } = instance;
    const most = this.start ? Math.min(numbers.length, from + MOST_SLOTS) : from;
    const first = from === 0 ? 0 : (ends[from - 1] as number);
    let end = first;
    let at = from;
    for (let slot = this.start; at < most; at++, slot += Slot.Words) {
      const stream = streams[numbers[at] as number];
      const length = (ends[at] as number) - end;
      if (stream?.instance !== instance || length === 0 || length > Size.Short) break;
      words[slot + Slot.Stream] = stream.address;
      words[slot + Slot.Length] = length;
      end += length;
    }
    instance.inputBytes.set(bytes.subarray(first, end));
    return at;
  }

  /** Has the core read the first `count` slots. Their records stay until `discardRecords`. */
  run(count: number): void {
    const { instance } = this;
    this.floor = recordsFloor(instance);
    try {
      (instance.exports as Instance["exports"] & BatchExports).pushStep(this.start * 4, count);
    } catch (error) {
      this.trap = error;
    }
    instance.refresh();
  }

  /** A `Kind`, `Slot.Unread` or `Slot.Trapped`. */
  resultOf(slot: number): number {
    return this.instance.words[this.start + slot * Slot.Words + Slot.Result] as number;
  }

  /** Where the records of a slot end, if its result is above `Kind.Delta`. */
  recordsEndOf(slot: number): number {
    return this.instance.words[this.start + slot * Slot.Words + Slot.Length] as number;
  }

  /** What to throw for a slot that is `Slot.Trapped`. */
  failure(): unknown {
    return this.instance.explain(this.trap);
  }

  discardRecords(): void {
    setRecordsFloor(this.instance, this.floor);
  }
}
