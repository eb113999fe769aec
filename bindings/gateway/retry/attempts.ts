/** The requests that one reply makes of its upstream: how many there may be, and what each carries. */
import type { MadeGrammar } from "../../prompt/grammar/late.js";
import type { Continuation, Sofar } from "../../reply/splitter/steering.js";
import { UpstreamError } from "../../reply/upstream/records.js";
import type { Exchange } from "../exchange.js";
import type { Retry } from "../hook-types.js";
import type { Model } from "../model.js";
import { type Asked, requestFor } from "../model-requests.js";
import type { UpstreamRequest } from "../upstream.js";
import { KeptPrompt } from "./kept-prompt.js";
import type { Reading } from "./rewind.js";

/** One request for the rest of a reply. */
export interface Attempt {
  /** The reply so far, which follows the prompt. */
  head: string;
  grammar?: MadeGrammar | undefined;
  /** In the place of a grammar, for a server that takes only this. */
  jsonSchema?: object | undefined;
  /** The rest is a JSON answer, even if it looks like a call. */
  isAnswer?: boolean | undefined;
}

const MOST_RETRIES = 2;
/** At temperature 0, the last try would repeat the one before it. */
const LAST_TRY_TEMPERATURE = 0.5;
/** Servers refuse a grammar with one of these. A 502 is also an error in a stream's first frame. */
const REFUSAL_STATUSES = [400, 422, 500, 501, 502];
/** These would come again with no grammar. */
const OTHER_FAULTS: unknown[] = ["context_length_exceeded", "setup_error"];

export class Attempts {
  readonly model: Model;
  readonly reading: Reading;
  #current: Attempt;
  #retries = 0;
  #spentTokens = 0;
  #isGrammarRefused = false;
  #kept: KeptPrompt | undefined;
  #maxTokens = Number.POSITIVE_INFINITY;
  readonly #exchange: Exchange;

  constructor(first: Attempt, reading: Reading, model: Model, exchange: Exchange) {
    this.#current = first;
    this.reading = reading;
    this.model = model;
    this.#exchange = exchange;
  }

  /** Makes further requests possible. */
  keep(original: Asked): void {
    this.#maxTokens = original.maxTokens ?? Number.POSITIVE_INFINITY;
    this.#kept = new KeptPrompt(original, this.#exchange);
    this.#exchange.report.onEnded = () => {
      this.#kept?.release();
      this.#kept = undefined;
    };
  }

  get current(): Attempt {
    return this.#current;
  }

  /** What the server can be made to keep to. */
  get takes(): "grammars" | "json" | "nothing" {
    if (this.#isGrammarRefused) return "nothing";
    return this.model.server.grammars === "json" ? "json" : "grammars";
  }

  get isConstrained(): boolean {
    return !this.#isGrammarRefused && (this.#current.grammar?.grammar ?? this.#current.jsonSchema) !== undefined;
  }

  /** The parser's options for the current attempt. */
  get parsing(): Reading {
    const { head, isAnswer } = this.#current;
    return { ...this.reading, prefill: head || undefined, ...(isAnswer && { toolCalls: false }) };
  }

  /** The whole reply so far, as the model wrote it. */
  reply(sofar: Sofar): string {
    return this.#current.head + sofar.output();
  }

  /** `needed` is how many tokens the limit must still leave. */
  canRetry({ tokens, reason }: Sofar, needed = 1): boolean {
    return (
      this.#retries < MOST_RETRIES && reason !== "length" && this.#spentTokens + tokens + needed <= this.#maxTokens
    );
  }

  retry(cause: Retry["cause"], attempt: Attempt, sofar: Sofar): Continuation {
    this.#retries++;
    this.#current = attempt;
    this.#exchange.report.retry(cause, this.parsing, sofar);
    return this.#continuation();
  }

  /** The same attempt without its grammar, if that may be what the server refused. */
  withoutGrammar(error: unknown): Continuation | undefined {
    // A failed connection has a cause.
    const isRefusal =
      error instanceof UpstreamError &&
      REFUSAL_STATUSES.includes(error.status) &&
      error.cause === undefined &&
      !OTHER_FAULTS.includes(error.upstreamCode);
    if (!isRefusal || !this.isConstrained) return undefined;
    this.#isGrammarRefused = true;
    const message = "The upstream refused a request with a grammar, so it is asked without one.";
    this.#exchange.report.warn({ code: "grammar-refused", message });
    return this.#continuation();
  }

  /** `original` has the prompt without any of the reply. */
  request(original: Asked): Promise<UpstreamRequest> {
    const { head, grammar, jsonSchema } = this.#current;
    const { prompt, maxTokens } = original;
    let { sampling } = original;
    if (this.#retries === MOST_RETRIES) {
      const { seed, temperature } = sampling;
      sampling = { ...sampling, seed: seed === undefined || seed < 0 ? seed : (seed % 2 ** 30) + 1 };
      if (temperature === 0) sampling.temperature = LAST_TRY_TEMPERATURE;
    }
    if (this.isConstrained) for (const warning of grammar?.warnings ?? []) this.#exchange.report.warn(warning);
    const asked: Asked = {
      ...original,
      prompt: prompt + head,
      maxTokens: maxTokens && Math.max(maxTokens - this.#spentTokens, 1),
      sampling,
      ...(this.isConstrained && { grammar: grammar?.grammar, jsonSchema }),
    };
    return requestFor(asked, this.model, this.#exchange);
  }

  #continuation(): Continuation {
    const { upstream, request } = this.#exchange;
    return {
      parsing: this.parsing,
      source: async (spentTokens) => {
        this.#spentTokens = spentTokens;
        // The retry was decided on a count of frames, and the usage has come since.
        if (spentTokens >= this.#maxTokens) return [{ type: "finish", reason: "length" }];
        if (!this.#kept) throw new Error("The reply has ended.");
        return upstream.start(await this.request(await this.#kept.read()), request.signal);
      },
    };
  }
}
