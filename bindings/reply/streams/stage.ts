/** Runs a synchronous step over a feed, reading only when asked and cleaning up however the run ends. */
import type { Feed } from "./feed.js";

/** Output goes into `out`, so that what came before a throw is still delivered. */
export interface Stage<In, Out> {
  /** Returns `true` when the output is complete, and no more input is wanted. */
  push(input: In, out: Out[]): boolean;
  end(out: Out[]): void;
  /** The source or the stage has thrown: release what is held. */
  abort(out: Out[]): void;
  dispose?(): void;
}

/** `whenComplete` is called if the output is complete before the feed has ended. The feed is cancelled after it. */
export function iterate<In, Out>(
  feed: Feed<In>,
  stage: Stage<In, Out>,
  whenComplete?: () => Promise<void>,
): AsyncIterableIterator<Out> {
  let open = true;

  function close(reason?: unknown): void {
    if (!open) return;
    open = false;
    stage.dispose?.();
    feed.cancel(reason);
  }

  async function* run(): AsyncGenerator<Out> {
    const out: Out[] = [];
    try {
      while (open) {
        const step = await feed.next();
        if (!open) return;
        if (step.done) stage.end(out);
        const complete = step.done || stage.push(step.value, out);
        const lingers = complete && !step.done && whenComplete ? whenComplete() : undefined;
        if (complete && !lingers) close();
        for (const item of out.splice(0)) yield item;
        if (!lingers) continue;
        await lingers;
        close();
      }
    } catch (error) {
      try {
        if (open) stage.abort(out);
      } catch {
        // A stage that threw may have nothing left to give; the first error is the cause.
      }
      close(error);
      yield* out;
      throw error;
    }
  }

  const generator = run();
  return {
    next: () => generator.next(),
    // A generator's own `return` does nothing before its first step, and waits during one.
    async return(reason?: unknown) {
      close(reason);
      generator.return(undefined).catch(() => {});
      return { done: true, value: undefined };
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

export function toReadable<T>(iterator: AsyncIterator<T>): ReadableStream<T> {
  let cancelled = false;
  return new ReadableStream<T>(
    {
      async pull(controller) {
        const step = await iterator.next();
        if (cancelled) return;
        if (step.done) controller.close();
        else controller.enqueue(step.value);
      },
      async cancel(reason) {
        cancelled = true;
        await iterator.return?.(reason);
      },
    },
    { highWaterMark: 0 },
  );
}
