/**
 * Splits an upstream's records into text, reasoning and calls that are fit to send. Every reply path uses one of these,
 * and differs only in how it writes the events: so the rules on order, checks and endings have this one home.
 */

import type { Parser } from "../../parser/interface.js";
import type { ParserOptions } from "../../parser/options.js";
import { Unescaper } from "../../parser/unescape.js";
import type { Block } from "../../protocols/blocks.js";
import type { Ending, Usage } from "../../protocols/encoder.js";
import { invalidOption } from "../../shared/checks.js";
import type { Event, FinishReason } from "../../shared/events.js";
import type { FinishRecord, UpstreamRecord } from "../upstream/records.js";
import type { UpstreamSource } from "../upstream/sources.js";
import { isCloser } from "./closers.js";
import { Gate, type GateOptions } from "./gate.js";
import { Parsers } from "./parsers.js";
import type { Sofar } from "./steering.js";

export interface SplitterOptions extends GateOptions {
  upstreamStop?: readonly string[] | undefined;
  unescape?: boolean | undefined;
}

/** What a lane may do in the splitter's place, with more of the upstream's text or reasoning. */
export interface SplitterLoan {
  /** The parser that reads it, if it needs one. */
  readonly parser: Parser | undefined;
  /** The kind of event that may be thrown away. */
  readonly swallows: "call" | "reasoning" | undefined;
  /** The raw text must be given back. */
  readonly needsOutput: boolean;
}

/** The upstream response that is being read. */
class Progress implements Sofar {
  text = "";
  frames = 0;
  /** Set by its final record. */
  finish: FinishRecord | undefined;
  reason: FinishReason | undefined;

  output(): string {
    return this.text;
  }

  get tokens(): number {
    return this.finish?.usage?.outputTokens ?? this.frames;
  }

  reset(): void {
    this.text = "";
    this.frames = 0;
    this.finish = this.reason = undefined;
  }
}

export class Splitter {
  /** Set once the reply is over. Nothing more is read. */
  ending: Ending | undefined;
  /** A call in the upstream's text is open. */
  inCall = false;
  readonly #parsers: Parsers;
  readonly #gate: Gate;
  /** For the upstream's own calls. The parsers have theirs. */
  readonly #unescaper: Unescaper | undefined;
  readonly #steering: SplitterOptions["steering"];
  readonly #upstreamStop: readonly string[] | undefined;
  readonly #onOutput: ((text: string) => void) | undefined;
  readonly #onWarning: ParserOptions["onWarning"];
  readonly #progress = new Progress();
  /** What earlier responses of this reply used. */
  #spent: { outputTokens: number; first: Usage | undefined } | undefined;
  /** The upstream's own reasoning and calls that came in the middle of a call in its text. They follow that call. */
  #waiting: Event[] = [];

  /** Calls that ended the upstream's own reasoning. They are drafts if more reasoning or another call follows. */
  #lastThought: { events: readonly Event[]; written: string } | undefined;

  constructor(parsing: ParserOptions, options: SplitterOptions, onOutput?: (text: string) => void) {
    const { upstreamStop = undefined } = options;
    if (upstreamStop && !(Array.isArray(upstreamStop) && upstreamStop.every((stop) => typeof stop === "string")))
      throw invalidOption("upstreamStop", "a list of strings", upstreamStop);
    this.#gate = new Gate(options, this.#progress);
    this.#steering = options.steering;
    this.#upstreamStop = upstreamStop;
    this.#onOutput = onOutput;
    this.#unescaper = options.unescape ? new Unescaper() : undefined;
    this.#onWarning = parsing.onWarning;
    this.#parsers = new Parsers(parsing, options.unescape === true);
  }

  get holdsCalls(): boolean {
    return this.#gate.holdsCalls;
  }

  /** The upstream gave its final record, so it has stopped generating. */
  get upstreamFinished(): boolean {
    return this.#progress.finish !== undefined;
  }

  /** The reply goes on from another response, which `resume` gives. Until then, records count only for their usage. */
  get continues(): boolean {
    return this.#gate.continuation !== undefined;
  }

  /** The events that may be sent, since this was last called. */
  take(): Event[] {
    return this.#gate.take();
  }

  write(records: readonly UpstreamRecord[]): void {
    // Tokens that arrived together leave together, so a reader that lags gets fewer frames.
    let text = "";
    for (const record of records) {
      if (record.type === "text" || record.type === "reasoning") this.#progress.frames++;
      if (record.type === "text") {
        text += record.text;
        continue;
      }
      this.#readText(text);
      text = "";
      if (record.type === "finish") this.#finish(record);
      else if (this.#isClosed) continue;
      else if (record.type === "reasoning" || !this.#unescaper) this.#readParsed(record);
      else for (const event of this.#unescaper.push(record)) this.#readParsed(event as typeof record);
    }
    this.#readText(text);
    if (this.#gate.cutoff.reached) this.#end({});
  }

  /** The upstream broke off. Releases what is held; a call that is open was cut. */
  cut(): void {
    try {
      if (!this.#isClosed) this.#release("length");
    } finally {
      this.#gate.continuation = undefined;
      this.#end({});
    }
  }

  /** The upstream failed. Returns whether the reply goes on from another response. */
  survives(error: unknown): boolean {
    if (!this.continues && this.#progress.frames === 0) this.#gate.continuation = this.#steering?.refused(error);
    return this.continues;
  }

  resume(): Promise<UpstreamSource> {
    const { continuation } = this.#gate;
    if (!continuation) throw new Error("The reply has no continuation.");
    const progress = this.#progress;
    const outputTokens = (this.#spent?.outputTokens ?? 0) + progress.tokens;
    this.#spent = { outputTokens, first: this.#spent?.first ?? progress.finish?.usage };
    progress.reset();
    this.#gate.continuation = undefined;
    this.inCall = false;
    this.#waiting = [];
    this.#lastThought = undefined;
    this.#parsers.restart(continuation.parsing);
    return continuation.source(outputTokens);
  }

  /** The upstream has reasoning of its own, though none has been written here yet. */
  expectReasoning(): void {
    this.#parsers.sawReasoning();
  }

  /** Some of the upstream's own reasoning may be a call. */
  get holdsReasoning(): boolean {
    return this.#parsers.heldReasoning !== "";
  }

  /** The upstream's own reasoning has ended. `reason` is given if the whole output has too. */
  endReasoning(reason?: FinishReason): void {
    const written = this.#parsers.heldReasoning;
    const events = this.#parsers.endReasoning(reason);
    if (events.some(({ type }) => type === "tool-call-start")) this.#lastThought = { events, written };
    else this.#send(events);
  }

  /** The upstream is about to give a call of its own. Returns whether it will wait, as it may be a copy. */
  expectCall(name: string): boolean {
    if (this.inCall) return true;
    this.endReasoning();
    this.#settleThought("draft");
    this.#sendFromText(this.#parsers.endText());
    return this.#gate.mayRepeat("upstream", name);
  }

  lend(type: "text" | "reasoning"): SplitterLoan | undefined {
    const route = this.#isClosed || (type === "reasoning" && this.inCall) ? undefined : this.#parsers.lend(type);
    if (!route) return undefined;
    const needsOutput = type === "text" && this.#steering !== undefined;
    return { parser: route.parser, swallows: this.#gate.swallows, needsOutput };
  }

  /** Whether a lane may send more of an open block of this kind. */
  passes(kind: Block["kind"]): boolean {
    return this.#gate.passes(kind);
  }

  /** Takes what a lane read: its frames, their raw text if that was needed, and the parser's events that it left. */
  takeBack(type: "text" | "reasoning", frames: number, output: string, events: Event[]): void {
    this.#progress.frames += frames;
    this.#progress.text += output;
    if (type === "text") this.#sendFromText(this.#parsers.adopt(type, events));
    else this.#send(this.#parsers.adopt(type, events));
    if (this.#gate.cutoff.reached) this.#end({});
  }

  dispose(): void {
    this.#parsers.dispose();
  }

  get #isClosed(): boolean {
    return this.ending !== undefined || this.#gate.isClosed;
  }

  #readText(text: string): void {
    if (text === "" || this.#isClosed) return;
    this.#onOutput?.(text);
    if (this.#steering) this.#progress.text += text;
    this.endReasoning();
    this.#sendFromText(this.#parsers.pushText(text));
  }

  #readParsed(record: Exclude<Event, { type: "text" }>): void {
    if (record.type === "reasoning" && record.text === "") return;
    if (record.type === "tool-call-start") {
      this.expectCall(record.name);
      this.#parsers.sawCall();
    }
    this.#settleThought("draft");
    if (this.inCall) this.#waiting.push(record);
    else if (record.type === "reasoning") this.#send(this.#parsers.pushReasoning(record.text));
    else this.#gate.push(record, "upstream");
  }

  #settleThought(as: "draft" | "call"): void {
    const thought = this.#lastThought;
    this.#lastThought = undefined;
    if (!thought) return;
    if (as === "draft")
      this.#onWarning?.({
        code: "draft-call",
        message: "A call at the end of the reasoning was a draft, and stays reasoning.",
      });
    this.#send(as === "call" ? thought.events : [{ type: "reasoning", text: thought.written }]);
  }

  #send(events: readonly Event[]): void {
    for (const event of events) this.#gate.push(event, "parser");
  }

  #sendFromText(events: readonly Event[]): void {
    for (const event of events) {
      if (event.type === "tool-call-start") {
        this.#settleThought("draft");
        this.inCall = true;
      }
      if (event.type !== "tool-call-end") {
        this.#gate.push(event, "parser");
        continue;
      }
      this.inCall = false;
      const waiting = this.#waiting.splice(0);
      // The upstream took the rest of this call's markup for its own parser, and gave the call whole.
      const isTaken =
        event.status !== "complete" && waiting.some((each) => each.type === event.type && each.name === event.name);
      if (!(isTaken && this.#gate.dropCall())) this.#gate.push(event, "parser");
      for (const each of waiting) this.#gate.push(each, "upstream");
    }
  }

  #release(reason: FinishReason | undefined): void {
    this.endReasoning(reason);
    this.#sendFromText(this.#parsers.endText(reason));
    this.#settleThought("call");
  }

  #finish(record: FinishRecord): void {
    // A reply that was cut off earlier ends alike, whether or not this record came in the same chunk.
    if (this.#gate.cutoff.reached) this.#end({});
    if (this.ending) return;
    const progress = this.#progress;
    progress.finish = record;
    const ending = this.endingOf(record);
    progress.reason = ending.reason;
    if (!this.#isClosed) this.#release(ending.reason);
    if (!this.#isClosed && this.#steering) this.#gate.follow(this.#steering.end(ending.reason, progress));
    if (!this.continues) this.#end(ending);
  }

  /** A stop string that is no closer may have cut a call, so the parser must then not be told of a clean stop. */
  endingOf({ reason, stopSequence, filtered, mayBeStopString }: FinishRecord): Ending {
    const closes = (stop: string) => isCloser(this.#parsers.format, stop);
    if (stopSequence !== undefined) return closes(stopSequence) ? { reason: "stop" } : { stopSequence, filtered };
    const mayHaveCut =
      mayBeStopString && !this.#upstreamStop?.every(closes) && (this.inCall || this.#parsers.holdsInput);
    return { reason: mayHaveCut ? undefined : reason, filtered };
  }

  #end(given: Ending): void {
    if (this.ending) return;
    const { reached, match } = this.#gate.cutoff;
    this.#gate.end();
    this.ending = reached ? { reason: "stop", stopSequence: match } : given;
    this.ending.usage = this.#usage();
    this.dispose();
  }

  /** Output adds up. Input does not, since agents read it as the size of their context. */
  #usage(): Usage | undefined {
    const last = this.#progress.finish?.usage;
    const spent = this.#spent;
    const first = spent?.first ?? last;
    return spent && first ? { ...first, outputTokens: spent.outputTokens + this.#progress.tokens } : last;
  }
}
