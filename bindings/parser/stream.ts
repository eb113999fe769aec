/** One stream in the core: copies chunks in, reads the records back, and answers the core's asks. */
import { Ending, Kind, Mailbox, Option, Outcome, Record, Size } from "../../assembly/layout.js";
import type { Grammar } from "../compiler/index.js";
import { choice, flag } from "../shared/checks.js";
import { checkChunk } from "../shared/chunks.js";
import { ToolsiftError } from "../shared/errors.js";
import type { CallOutcome, Status } from "../shared/events.js";
import { limitsOf } from "../shared/limits.js";
import { type Core, currentCore } from "../wasm/instance.js";
import { describeProblem } from "../wasm/problems.js";
import { Calls } from "./calls.js";
import type { ParserOptions } from "./options.js";
import { optionBits } from "./settings.js";

/** A UTF-16 unit takes at most three bytes. */
const UNITS_PER_PIECE = Size.Input / 3;
const STATUSES: readonly Status[] = ["complete", "truncated", "malformed"];

export type PieceKind = Kind.Text | Kind.Reasoning | Kind.Delta;

/** The kind of a result above `Kind.Alone`. */
export const kindOf = (result: Kind): PieceKind => (result & Kind.Rewritten ? Kind.Delta : result - Kind.Alone);

let encoder: TextEncoder | undefined;

const isHighSurrogate = (unit: number): boolean => (unit & 0xfc00) === 0xd800;
const isLowSurrogate = (unit: number): boolean => (unit & 0xfc00) === 0xdc00;

export abstract class Stream {
  /** The stream's address in the core while it can take input; 0 while it is being read, and once it is freed. */
  protected ready: number;
  readonly core: Core;
  /** The open call's number. It is here too so that a token touches one object less. */
  index = 0;
  protected readonly calls: Calls;
  /** 0 once it is freed. */
  address: number;
  private raw = "";
  /** The caller's code may be running, so an error is not the core's. */
  private callsOut = false;

  constructor(grammar: Grammar, options: ParserOptions<unknown>, keepsArguments: boolean) {
    const limits = limitsOf(options.limits);
    this.calls = new Calls(grammar, limits, options);
    const bits = optionBits(options, grammar) | (keepsArguments ? Option.KeepArguments : 0);
    const program = grammar.program(flag("toolCalls", options.toolCalls, true));
    const core = currentCore();
    this.core = core;
    try {
      const { held, nesting, nameLength, keyLength } = limits;
      this.address = core.exports.createStream(core.load(program), bits, held, nesting, nameLength, keyLength);
    } catch (error) {
      throw core.explain(error);
    }
    this.ready = core.created(this.address);
  }

  protected abstract onPiece(kind: PieceKind, text: string): void;
  /** As `onPiece`, but if this is a delta, the core has kept it. */
  protected abstract onShortPiece(kind: PieceKind, text: string): void;
  /** Deltas that the core kept. */
  protected onKept(_text: string): void {}
  protected abstract onStart(): void;
  protected abstract onEnd(end: CallOutcome): void;

  /** The input that has been pushed, and has not yet come out or proved to be markup. */
  get held(): string {
    const { address, core } = this;
    if (!address) return "";
    const start = core.exports.heldText(address) >>> 1;
    core.refresh();
    return core.text(start, core.exports.heldLength(address));
  }

  /** Abandons the stream. It is harmless to call this again, or after `finish`. */
  dispose(): void {
    if (this.address) this.core.exports.freeStream(this.address);
    this.address = this.ready = 0;
  }

  /** Reads any chunk. */
  feed(chunk: unknown): void {
    checkChunk(chunk);
    this.enter();
    try {
      if (typeof chunk === "string") this.feedString(chunk);
      else this.feedBytes(chunk);
    } catch (error) {
      throw this.abandon(error);
    }
    this.ready = this.address;
  }

  /** Reads the records that the core has written for `chunk`: the latest, or those between two offsets. */
  feedRecords(chunk: string, from?: number, to?: number): void {
    this.ready = 0;
    try {
      this.drain(chunk, 0, from, to);
    } catch (error) {
      throw this.abandon(error);
    }
    this.ready = this.address;
  }

  end(reason: unknown): void {
    const ending = choice("The finish reason", reason, ["length", "stop"]) === "stop" ? Ending.Stop : Ending.Cut;
    this.enter();
    try {
      this.core.exports.finish(this.address, ending);
      this.drain("", 0);
    } catch (error) {
      throw this.abandon(error);
    }
    this.dispose();
  }

  /** The text for a result above `Kind.Alone`. `at` is its record's offset. */
  shortText(result: Kind, chunk: string, at?: number): string {
    const { core } = this;
    const { mailbox, words } = core;
    if (result & Kind.Rewritten) return core.text((mailbox + Mailbox.Rewritten) * 2, result >> Record.DetailShift);
    const offset = at ?? (words[mailbox + Mailbox.From] as number);
    return this.textOf(((words[mailbox + Mailbox.Buffer] as number) + offset) >>> 2, chunk, 0);
  }

  private textOf(record: number, chunk: string, offset: number): string {
    const { core } = this;
    const start = core.words[record + Record.Start] as number;
    const length = core.words[record + Record.Length] as number;
    if (start === Record.Inline) return core.text((record + Record.Words) * 2, length);
    return chunk.slice(offset + start, offset + start + length);
  }

  /** Frees a stream that an error has left half read, and returns what to throw. */
  protected abandon(error: unknown): unknown {
    this.dispose();
    return this.callsOut ? error : this.core.explain(error);
  }

  private enter(): void {
    if (this.ready) this.ready = 0;
    else if (this.address)
      throw new ToolsiftError("reentered", "A parser cannot be used from inside its own callback.");
    else throw new ToolsiftError("finished", "This parser has finished, or was disposed. Create one for each output.");
  }

  private feedString(chunk: string): void {
    for (let from = 0, to = 0; from < chunk.length && this.address; from = to) {
      to = Math.min(from + UNITS_PER_PIECE, chunk.length);
      // The encoder would replace half a surrogate pair at either edge, so that goes in a short piece.
      if (to - from > Size.Short) {
        if (isLowSurrogate(chunk.charCodeAt(from))) to = from + 1;
        else if (isHighSurrogate(chunk.charCodeAt(to - 1))) to--;
      }
      this.feedPiece(chunk.slice(from, to), chunk, from);
    }
  }

  /** Spans are cut from the whole chunk, where `piece` starts at `offset`. */
  private feedPiece(piece: string, chunk: string, offset: number): void {
    const { core } = this;
    let result: Kind;
    if (core.writeUnits(piece)) result = core.exports.pushUnits(this.address, piece.length);
    else {
      encoder ??= new TextEncoder();
      result = core.exports.pushBytes(this.address, encoder.encodeInto(piece, core.inputBytes).written, 1);
    }
    core.refresh();
    if (result === Kind.Records) this.drain(chunk, offset);
    else if (result !== Kind.None) {
      this.callsOut = true;
      if (result > Kind.Alone) this.onShortPiece(kindOf(result), this.shortText(result, piece));
      else this.onShortPiece(result as PieceKind, piece);
      this.callsOut = false;
    }
  }

  private feedBytes(chunk: Uint8Array): void {
    for (let from = 0; from < chunk.length && this.address; from += Size.Input) {
      const piece = chunk.length > Size.Input ? chunk.subarray(from, from + Size.Input) : chunk;
      this.core.inputBytes.set(piece);
      this.core.exports.pushBytes(this.address, piece.length, 0);
      this.drain("", 0);
    }
  }

  /** Spans count from `offset` in `chunk`. */
  private drain(chunk: string, offset: number, from?: number, to?: number): void {
    const { core } = this;
    core.refresh();
    const floor = core.words[core.mailbox + Mailbox.From] as number;
    let start = from ?? floor;
    let end = to ?? (core.words[core.mailbox + Mailbox.To] as number);
    while (true) {
      let answer: number;
      // A callback may use another parser, whose records must not overwrite these.
      if (end > floor) core.words[core.mailbox + Mailbox.From] = end;
      try {
        this.callsOut = true;
        answer = this.readRecords(chunk, offset, start, end);
        this.callsOut = false;
      } finally {
        core.words[core.mailbox + Mailbox.From] = floor;
      }
      if (answer < 0) return;
      core.exports.answer(this.address, answer);
      core.refresh();
      start = floor;
      end = core.words[core.mailbox + Mailbox.To] as number;
    }
  }

  /** Returns the answer to the core's ask, or -1 if there is none. */
  private readRecords(chunk: string, offset: number, from: number, to: number): number {
    const { core, calls } = this;
    const keptLength = core.words[core.mailbox + Mailbox.KeptLength] as number;
    if (keptLength > 0) {
      core.words[core.mailbox + Mailbox.KeptLength] = 0;
      this.onKept(core.text((core.words[core.mailbox + Mailbox.Kept] as number) >>> 1, keptLength));
    }
    let answer = -1;
    for (let at = from; at < to && this.address; ) {
      // Another parser may also have moved the buffer.
      const { words } = core;
      const record = ((words[core.mailbox + Mailbox.Buffer] as number) + at) >>> 2;
      const head = words[record + Record.Head] as number;
      const text = this.textOf(record, chunk, offset);
      at += Record.Words * 4 + (words[record + Record.Start] === Record.Inline ? (text.length * 2 + 3) & ~3 : 0);

      const kind: Kind = head & ((1 << Record.DetailShift) - 1);
      const detail = head >> Record.DetailShift;
      if (kind <= Kind.Delta) this.onPiece(kind as PieceKind, text);
      else if (kind === Kind.Raw) this.raw += text;
      else if (kind === Kind.Id) calls.modelId = wellFormed(text);
      else if (kind === Kind.StatedType) calls.statedType = text;
      else if (kind === Kind.Start) this.startCall();
      else if (kind === Kind.End) this.endCall(detail);
      else if (kind === Kind.AskName) answer = calls.judgeName(wellFormed(text), detail === 1);
      else if (kind === Kind.AskTypes) answer = calls.typesOf(text, detail);
      else answer = Number(calls.awaits(text, detail));
    }
    return this.address ? answer : -1;
  }

  private startCall(): void {
    this.calls.start();
    this.index = this.calls.index;
    if (this.address) this.onStart();
  }

  private endCall(outcome: number): void {
    const end: CallOutcome = {
      status: STATUSES[outcome & Outcome.StatusMask] as Status,
      repaired: (outcome & Outcome.Repaired) !== 0,
    };
    if (outcome >> Outcome.ProblemShift) end.problem = describeProblem(outcome >> Outcome.ProblemShift);
    if (this.raw || end.problem) end.raw = this.raw;
    this.raw = "";
    this.onEnd(end);
  }
}

/** An escape in a name or id may have written half a surrogate pair. */
const wellFormed = (text: string): string => text.replace(/\p{Cs}/gu, "\ufffd");
