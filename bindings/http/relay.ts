/** Carries one reply from an upstream, through the parser, into an encoder. It always ends in the protocol's terms. */
import type { Encoder } from "../protocols/encoder.js";
import { ToolsiftError } from "../shared/errors.js";
import type { Event } from "../shared/events.js";
import type { Sifter } from "../streams/sifter.js";
import { UpstreamError, type UpstreamRecord } from "../upstream/records.js";
import type { Upstream } from "../upstream/sources.js";

export class Relay {
  ended = false;
  /** The HTTP status that the reply has earned. */
  status = 200;
  readonly #upstream: Upstream;
  readonly #sifter: Sifter;
  readonly #encoder: Encoder;
  readonly #onError: ((error: unknown) => void) | undefined;
  #output: string;
  #inCall = false;
  /** The upstream's own reasoning, when it arrives in the middle of a call. */
  #overtaking: Event[] = [];

  constructor(upstream: Upstream, sifter: Sifter, encoder: Encoder, onError?: (error: unknown) => void) {
    this.#upstream = upstream;
    this.#sifter = sifter;
    this.#encoder = encoder;
    this.#onError = onError;
    this.#output = encoder.push([]);
  }

  /** Reads until there is something to send, or the reply has ended. */
  async next(): Promise<string> {
    const { feed, stage } = this.#upstream;
    while (this.#output === "" && !this.ended) {
      const records: UpstreamRecord[] = [];
      try {
        const step = await feed.next();
        if (this.ended) break;
        if (step.done) stage.end(records);
        else stage.push(step.value, records);
      } catch (error) {
        if (!this.ended) this.#fail(error, records, 502);
        break;
      }
      try {
        this.#translate(records);
      } catch (error) {
        this.#fail(error, [], 500);
      }
    }
    const output = this.#output;
    this.#output = "";
    return output;
  }

  close(reason?: unknown): void {
    if (this.ended) return;
    this.ended = true;
    this.#sifter.dispose();
    this.#upstream.feed.cancel(reason);
  }

  #translate(records: readonly UpstreamRecord[]): void {
    // Tokens that arrived together leave together, so a reader that lags gets fewer frames.
    let text = "";
    for (const record of records) {
      if (record.type === "text") {
        text += record.text;
        continue;
      }
      this.#encode(this.#sifter.push(text));
      text = "";
      if (record.type === "finish") {
        this.#encode(this.#sifter.finish(record.reason));
        this.#output += this.#encoder.finish(record);
        this.close();
      } else if (record.type === "reasoning") {
        this.#sifter.sawReasoning();
        if (this.#inCall) this.#overtaking.push(record);
        else this.#encode([record]);
      } else {
        if (record.type === "tool-call-start") this.#encode(this.#sifter.sawCall());
        this.#encode([record]);
      }
    }
    this.#encode(this.#sifter.push(text));
  }

  #encode(events: readonly Event[]): void {
    const last = events[events.length - 1];
    if (!last) return;
    this.#output += this.#encoder.push(events);
    this.#inCall = last.type === "tool-call-start" || last.type === "tool-call-delta";
    if (!this.#inCall && this.#overtaking.length > 0) this.#encode(this.#overtaking.splice(0));
  }

  #fail(error: unknown, records: UpstreamRecord[], status: number): void {
    try {
      this.#upstream.stage.abort(records);
    } catch {
      // What could be released is in `records`; the first error is the cause.
    }
    try {
      this.#translate(records);
      this.#encode(this.#sifter.finish("length"));
    } catch {
      // The parser is what failed, and has nothing more to give.
    }
    this.status = error instanceof UpstreamError ? error.status : error instanceof ToolsiftError ? 500 : status;
    const cause = error instanceof Error ? error.message : String(error);
    const message = error instanceof ToolsiftError ? cause : `The reply broke off: ${cause}`;
    this.#output += this.#encoder.fail({ message, status: this.status });
    this.close(error);
    this.#onError?.(error);
  }
}
