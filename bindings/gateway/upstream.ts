/**
 * The one server that the gateway talks to. Every address and header is made here from the settings, so nothing in a
 * client's request can choose where a request goes, and no header of a client's goes with it.
 */

import { connectionError } from "../reply/failure.js";
import { statusError } from "../reply/upstream/faults.js";
import { UpstreamError } from "../reply/upstream/records.js";
import type { UpstreamSource } from "../reply/upstream/sources.js";
import { isObject, type JsonObject, tryParse } from "../shared/json.js";
import type { Settings } from "./options.js";
import { runEngine } from "./servers/engine.js";
import type { Connection } from "./servers/server.js";
import { accessError } from "./upstream-errors.js";
import { Watchdog } from "./upstream-watchdog.js";

/** A POST that starts a reply. */
export interface UpstreamRequest {
  url: string;
  headers: Record<string, string>;
  /** It is sent as JSON. */
  body: object;
  /** Set if its token limit rests on an estimate. After a 400 it gives the request to send instead, if there is one. */
  refit?: (() => Promise<UpstreamRequest | undefined>) | undefined;
}

/** Milliseconds for the answer to a question, such as which models there are. */
const QUESTION_TIMEOUT = 10_000;
/** Milliseconds between questions to a server that is loading a model. */
const LOADING_PAUSE = 500;

const notReady = (status: number) =>
  new UpstreamError("The upstream is not ready. It may be loading its model.", status);

export class Upstream implements Connection {
  readonly #settings: Settings;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  request(path: string, body: object): UpstreamRequest {
    const headers = { "content-type": "application/json", ...this.#credentials() };
    return { url: this.#url(path), headers, body };
  }

  /** A server that cannot answer now, or is not there, throws. */
  async ask(path: string, body?: object): Promise<JsonObject | undefined> {
    const timeout = Math.min(QUESTION_TIMEOUT, this.#settings.limits.upstreamTimeout);
    const { status, answer } = await this.#question(path, body, timeout);
    if (status >= 502 && status <= 504) throw notReady(status);
    return status < 300 && isObject(answer) ? answer : undefined;
  }

  async call(path: string, body?: object): Promise<JsonObject> {
    const { upstreamTimeout } = this.#settings.limits;
    const deadline = Date.now() + upstreamTimeout;
    for (;;) {
      const { status, text, answer } = await this.#question(path, body, upstreamTimeout);
      if (status < 300) return isObject(answer) ? answer : {};
      if (status !== 503) throw statusError(status, text);
      if (Date.now() + LOADING_PAUSE > deadline) throw notReady(status);
      await new Promise((resolve) => setTimeout(resolve, LOADING_PAUSE));
    }
  }

  async #question(path: string, body: object | undefined, timeout: number) {
    const { url, ...init } = body
      ? { method: "POST", ...this.request(path, body), body: JSON.stringify(body) }
      : { method: "GET", url: this.#url(path), headers: this.#credentials() };
    const watchdog = new Watchdog(timeout, connectionError);
    const response = await this.#fetch(url, init, watchdog);
    const text = await watchdog.wait(() => response.text());
    return { status: response.status, text, answer: tryParse(text) };
  }

  /** Starts a reply, from a server or an engine. It fails if the upstream falls silent or the client leaves. */
  async start(request: UpstreamRequest, client: AbortSignal): Promise<UpstreamSource> {
    const { generate, limits } = this.#settings;
    if (!generate) return this.send(request, client);
    // The engine gets a copy, without the settings that are undefined.
    return runEngine(generate, JSON.parse(JSON.stringify(request.body)), limits.upstreamTimeout, client);
  }

  /** `start`, for a server. */
  async send({ url, headers, body: sent, refit }: UpstreamRequest, client: AbortSignal): Promise<Response> {
    const watchdog = new Watchdog(this.#settings.limits.upstreamTimeout, connectionError, client);
    const response = await this.#fetch(url, { method: "POST", headers, body: JSON.stringify(sent) }, watchdog);
    const refitted = response.status === 400 ? await refit?.() : undefined;
    if (refitted) {
      response.body?.cancel().catch(() => {});
      return this.send(refitted, client);
    }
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
