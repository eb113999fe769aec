/**
 * One parsing stream in the core: copies chunks in, reads the records back, and returns the answers to the core's
 * questions. A subclass says what the records mean.
 */
import type { Ending, Option } from "../../../assembly/abi/options.js";
import { Kind, Record, Size } from "../../../assembly/abi/results.js";
import { checkChunk } from "../../shared/chunks.js";
import { ToolsiftError } from "../../shared/errors.js";
import type { Limits } from "../../shared/limits.js";
import type { Program } from "../compiler/index.js";
import { currentInstance, type Instance } from "./instance.js";
import {
  recordHead,
  recordSize,
  recordsEnd,
  recordsFloor,
  recordText,
  rewrittenText,
  setRecordsFloor,
  takeGathered,
} from "./mailbox.js";

/** A UTF-16 unit takes at most three bytes. */
const UNITS_PER_PIECE = Size.Input / 3;

/** What `onRecord` returns for a record that is no question. */
export const NO_ANSWER = -1;

export type PieceKind = Kind.Text | Kind.Reasoning | Kind.Delta;

/** The kind of a result above `Kind.Alone`. */
export const kindOf = (result: Kind): PieceKind => (result & Kind.Rewritten ? Kind.Delta : result - Kind.Alone);

let encoder: TextEncoder | undefined;

const isHighSurrogate = (unit: number): boolean => (unit & 0xfc00) === 0xd800;
const isLowSurrogate = (unit: number): boolean => (unit & 0xfc00) === 0xdc00;

export abstract class CoreStream {
  /** The stream's address in the core while it can take input; 0 while it is being read, and once it is freed. */
  ready: number;
  /** Undefined once the stream is freed, so that a finished parser does not keep the instance's memory alive. */
  instance: Instance | undefined;
  /** 0 once it is freed. */
  address: number;
  /** The caller's code may be running, so an error is not the core's. */
  private callsOut = false;

  constructor(program: Program, options: Option, { held, nesting, nameLength, keyLength }: Limits, prefill: string) {
    const instance = currentInstance();
    this.instance = instance;
    try {
      this.address = instance.exports.createStream(
        instance.load(program),
        options,
        held,
        nesting,
        nameLength,
        keyLength,
      );
      for (let from = 0; from < prefill.length; from += UNITS_PER_PIECE) {
        const piece = prefill.slice(from, from + UNITS_PER_PIECE);
        instance.refresh();
        for (let at = 0; at < piece.length; at++) instance.inputUnits[at] = piece.charCodeAt(at);
        instance.exports.prefill(this.address, piece.length);
      }
    } catch (error) {
      throw instance.explain(error);
    }
    this.ready = instance.created(this.address);
  }

  /** Returns the answer, if the record is a question. */
  protected abstract onRecord(kind: Kind, detail: number, text: string): number;
  /** A piece that came without records. If it is a delta, the core has gathered it. */
  protected abstract onShortPiece(kind: PieceKind, text: string): void;
  /** Deltas that the core gathered. */
  protected onGathered(_text: string): void {}

  /** The input that has been pushed, and has not yet come out or proved to be markup. */
  get held(): string {
    const { address, instance } = this;
    if (!instance) return "";
    const start = instance.exports.heldText(address) >>> 1;
    instance.refresh();
    return instance.text(start, instance.exports.heldLength(address));
  }

  /** Abandons the stream. It is harmless to call this again, or after `finish`. */
  dispose(): void {
    this.instance?.exports.freeStream(this.address);
    this.instance = undefined;
    this.address = this.ready = 0;
  }

  /**
   * The per-token path: one copy in, and one call. It takes 1 to `Size.Short` units, while the stream is `ready`.
   * The result is for `shortText` if it is above `Kind.Alone`, and for `feedRecords` if it is `Kind.Records`.
   */
  protected pushShort(chunk: string): Kind {
    const instance = this.instance as Instance;
    const units = instance.inputUnits;
    for (let at = 0; at < chunk.length; at++) units[at] = chunk.charCodeAt(at);
    let result: Kind;
    try {
      result = instance.exports.pushUnits(this.ready, chunk.length);
    } catch (error) {
      throw this.abandon(instance, error);
    }
    if (units.length === 0) instance.refresh();
    return result;
  }

  /** Reads any chunk. */
  feed(chunk: unknown): void {
    checkChunk(chunk);
    const instance = this.enter();
    try {
      if (typeof chunk === "string") this.feedString(instance, chunk);
      else this.feedBytes(instance, chunk);
    } catch (error) {
      throw this.abandon(instance, error);
    }
    this.ready = this.address;
  }

  /** Reads the records that the core has written for `chunk`: the latest, or those between two offsets. */
  feedRecords(chunk: string, from?: number, to?: number): void {
    const instance = this.enter();
    try {
      this.drain(instance, chunk, 0, from, to);
    } catch (error) {
      throw this.abandon(instance, error);
    }
    this.ready = this.address;
  }

  /** Reads what the end of the output settles, and frees the stream. */
  protected feedEnd(ending: Ending): void {
    const instance = this.enter();
    try {
      instance.exports.finish(this.address, ending);
      this.drain(instance, "", 0);
    } catch (error) {
      throw this.abandon(instance, error);
    }
    this.dispose();
  }

  /** The text for a result above `Kind.Alone`. `at` is its record's offset. */
  shortText(result: Kind, chunk: string, at?: number): string {
    const instance = this.instance as Instance;
    if (result & Kind.Rewritten) return rewrittenText(instance, result);
    return recordText(instance, at ?? recordsFloor(instance), chunk, 0);
  }

  /** Frees a stream that an error has left half read, and returns what to throw. */
  abandon(instance: Instance, error: unknown): unknown {
    this.dispose();
    return this.callsOut ? error : instance.explain(error);
  }

  private enter(): Instance {
    const { instance } = this;
    if (!instance)
      throw new ToolsiftError("finished", "This parser has finished, or was disposed. Create one for each output.");
    if (!this.ready) throw new ToolsiftError("reentered", "A parser cannot be used from inside its own callback.");
    this.ready = 0;
    return instance;
  }

  private feedString(instance: Instance, chunk: string): void {
    for (let from = 0, to = 0; from < chunk.length && this.address; from = to) {
      to = Math.min(from + UNITS_PER_PIECE, chunk.length);
      // The encoder would replace half a surrogate pair at either edge, so that goes in a short piece.
      if (to - from > Size.Short) {
        if (isLowSurrogate(chunk.charCodeAt(from))) to = from + 1;
        else if (isHighSurrogate(chunk.charCodeAt(to - 1))) to--;
      }
      this.feedPiece(instance, chunk.slice(from, to), chunk, from);
    }
  }

  /** Spans are cut from the whole chunk, where `piece` starts at `offset`. */
  private feedPiece(instance: Instance, piece: string, chunk: string, offset: number): void {
    let result: Kind;
    if (instance.writeUnits(piece)) result = instance.exports.pushUnits(this.address, piece.length);
    else {
      encoder ??= new TextEncoder();
      result = instance.exports.pushBytes(this.address, encoder.encodeInto(piece, instance.inputBytes).written, 1);
    }
    instance.refresh();
    if (result === Kind.Records) this.drain(instance, chunk, offset);
    else if (result !== Kind.None) {
      this.callsOut = true;
      if (result > Kind.Alone) this.onShortPiece(kindOf(result), this.shortText(result, piece));
      else this.onShortPiece(result as PieceKind, piece);
      this.callsOut = false;
    }
  }

  private feedBytes(instance: Instance, chunk: Uint8Array): void {
    for (let from = 0; from < chunk.length && this.address; from += Size.Input) {
      const piece = chunk.length > Size.Input ? chunk.subarray(from, from + Size.Input) : chunk;
      instance.inputBytes.set(piece);
      instance.exports.pushBytes(this.address, piece.length, 0);
      this.drain(instance, "", 0);
    }
  }

  /** Reads records and answers questions, until the core has used up its input. Spans count from `offset` in `chunk`. */
  private drain(instance: Instance, chunk: string, offset: number, from?: number, to?: number): void {
    instance.refresh();
    const floor = recordsFloor(instance);
    let start = from ?? floor;
    let end = to ?? recordsEnd(instance);
    while (true) {
      let answer: number;
      if (end > floor) setRecordsFloor(instance, end);
      try {
        this.callsOut = true;
        answer = this.readRecords(instance, chunk, offset, start, end);
        this.callsOut = false;
      } finally {
        setRecordsFloor(instance, floor);
      }
      if (answer === NO_ANSWER) return;
      instance.exports.answer(this.address, answer);
      instance.refresh();
      start = floor;
      end = recordsEnd(instance);
    }
  }

  private readRecords(instance: Instance, chunk: string, offset: number, from: number, to: number): number {
    const gathered = takeGathered(instance);
    if (gathered !== "") this.onGathered(gathered);
    let answer = NO_ANSWER;
    for (let at = from; at < to && this.address; ) {
      const head = recordHead(instance, at);
      const text = recordText(instance, at, chunk, offset);
      at += recordSize(instance, at);
      answer = this.onRecord(head & ((1 << Record.DetailShift) - 1), head >> Record.DetailShift, text);
    }
    return this.address ? answer : NO_ANSWER;
  }
}
