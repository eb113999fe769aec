/** `respond`: an upstream's response, or its raw output, in; a web `Response` in the client's protocol out. */

import { streamBody } from "./body.js";
import { Conversion } from "./conversion.js";
import { Exchange } from "./exchange.js";
import { keepAliveOf, type RespondOptions } from "./options.js";
import { arrivalOf, headersFor, refusedOptions } from "./start.js";
import { isResponse, openUpstream, type Upstream, type UpstreamSource } from "./upstream/sources.js";

/** Rejects only for misuse. Whatever goes wrong with the upstream becomes the protocol's error. */
export async function respond(
  source: UpstreamSource | PromiseLike<UpstreamSource>,
  given: RespondOptions,
): Promise<Response> {
  const coming = Promise.resolve(source);
  let upstream: Upstream | undefined;
  let options = given;
  let retryAfter: string | null = null;
  let exchange: Exchange;
  try {
    const arrival = await arrivalOf(coming, options);
    if (arrival?.status === "rejected") options = refusedOptions(options);
    else if (arrival) {
      upstream = openUpstream(arrival.value, options);
      if (isResponse(arrival.value) && !arrival.value.ok) {
        options = refusedOptions(options);
        retryAfter = arrival.value.headers.get("retry-after");
      }
    }
    exchange = new Exchange(new Conversion(options), upstream ?? coming.then((late) => openUpstream(late, options)));
  } catch (error) {
    if (upstream) upstream.feed.cancel(error);
    else coming.then((late) => openUpstream(late, {}).feed.cancel(error)).catch(() => {});
    throw error;
  }

  const headers = headersFor(options.stream, retryAfter);
  if (options.stream) return new Response(streamBody(exchange, keepAliveOf(options)), { headers });
  return exchange.next((body) => new Response(body, { status: exchange.conversion.status, headers }));
}
