/** How a reply starts over HTTP: how long it waits for its upstream's status, and the headers that it sends. */
import { keepAliveOf, type RespondOptions } from "./options.js";

const STREAM_HEADERS = {
  "content-type": "text/event-stream; charset=utf-8",
  // Proxies must neither cache, compress nor buffer the stream.
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};

/** How long an upstream's body may take to end after its final record, before its connection is closed. */
export const DRAIN_MS = 250;

export const headersFor = (streams: unknown, retryAfter?: string | null): Record<string, string> =>
  streams ? STREAM_HEADERS : { "content-type": "application/json", ...(retryAfter && { "retry-after": retryAfter }) };

/**
 * A reply that has not begun can still fail with a status, which is what clients retry on, so it waits for its source.
 * But a server may send no headers until it has read a long prompt. After `keepAlive` milliseconds a stream begins
 * without them, and this gives `undefined`.
 */
export async function arrivalOf<T>(
  source: Promise<T>,
  options: RespondOptions,
): Promise<PromiseSettledResult<T> | undefined> {
  const keepAlive = keepAliveOf(options);
  const settled = Promise.allSettled([source]).then(([result]) => result);
  if (options.stream !== true || keepAlive === 0) return settled;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), keepAlive);
  });
  return Promise.race([settled, late]).finally(() => clearTimeout(timer));
}

/** The options for a reply whose upstream refused it before it began: its error is a JSON body with a status. */
export const refusedOptions = (options: RespondOptions): RespondOptions =>
  options.stream === true ? { ...options, stream: false } : options;
