/** A reply as the body of a streamed response. The upstream is read only while the client is waiting. */
import type { Pump } from "./pump.js";

export function streamBody(pump: Pump, keepAlive: number): ReadableStream<Uint8Array> {
  const { conversion } = pump;
  let controller: ReadableStreamDefaultController<Uint8Array>;
  let cancelled = false;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let silentSince: number | undefined;

  // One timer serves many pulls, and lapses when no pull waits, so an abandoned body keeps nothing running.
  function watch(delay: number): void {
    timer = setTimeout(() => {
      timer = undefined;
      if (silentSince === undefined) return;
      const left = silentSince + keepAlive - Date.now();
      if (left > 0) return watch(Math.min(left, keepAlive));
      if (controller.desiredSize === 0) {
        conversion.keepAlive();
        const bytes = conversion.take();
        if (bytes.length > 0) controller.enqueue(bytes);
      }
      silentSince = Date.now();
      watch(keepAlive);
    }, delay);
  }

  function deliver(bytes: Uint8Array): void {
    silentSince = undefined;
    if (cancelled) return;
    if (bytes.length > 0) controller.enqueue(bytes);
    if (!conversion.ended) return;
    clearTimeout(timer);
    controller.close();
  }

  return new ReadableStream<Uint8Array>(
    {
      start(given) {
        controller = given;
        const opening = conversion.take();
        if (opening.length > 0) controller.enqueue(opening);
      },
      pull() {
        if (keepAlive > 0) {
          silentSince = Date.now();
          if (timer === undefined) watch(keepAlive);
        }
        return pump.next(deliver);
      },
      // The stream's own hook, since some runtimes never call a transformer's.
      cancel(reason) {
        cancelled = true;
        clearTimeout(timer);
        pump.close(reason);
      },
    },
    { highWaterMark: 0 },
  );
}
