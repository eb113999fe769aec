/** How a reply starts over HTTP: how long it waits for its upstream's status, and the headers that it sends. */
import type { Conversion } from "./conversion.js";
import { checkReplyOptions, keepAliveOf, type ReplyOptions } from "./options.js";
import { Pump } from "./pump.js";
import { Reencoder } from "./reencoder.js";
import type { OpenedSource } from "./upstream/sources.js";

const STREAM_HEADERS = {
  "content-type": "text/event-stream; charset=utf-8",
  // Proxies must neither cache, compress nor buffer the stream.
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};

const RETRY_AFTER = /^retry-after$/;

export interface WriterOptions extends ReplyOptions {
  /** Writes the reply in another way than by encoding it anew. Only those who give one then bundle it. */
  writer?: ((options: ReplyOptions) => Conversion) | undefined;
}

export function createConversion(options: WriterOptions): Conversion {
  checkReplyOptions(options);
  return options.writer ? options.writer(options) : new Reencoder(options);
}

/**
 * Resolves when the reply's status can be sent, and rejects only for misuse.
 *
 * A reply that has not begun can still fail with a status, which is what clients retry on, so it waits for its source.
 * But a server may send no headers until it has read a long prompt, so after `keepAlive` milliseconds a stream begins
 * without them.
 */
export async function startReply<Source>(
  coming: Promise<Source>,
  open: (source: Source) => OpenedSource,
  options: ReplyOptions,
  hasClientLeft?: () => boolean,
): Promise<Pump> {
  let conversion: Conversion;
  try {
    conversion = createConversion(options);
  } catch (error) {
    coming.then((source) => open(source).feed.cancel(error)).catch(() => {});
    throw error;
  }
  const keepAlive = conversion.streams ? keepAliveOf(options) : 0;
  return new Promise((resolve, reject) => {
    let isWaiting = true;
    const begin = () => {
      isWaiting = false;
      clearTimeout(timer);
      conversion.start();
      resolve(pump);
    };
    const timer = keepAlive > 0 ? setTimeout(begin, keepAlive) : undefined;
    const arrive = (source: Source) => {
      try {
        return open(source);
      } catch (error) {
        if (isWaiting) {
          reject(error);
          conversion.discard();
        }
        throw error;
      }
    };
    const fail = (error: unknown) => {
      // Its request was cancelled for that reason, and no upstream is at fault.
      if (hasClientLeft?.()) conversion.abort();
      throw error;
    };
    const pump = new Pump(conversion, coming.then(arrive, fail));
    void pump.ready?.then(begin);
  });
}

/** `passed` picks the upstream's headers that the client gets too. */
export function headersOf({ conversion, upstream }: Pump, passed: RegExp | undefined): Record<string, string> {
  const headers: Record<string, string> = conversion.streams
    ? { ...STREAM_HEADERS }
    : { "content-type": "application/json", ...conversion.errorHeaders };
  const pattern = passed ?? (upstream?.errorStatus ? RETRY_AFTER : undefined);
  if (pattern) for (const [name, value] of upstream?.headers() ?? []) if (pattern.test(name)) headers[name] = value;
  return headers;
}
