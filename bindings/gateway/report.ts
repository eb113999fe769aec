/** Follows one request, and tells the metrics, the hooks and the client what became of it. */

import type { ParserOptions } from "../parser/options.js";
import { connectionError } from "../reply/failure.js";
import type { ReplyEnd } from "../reply/hooks.js";
import type { Sofar } from "../reply/splitter/steering.js";
import { Refusal, ToolsiftError } from "../shared/errors.js";
import type { FinishReason, ToolCall } from "../shared/events.js";
import type { Warning } from "../shared/warnings.js";
import type { BrokenCallCase, ReplyReport, Retry } from "./hook-types.js";
import type { Metrics } from "./metrics.js";
import type { Settings } from "./options.js";

/** A client chooses the names, so a header holds only so many, and only their plain characters. */
const headerList = (names: ReadonlySet<string>) =>
  [...names]
    .slice(0, 32)
    .map((name) => name.slice(0, 64).replace(/[^\w.-]/g, "_"))
    .join(", ");

/** Once a reply is under way, an error that is not the library's own is a socket's. */
const blamed = (error: unknown) =>
  error instanceof ToolsiftError || error instanceof Refusal ? error : connectionError(error);

const asData = ({ generateId, onWarning, ...data }: ParserOptions): BrokenCallCase["options"] => data;

export class Report {
  readonly ignored = new Set<string>();
  /** The request requires a call. */
  needsCall = false;
  /** Lets go of what the reply kept. */
  onEnded: (() => void) | undefined;
  readonly #warnings = new Set<string>();
  readonly #calls: ReplyReport["calls"] = [];
  readonly #retries: Retry[] = [];
  /** The retry whose outcome is not yet known. */
  #openRetry: Retry | undefined;
  readonly #startedAt = Date.now();
  readonly #route: string;
  /** Held whole, because Node lets a request's signal fall silent once the request has been collected. */
  readonly #request: Pick<Request, "signal">;
  readonly #settings: Settings;
  readonly #metrics: Metrics;
  #open: { model: string | undefined; options: BrokenCallCase["options"] } | undefined;
  #output = "";
  #hasSavedCase = false;
  /** After a retry, a saved case has the output of the latest response alone. */
  #latest: Sofar | undefined;

  constructor(route: string, request: Pick<Request, "signal">, settings: Settings, metrics: Metrics) {
    this.#route = route;
    this.#request = request;
    this.#settings = settings;
    this.#metrics = metrics;
  }

  readonly warn = (warning: Warning<string>): void => {
    this.#warnings.add(warning.code);
    this.#settings.onWarning?.(warning);
  };

  /** A client that leaves is no fault. */
  readonly fail = (error: unknown): void => {
    if (!this.#request.signal.aborted) this.#settings.onError?.(error);
  };

  /** What the client should know before it reads the reply. */
  headers(): Record<string, string> {
    return {
      ...(this.ignored.size > 0 && { "x-toolsift-ignored": headerList(this.ignored) }),
      ...(this.#warnings.size > 0 && { "x-toolsift-warnings": headerList(this.#warnings) }),
    };
  }

  /** A reply is about to be generated, and parsed with these options. */
  start(model: string | undefined, options: ParserOptions): void {
    this.#open = { model, options: asData(options) };
    this.#metrics.add("open_replies");
  }

  /** Saves the reply's first broken call. One that is about to be written again would otherwise leave no trace. */
  saveCase(input: string, finish: FinishReason | undefined, options = this.#open?.options): void {
    if (options && !this.#hasSavedCase) this.#settings.onBrokenCall?.({ version: 2, input, options, finish });
    this.#hasSavedCase = true;
  }

  /** The upstream is asked again, and its output will be parsed with these options. */
  retry(cause: Retry["cause"], options: ParserOptions, sofar: Sofar): void {
    this.retried("failed");
    this.#openRetry = { cause, outcome: "cut" };
    this.#retries.push(this.#openRetry);
    this.#latest = sofar;
    if (this.#open) this.#open.options = asData(options);
  }

  /** Gives the latest retry its outcome, unless it has one. */
  retried(outcome: Retry["outcome"]): void {
    if (this.#openRetry) this.#openRetry.outcome = outcome;
    this.#openRetry = undefined;
  }

  /** The options through which `respond` and `relay` tell this report what happens. */
  hooks() {
    const keep = (text: string) => {
      this.#output += text;
    };
    return {
      onWarning: this.warn,
      // Hearing the model's raw text costs the fast path, so it is heard only for broken calls that are wanted.
      onOutput: this.#settings.onBrokenCall && keep,
      onCall: this.#callEnded,
      onEnd: this.end,
      onError: (error: unknown) => this.fail(blamed(error)),
    };
  }

  readonly #callEnded = ({ name, status, repaired, repairs, problemCode }: ToolCall): void => {
    this.#calls.push({ name, status, repairs, problemCode });
    this.#metrics.add("tool_calls_total", { status, repaired });
    for (const repair of repairs ?? []) this.#metrics.add("repairs_total", { repair });
    if (problemCode) this.#metrics.add("problems_total", { problem: problemCode });
  };

  /** Only the first end of a reply that started counts. */
  readonly end = ({ outcome: ending, usage, reason: finish }: ReplyEnd): void => {
    if (!this.#open) return;
    const { model, options } = this.#open;
    this.#open = undefined;
    this.onEnded?.();
    const route = this.#route;
    const outcome = ending === "error" && this.#request.signal.aborted ? "aborted" : ending;
    const milliseconds = Date.now() - this.#startedAt;
    this.#metrics.add("open_replies", {}, -1);
    this.#metrics.add("replies_total", { route, outcome });
    this.#metrics.add("reply_seconds_total", { route }, milliseconds / 1000);
    const counts = { input: usage?.inputTokens, cached: usage?.cachedTokens, output: usage?.outputTokens };
    for (const [kind, count] of Object.entries(counts)) if (count) this.#metrics.add("tokens_total", { kind }, count);

    // A chat upstream may skip a field that it does not know, and say nothing.
    if (this.needsCall && outcome === "stop")
      this.warn({ code: "call-not-made", message: "tool_choice required a call, but the upstream made none." });
    const [calls, retries] = [this.#calls, this.#retries];
    for (const retry of retries) this.#metrics.add("retries_total", { ...retry });
    const [ignored, warnings] = [[...this.ignored], [...this.#warnings]];
    this.#settings.onReply?.({ route, model, outcome, milliseconds, usage, calls, retries, ignored, warnings });
    if (outcome !== "aborted" && calls.some((call) => call.status !== "complete"))
      this.saveCase(this.#latest?.output() ?? this.#output, finish, options);
  };
}
