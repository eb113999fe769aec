/**
 * The one server that the gateway talks to. Every address and header is made here from the settings, so nothing in a
 * client's request can choose where a request goes, and no header of a client's goes with it.
 */

import { UpstreamError } from "../reply/upstream/records.js";
import { isObject, type JsonObject } from "../shared/json.js";
import type { Settings } from "./options.js";

/** A POST that starts a reply. */
export interface UpstreamRequest {
  url: string;
  headers: Record<string, string>;
  body: string;
}

/** Milliseconds for the answer to a question, such as which models there are. */
const QUESTION_TIMEOUT = 10_000;

export class Upstream {
  readonly #settings: Settings;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  request(path: string, body: object): UpstreamRequest {
    const headers = { "content-type": "application/json", ...this.#credentials() };
    return { url: this.#url(path), headers, body: JSON.stringify(body) };
  }

  /**
   * Asks for a JSON object, with a POST if there is a body. A server that lacks the route gives `undefined`; one that
   * cannot answer now, or is not there, throws.
   */
  async ask(path: string, body?: object): Promise<JsonObject | undefined> {
    const { url, ...init } = body
      ? { method: "POST", ...this.request(path, body) }
      : { method: "GET", url: this.#url(path), headers: this.#credentials() };
    const watchdog = new Watchdog(Math.min(QUESTION_TIMEOUT, this.#settings.limits.upstreamTimeout));
    const response = await this.#fetch(url, init, watchdog);
    const answer: unknown = await watchdog.wait(response.json().catch(() => undefined));
    if (response.status >= 502 && response.status <= 504)
      throw new UpstreamError("The upstream is not ready. It may be loading its model.", response.status);
    return response.ok && isObject(answer) ? answer : undefined;
  }

  /** Sends `request` with `fetch`. The reply's body fails if the upstream falls silent or the client leaves. */
  async send({ url, ...init }: UpstreamRequest, client: AbortSignal): Promise<Response> {
    client.throwIfAborted();
    const watchdog = new Watchdog(this.#settings.limits.upstreamTimeout);
    client.addEventListener("abort", () => watchdog.abort(client.reason), { once: true });
    const response = await this.#fetch(url, { method: "POST", ...init }, watchdog);
    const reader = response.body?.getReader();
    if (!reader) return response;
    watchdog.onAbort = () => reader.cancel().catch(() => {});
    const body = new ReadableStream<Uint8Array>(
      {
        async pull(controller) {
          const step = await watchdog.wait(reader.read());
          if (step.done) controller.close();
          else controller.enqueue(step.value);
        },
        cancel: (reason) => reader.cancel(reason),
      },
      { highWaterMark: 0 },
    );
    return new Response(body, { status: response.status, headers: response.headers });
  }

  async #fetch(url: string, init: RequestInit, watchdog: Watchdog): Promise<Response> {
    const { fetch } = this.#settings;
    const start = async () => fetch(url, { ...init, redirect: "manual", signal: watchdog.signal });
    const response = await watchdog.wait(start());
    const error = accessError(response.status);
    if (!error) return response;
    response.body?.cancel().catch(() => {});
    throw error;
  }

  #credentials(): Record<string, string> {
    const { upstreamKey } = this.#settings;
    return upstreamKey === undefined ? {} : { authorization: `Bearer ${upstreamKey}` };
  }

  /** People give the base URL that an OpenAI client takes, too: `…/v1`, or a provider's own `…/api/paas/v4`. */
  #url(path: string): string {
    const { origin, pathname, search } = this.#settings.upstream;
    const root = pathname.replace(/\/+$/, "").replace(/\/v1$/, "");
    const isVersioned = this.#settings.server === "chat" && /\/v\d\w*(\/openai)?$/.test(root);
    return origin + root + (isVersioned ? path.replace(/^\/v1/, "") : path) + (path.includes("?") ? "" : search);
  }
}

/** The statuses that must not reach a client as they are: it would doubt its own key, or follow the redirect. */
export function accessError(status: number): UpstreamError | undefined {
  if (status === 401)
    return new UpstreamError("The upstream refused the gateway's key. Give it as upstreamKey (TOOLSIFT_UPSTREAM_KEY).");
  if (status >= 300 && status < 400)
    return new UpstreamError("The upstream answered with a redirect, which is not followed. Give its final URL.");
  return undefined;
}

export const timeoutError = (milliseconds: number): UpstreamError =>
  new UpstreamError(`The upstream was silent for ${milliseconds} ms.`, 504);

/** The cause names addresses, so it is for the log alone. */
export const connectionError = (cause: unknown): UpstreamError =>
  Object.assign(new UpstreamError("The connection to the upstream failed."), { cause });

/** Bounds each wait for the upstream. Time in which nobody waits, because the client reads slowly, does not count. */
class Watchdog {
  onAbort: (() => void) | undefined;
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  readonly #timeout: number;
  #reject: ((reason: unknown) => void) | undefined;

  constructor(timeout: number) {
    this.#timeout = timeout;
  }

  /** Settles on time even if `work` ignores the signal, as a custom `fetch` may. */
  wait<T>(work: Promise<T>): Promise<T> {
    const timer = setTimeout(() => this.abort(timeoutError(this.#timeout)), this.#timeout);
    return new Promise<T>((resolve, reject) => {
      this.#reject = reject;
      if (this.signal.aborted) reject(this.signal.reason);
      work.then(resolve, (cause) => reject(connectionError(cause)));
    }).finally(() => clearTimeout(timer));
  }

  abort(reason: unknown): void {
    this.#reject?.(reason);
    this.#controller.abort(reason);
    this.onAbort?.();
  }
}
