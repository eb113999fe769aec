/** Carries one reply's records through the parser into an encoder. It always ends in the protocol's terms. */
import type { Kind } from "../../assembly/abi/results.js";
import { EventStream } from "../parser/parser.js";
import { createEncoder, type Ending, type Outlet, type ReplyEncoder } from "../protocols/encoder.js";
import { wireFor } from "../protocols/wires.js";
import { flag } from "../shared/checks.js";
import { ToolsiftError } from "../shared/errors.js";
import type { Event } from "../shared/events.js";
import { Cutoff } from "./cutoff.js";
import { HookRunner, type ReplyEnd } from "./hooks.js";
import { parserOptionsOf, type RespondOptions } from "./options.js";
import { isCloser } from "./streams/closers.js";
import { Sifter } from "./streams/sifter.js";
import { UpstreamError, type UpstreamRecord } from "./upstream/records.js";

/** How the core can take an upstream's text or reasoning in the translation's place. */
export interface Bypass {
  /** The parser that reads it, if it needs one. */
  readonly stream: EventStream | undefined;
  /** Where the parser's output may go, for as long as it continues the open block. */
  readonly outlet: Outlet | undefined;
}

export class Translation {
  /** Nothing more will be written. */
  ended = false;
  /** The upstream gave its final record, so it has stopped generating. */
  upstreamFinished = false;
  /** The HTTP status that the reply has earned. */
  status = 200;
  readonly hooks: HookRunner;
  readonly #encoder: ReplyEncoder;
  readonly #cutoff: Cutoff;
  readonly #sifter: Sifter;
  #output: string;
  /** A call in the upstream's text is open, and the upstream's own reasoning that has come in the middle of it. */
  #inCall = false;
  #overtaking: Event[] = [];

  constructor(options: RespondOptions) {
    this.hooks = new HookRunner(options);
    this.#encoder = createEncoder(wireFor(options.protocol, options), options, (call) => this.hooks.noteCall(call));
    this.#cutoff = new Cutoff(options.stop, flag("parallelCalls", options.parallelCalls, true));
    this.#sifter = new Sifter(parserOptionsOf(options));
    this.#output = this.#encoder.push([]);
  }

  /** The text that has been written since it was last taken. */
  take(): string {
    const output = this.#output;
    this.#output = "";
    return output;
  }

  write(records: readonly UpstreamRecord[]): void {
    try {
      this.#translate(records);
    } catch (error) {
      this.fail(error, [], 500);
    }
  }

  keepAlive(): void {
    if (!this.ended) this.#output += this.#encoder.keepAlive();
  }

  /** Sends `records` and whatever is held, then the protocol's error. `status` is for an error that names none. */
  fail(error: unknown, records: readonly UpstreamRecord[], status: number): void {
    try {
      this.#translate(records);
      this.#encode(this.#sifter.finish("length"));
    } catch {
      // The parser is what failed, and has nothing more to give.
    }
    if (this.ended) return;
    this.status = error instanceof UpstreamError ? error.status : error instanceof ToolsiftError ? 500 : status;
    const code = error instanceof UpstreamError ? error.upstreamCode : undefined;
    const failure = { message: this.hooks.messageFor(error), status: this.status, code };
    this.#output += this.#encoder.push(this.#cutoff.release()) + this.#encoder.fail(failure);
    this.#close({ outcome: "error", error });
  }

  /** The client has left. */
  abort(): void {
    if (!this.ended) this.#close({ outcome: "aborted" });
  }

  bypass(type: "text" | "reasoning"): Bypass | undefined {
    const route = this.#sifter.route(type);
    if (!route || this.ended || (type === "reasoning" && this.#inCall)) return undefined;
    const stream = route.parser;
    if (stream && !(stream instanceof EventStream)) return undefined;
    const outlet = this.#encoder.outlet();
    // Nothing in the upstream's reasoning is sent as text, and with no parser it is all reasoning.
    const fits = outlet && (type === "text" || outlet.kind === "reasoning" || (stream && outlet.kind === "call"));
    return { stream, outlet: fits && this.#cutoff.passes(outlet.kind) ? outlet : undefined };
  }

  /** The number of the client's next frame. */
  get counter(): number {
    return this.#encoder.counter.next;
  }

  /** Takes the text that a bypass sent, and the number of the frame after its last. */
  absorb(text: string, counter: number): void {
    this.#encoder.absorb(text);
    this.#encoder.counter.next = counter;
  }

  /** Takes over from a bypass whose parser gave `result` for `piece`, and has not been given `rest`. */
  settle(type: "text" | "reasoning", result: Kind, piece: string, rest: string): void {
    const parser = this.#sifter.route(type)?.parser;
    if (parser instanceof EventStream) {
      const events = parser.settle(result, piece);
      const sifted = this.#sifter.sift(type, rest === "" ? events : events.concat(parser.push(rest)));
      if (type === "text") this.#encode(sifted);
      else this.#send(sifted);
    } else this.#send([{ type, text: piece + rest }]);
  }

  #translate(records: readonly UpstreamRecord[]): void {
    // Tokens that arrived together leave together, so a reader that lags gets fewer frames.
    let text = "";
    for (const record of records) {
      if (record.type === "text") {
        text += record.text;
        continue;
      }
      this.#parse(text);
      text = "";
      if (this.ended) return;
      if (record.type === "finish") this.#finish(record);
      else if (record.type === "reasoning") {
        if (this.#inCall) this.#overtaking.push(record);
        else this.#send(this.#sifter.pushReasoning(record.text));
      } else {
        if (record.type === "tool-call-start") this.#encode(this.#sifter.sawCall());
        this.#encode([record]);
      }
    }
    this.#parse(text);
  }

  #parse(text: string): void {
    if (text === "" || this.ended) return;
    this.hooks.noteOutput(text);
    this.#encode(this.#sifter.push(text));
  }

  #encode(events: readonly Event[]): void {
    const last = events[events.length - 1];
    if (!last) return;
    const afterCall = this.#overtaking.length > 0 ? events.findIndex(({ type }) => type === "tool-call-end") + 1 : 0;
    this.#send(
      afterCall ? [...events.slice(0, afterCall), ...this.#overtaking.splice(0), ...events.slice(afterCall)] : events,
    );
    this.#inCall = last.type === "tool-call-start" || last.type === "tool-call-delta";
  }

  #send(given: readonly Event[]): void {
    const events = this.hooks.checked(given);
    if (this.ended) return;
    this.#output += this.#encoder.push(this.#cutoff.push(events));
    // Once the upstream has finished, its usage is at hand, and `#finish` ends the reply with that.
    if (this.#cutoff.reached && !this.upstreamFinished) this.#conclude({});
  }

  #finish({ reason, usage, stopSequence, filtered }: Ending): void {
    this.upstreamFinished = true;
    const closed = stopSequence !== undefined && isCloser(this.#sifter.format, stopSequence);
    // Any other stop string may have cut a call, so the parser must not be told of a clean stop.
    const ending: Ending = closed
      ? { reason: "stop" }
      : { reason: stopSequence === undefined ? reason : undefined, stopSequence, filtered };
    this.#encode(this.#sifter.finish(ending.reason));
    this.#conclude({ ...ending, usage });
  }

  #conclude(given: Ending): void {
    if (this.ended) return;
    const { reached, match } = this.#cutoff;
    const ending: Ending = reached ? { reason: "stop", usage: given.usage, stopSequence: match } : given;
    this.#output += this.#encoder.push(this.#cutoff.release()) + this.#encoder.finish(ending);
    const { reason, usage, stopSequence } = ending;
    this.#close({ outcome: this.#encoder.outcome ?? "stop", reason, usage, stopSequence });
  }

  #close(end: ReplyEnd): void {
    this.ended = true;
    this.#sifter.dispose();
    this.hooks.noteEnd(end);
  }
}
