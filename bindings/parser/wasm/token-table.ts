/** A batch's table in one instance: a row for each token id of a step, which the core reads in one call. */
import { Kind } from "../../../assembly/abi/results.js";
import { Column } from "../../../assembly/abi/tokens.js";
import type { Instance } from "./instance.js";
import { recordsFloor, setRecordsFloor } from "./mailbox.js";
import type { VocabularyImage } from "./vocabulary-image.js";

/** As in assembly/tokens/index.ts. */
interface TokenExports {
  pushTokenStep(
    row: number,
    end: number,
    streams: number,
    streamCount: number,
    vocabulary: number,
    idCount: number,
  ): void;
}

/** Anything but a whole number that fits becomes -1, which is no stream and no id. */
function fillColumn(column: Int32Array, list: ArrayLike<unknown>, first: number, rows: number): void {
  if (list instanceof Int32Array || list instanceof Uint32Array) {
    column.set(list.length === rows ? list : list.subarray(first, first + rows));
    return;
  }
  for (let row = 0; row < rows; row++) {
    const item = list[first + row];
    const value = typeof item === "bigint" ? Number(item) : item;
    column[row] = typeof value === "number" && (value | 0) === value ? value : -1;
  }
}

export class TokenTable {
  /** Views of the columns. Growth of the memory empties them, until `refresh`. */
  numbers!: Int32Array;
  ids!: Int32Array;
  results!: Int32Array;
  recordsEnds!: Int32Array;
  /** How many of the batch's open streams are in this instance. */
  openStreams = 0;
  /** Where the records of the present rows start. */
  floor = 0;
  private rowsInUse = 0;
  private readonly columns: number;
  private readonly vocabulary: number;
  /** The index in the instance's words of a list of the streams' addresses, by number; and that list's length. */
  private streams = 0;
  private streamCount = 0;

  constructor(
    readonly instance: Instance,
    private readonly image: VocabularyImage,
  ) {
    this.vocabulary = image.addressIn(instance);
    this.columns = instance.exports.allocate(Column.Size) >>> 0;
    this.renewViews();
  }

  add(number: number, address: number): void {
    const { instance } = this;
    if (number >= this.streamCount) {
      const count = 2 * number + Column.Rows;
      const start = instance.exports.allocate(count * 4) >>> 2;
      instance.refresh();
      instance.words.fill(0, start, start + count).copyWithin(start, this.streams, this.streams + this.streamCount);
      this.streams = start;
      this.streamCount = count;
    }
    instance.words[this.streams + number] = address;
    this.openStreams++;
  }

  remove(number: number): void {
    this.refresh();
    this.instance.words[this.streams + number] = 0;
    this.openStreams--;
    // A sink may dispose a stream in the middle of a step, and must hear no more of it.
    const { numbers, results } = this;
    for (let row = 0; row < this.rowsInUse; row++)
      if (numbers[row] === number && (results[row] as number) > Kind.None && (results[row] as number) <= Kind.Delta)
        results[row] = Kind.None;
  }

  /** Takes a step's streams and ids from the index `first`, as many as fit. Returns how many rows that is. */
  fill(numbers: ArrayLike<unknown>, ids: ArrayLike<unknown>, first: number): number {
    const rows = Math.min(numbers.length - first, Column.Rows);
    this.refresh();
    fillColumn(this.numbers, numbers, first, rows);
    fillColumn(this.ids, ids, first, rows);
    this.rowsInUse = rows;
    this.floor = recordsFloor(this.instance);
    return rows;
  }

  /** Ends what `fill` began. */
  discardRecords(): void {
    this.rowsInUse = 0;
    setRecordsFloor(this.instance, this.floor);
  }

  /** Has the core read these rows. If it runs out of memory, this returns the error, and that row is `Slot.Trapped`. */
  run(from: number, to: number): unknown {
    const { columns } = this;
    const exports = this.instance.exports as unknown as TokenExports;
    try {
      exports.pushTokenStep(
        columns + from * 4,
        columns + to * 4,
        this.streams * 4,
        this.streamCount,
        this.vocabulary,
        this.image.idCount,
      );
      return undefined;
    } catch (error) {
      return error;
    } finally {
      this.refresh();
    }
  }

  refresh(): void {
    if (this.results.length === 0) this.renewViews();
  }

  private renewViews(): void {
    this.instance.refresh();
    const column = (offset: Column) => new Int32Array(this.instance.words.buffer, this.columns + offset, Column.Rows);
    this.numbers = column(Column.Number);
    this.ids = column(Column.Id);
    this.results = column(Column.Result);
    this.recordsEnds = column(Column.RecordsEnd);
  }
}
