/** A relay as the body of a streamed response. The upstream is read only while the client is waiting. */
import type { Relay } from "./relay.js";

const KEEP_ALIVE = ": keep-alive\n\n";

export function streamBody(relay: Relay, keepAlive: number): ReadableStream<Uint8Array> {
  const utf8 = new TextEncoder();
  let cancelled = false;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let silentSince: number | undefined;

  // One timer serves many pulls, and lapses when no pull waits, so an abandoned body keeps nothing running.
  function watch(controller: ReadableStreamDefaultController<Uint8Array>, delay: number): void {
    timer = setTimeout(() => {
      timer = undefined;
      if (silentSince === undefined) return;
      const left = silentSince + keepAlive - Date.now();
      if (left > 0) return watch(controller, Math.min(left, keepAlive));
      if (controller.desiredSize === 0) controller.enqueue(utf8.encode(KEEP_ALIVE));
      silentSince = Date.now();
      watch(controller, keepAlive);
    }, delay);
  }

  return new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        if (keepAlive > 0) {
          silentSince = Date.now();
          if (timer === undefined) watch(controller, keepAlive);
        }
        try {
          const text = await relay.next();
          if (cancelled) return;
          controller.enqueue(utf8.encode(text));
          if (relay.ended) controller.close();
        } finally {
          silentSince = undefined;
          if (relay.ended) clearTimeout(timer);
        }
      },
      // The stream's own hook, since some runtimes never call a transformer's.
      cancel(reason) {
        cancelled = true;
        clearTimeout(timer);
        relay.close(reason);
      },
    },
    { highWaterMark: 0 },
  );
}
