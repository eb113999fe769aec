/** `toolsift/gateway`: Chat Completions, Responses and Anthropic Messages from any open model, as a `fetch` handler. */

import { handle, withHeaders } from "../gateway/handler.js";
import type { GatewayOptions } from "../gateway/options.js";
import { createServices } from "../gateway/services.js";
import { respond } from "../reply/respond.js";

export type { BrokenCallCase, ReplyReport } from "../gateway/hook-types.js";
export { defaultGatewayLimits, type GatewayLimits } from "../gateway/limits.js";
export type { GatewayOptions, RefusalReport, ServerKind } from "../gateway/options.js";
export type { Generate, GenerateRequest } from "../gateway/servers/engine.js";

export interface Gateway {
  /**
   * Answers a request. It serves as a runtime's handler, whose further arguments it leaves alone, and as a client's
   * `fetch`, where only the URL's path matters.
   */
  readonly fetch: (input: Request | string | URL, init?: RequestInit | object) => Promise<Response>;
}

export function createGateway(options: GatewayOptions): Gateway {
  const services = createServices(options);

  const answer = (request: Request) =>
    handle(request, services, async (generation, headers) => {
      const source = services.upstream.start(generation.request, request.signal);
      return withHeaders(await respond(source, generation.options), headers);
    });

  return {
    async fetch(input, init) {
      const { method, signal } = (init ?? {}) as RequestInit;
      // Beside a Request, a runtime passes something else in the place of `init`, such as a Worker's bindings.
      const isInit =
        signal instanceof AbortSignal || /^(GET|HEAD|POST)$/i.test(typeof method === "string" ? method : "");
      if (typeof input === "object" && "headers" in input && !isInit) return answer(input);
      return abortable(answer(new Request(input, init)), signal);
    },
  };
}

/** A client expects of its `fetch` that an abort fails the promise or the body, with the abort's own reason. */
async function abortable(answer: Promise<Response>, signal: AbortSignal | null | undefined): Promise<Response> {
  const response = await answer;
  if (!signal) return response;
  const body = response.body?.pipeThrough(new TransformStream(), { signal });
  signal.throwIfAborted();
  return new Response(body, response);
}
