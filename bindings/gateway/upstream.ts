/**
 * The one server that the gateway talks to. Every address and header is made here from the settings, so nothing in a
 * client's request can choose where a request goes, and no header of a client's goes with it.
 */

import { UpstreamError } from "../reply/upstream/records.js";
import type { UpstreamSource } from "../reply/upstream/sources.js";
import { isObject, type JsonObject } from "../shared/json.js";
import type { Settings } from "./options.js";
import { runEngine } from "./servers/engine.js";
import { accessError, connectionError } from "./upstream-errors.js";
import { Watchdog } from "./upstream-watchdog.js";

export { connectionError };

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
    const watchdog = new Watchdog(Math.min(QUESTION_TIMEOUT, this.#settings.limits.upstreamTimeout), connectionError);
    const response = await this.#fetch(url, init, watchdog);
    const answer: unknown = await watchdog.wait(() => response.json().catch(() => undefined));
    if (response.status >= 502 && response.status <= 504)
      throw new UpstreamError("The upstream is not ready. It may be loading its model.", response.status);
    return response.ok && isObject(answer) ? answer : undefined;
  }

  /** Starts a reply, from a server or an engine. It fails if the upstream falls silent or the client leaves. */
  async start(request: UpstreamRequest, client: AbortSignal): Promise<UpstreamSource> {
    const { generate, limits } = this.#settings;
    if (!generate) return this.send(request, client);
    return runEngine(generate, JSON.parse(request.body), limits.upstreamTimeout, client);
  }

  /** `start`, for a server. */
  async send({ url, ...init }: UpstreamRequest, client: AbortSignal): Promise<Response> {
    const watchdog = new Watchdog(this.#settings.limits.upstreamTimeout, connectionError, client);
    const response = await this.#fetch(url, { method: "POST", ...init }, watchdog);
    const reader = response.body?.getReader();
    if (!reader) return response;
    watchdog.onAbort = () => reader.cancel().catch(() => {});
    const body = new ReadableStream<Uint8Array>(
      {
        async pull(controller) {
          const step = await watchdog.wait(() => reader.read());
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
    const response = await watchdog.wait(() => fetch(url, { ...init, redirect: "manual", signal: watchdog.signal }));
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
    if (!this.#settings.upstream) return path;
    const { origin, pathname, search } = this.#settings.upstream;
    const root = pathname.replace(/\/+$/, "").replace(/\/v1$/, "");
    const isVersioned = this.#settings.server === "chat" && /\/v\d\w*(\/openai)?$/.test(root);
    return origin + root + (isVersioned ? path.replace(/^\/v1/, "") : path) + (path.includes("?") ? "" : search);
  }
}
