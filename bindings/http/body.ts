/** An exchange as the body of a streamed response. The upstream is read only while the client is waiting. */
import type { Exchange } from "./exchange.js";

export function streamBody(exchange: Exchange, keepAlive: number): ReadableStream<Uint8Array> {
  const { conversion } = exchange;
  let begun = false;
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
      if (controller.desiredSize === 0) controller.enqueue(conversion.keepAlive());
      silentSince = Date.now();
      watch(controller, keepAlive);
    }, delay);
  }

  return new ReadableStream<Uint8Array>(
    {
      pull(controller) {
        if (!begun) {
          begun = true;
          return controller.enqueue(conversion.take());
        }
        if (keepAlive > 0) {
          silentSince = Date.now();
          if (timer === undefined) watch(controller, keepAlive);
        }
        return exchange.next().then((bytes) => {
          silentSince = undefined;
          if (cancelled) return;
          controller.enqueue(bytes);
          if (!conversion.ended) return;
          clearTimeout(timer);
          controller.close();
        });
      },
      // The stream's own hook, since some runtimes never call a transformer's.
      cancel(reason) {
        cancelled = true;
        clearTimeout(timer);
        exchange.abort(reason);
      },
    },
    { highWaterMark: 0 },
  );
}
