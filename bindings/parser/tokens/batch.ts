/**
 * A batch that takes token ids. A step's ids cross into the core at once, and the core says which of them pass whole.
 * Those reach the sink as strings from a table, so no token is copied or made into a string.
 */
import { Kind, Slot } from "../../../assembly/abi/results.js";
import { Column, Row } from "../../../assembly/abi/tokens.js";
import type { Format } from "../../format/types.js";
import { ToolsiftError } from "../../shared/errors.js";
import { giveString, notOpen, type SinkStream, SinkStreams } from "../batch/streams.js";
import type { BatchStreams, Sink } from "../batch/types.js";
import type { ParserOptions } from "../options.js";
import { formatWithReasoning } from "../registry/reasoning.js";
import type { TokenIds } from "../vocabulary.js";
import type { Instance } from "../wasm/instance.js";
import type { PieceKind } from "../wasm/stream.js";
import { TokenTable } from "../wasm/token-table.js";
import { ReasoningCount } from "./reasoning-count.js";
import type { Piece } from "./spelling.js";
import type { ModelVocabulary } from "./vocabulary.js";

export interface TokenBatch extends BatchStreams<string | Format> {
  /**
   * Feeds `ids[i]` to `streams[i]`. A stream that is named several times reads its ids in order. An error on one id
   * spares the others, and the first is thrown when the step is done. `Int32Array`s are the quickest lists.
   */
  step(streams: ArrayLike<number>, ids: TokenIds): void;
  /** How many of a stream's tokens have come out as reasoning. It can be asked until the stream's number is used again. */
  reasoningTokens(stream: number): number;
}

export class TokenSteps extends SinkStreams<Sink, string | Format> implements TokenBatch {
  private readonly tables = new WeakMap<Instance, TokenTable>();
  /** Those that have open streams: one, or a few for a while after an instance has retired. */
  private readonly tablesInUse = new Set<TokenTable>();
  /** By stream number. */
  private readonly tableOf: (TokenTable | undefined)[] = [];
  private readonly counts: ReasoningCount[] = [];
  /** Some stream has had a prompt with escapes. Until one does, the per-token path need not look. */
  private unescapes = false;
  private ids: TokenIds = [];

  constructor(
    sink: Sink,
    private readonly vocabulary: ModelVocabulary,
  ) {
    super(sink, formatWithReasoning);
  }

  override open(options: ParserOptions): number {
    const number = super.open(options);
    const stream = this.streams[number] as SinkStream;
    const instance = stream.instance as Instance;
    try {
      const table = this.tables.get(instance) ?? new TokenTable(instance, this.vocabulary.image);
      this.tables.set(instance, table);
      table.add(number, stream.address);
      this.tablesInUse.add(table);
      this.tableOf[number] = table;
    } catch (error) {
      this.dispose(number);
      throw instance.explain(error);
    }
    if (this.streams[number]?.unescaper) this.unescapes = true;
    this.counts[number] = new ReasoningCount();
    return number;
  }

  override dispose(number: number): void {
    super.dispose(number);
    const table = this.tableOf[number];
    if (!(table instanceof TokenTable)) return;
    this.tableOf[number] = undefined;
    table.remove(number);
    if (table.openStreams === 0) this.tablesInUse.delete(table);
  }

  reasoningTokens(number: number): number {
    const count = this.counts[number];
    if (count instanceof ReasoningCount) return count.tokens;
    throw notOpen(number);
  }

  step(numbers: ArrayLike<number>, ids: TokenIds): void {
    if (typeof numbers?.length !== "number" || typeof ids !== "object" || numbers.length !== ids?.length)
      throw new ToolsiftError("invalid-chunk", "A step takes two lists of one length: streams, and their token ids.");
    this.enter();
    this.ids = ids;
    if (this.tablesInUse.size === 0 && numbers.length > 0) this.fail(numbers[0] as number, notOpen(numbers[0]));
    for (let first = 0; first < numbers.length; first += Column.Rows)
      for (const table of this.tablesInUse) this.feedTable(table, numbers, first);
    this.leave();
  }

  give(stream: SinkStream, kind: PieceKind, text: string): void {
    if (kind === Kind.Reasoning) this.counts[stream.number]?.gave(text);
    giveString(this.sink, stream, kind, text);
  }

  protected chunkAt(at: number): Piece {
    return this.vocabulary.pieceOf(this.ids[at]);
  }

  /** Feeds this table's streams their ids, from the index `first` in the step, as far as the table has rows. */
  private feedTable(table: TokenTable, numbers: ArrayLike<number>, first: number): void {
    const rows = table.fill(numbers, this.ids, first);
    let trap = table.run(0, rows);
    let recordsFrom = table.floor;
    for (let row = this.givePlain(table, 0, rows); row < rows; row = this.givePlain(table, row + 1, rows)) {
      const number = numbers[first + row] as number;
      const stream = this.streams[number];
      const result = table.results[row] as number;
      const from = recordsFrom;
      if (result > Kind.Delta) recordsFrom = table.recordsEnds[row] as number;
      if (result === Slot.Trapped) {
        this.abandon(number, table.instance.explain(trap));
        // The core reached no further.
        trap = table.run(row + 1, rows);
      } else if (stream === undefined || typeof number !== "number") this.feedAlone(number, first + row);
      else if (result !== Row.Elsewhere) {
        const piece = this.vocabulary.pieces[table.ids[row] as number];
        if (piece !== undefined) this.counts[number]?.read(piece);
        if (result === Slot.Unread) this.feedAlone(number, first + row);
        else if (result !== Kind.None)
          try {
            if (result <= Kind.Delta) stream.onPiece(result as PieceKind, piece as string);
            else this.giveRecords(stream, result, typeof piece === "string" ? piece : "", from, recordsFrom);
          } catch (error) {
            this.abandon(number, error);
          }
      }
    }
    table.discardRecords();
  }

  /** The per-token path. Hands over tokens that passed whole, from this row on, and returns the first that did not. */
  private givePlain(table: TokenTable, from: number, rows: number): number {
    const { sink, counts, streams, unescapes } = this;
    const texts = this.vocabulary.pieces as readonly string[];
    for (let row = from; ; ) {
      table.refresh();
      const { results, numbers, ids } = table;
      let number = 0;
      try {
        for (; row < rows; row++) {
          const result = results[row];
          if (result === undefined || result < Kind.Text || result > Kind.Delta) break;
          number = numbers[row] as number;
          if (unescapes && streams[number]?.unescaper) break;
          const text = texts[ids[row] as number] as string;
          if (result === Kind.Text) sink.text(number, text);
          else if (result === Kind.Delta) sink.toolCallDelta(number, (streams[number] as SinkStream).index, text);
          else {
            (counts[number] as ReasoningCount).tokens++;
            sink.reasoning(number, text);
          }
        }
        // If the sink has made the memory grow, the views are empty, and this goes on with new ones.
        if (results.length > 0) return row;
      } catch (error) {
        this.abandon(number, error);
        row++;
      }
    }
  }
}
