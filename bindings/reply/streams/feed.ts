/** One way to read, and to let go of, any stream or iterable. */
import { describe, ToolsiftError } from "../../shared/errors.js";

export type Source<T> = ReadableStream<T> | AsyncIterable<T> | Iterable<T>;

type Step<T> = { done: true } | { done?: false; value: T };

export interface Feed<T> {
  next(): Step<T> | Promise<Step<T>>;
  /** Neither waits nor throws: the source may be stalled, or already broken. */
  cancel(reason?: unknown): void;
}

export function openFeed<T>(source: Source<T>): Feed<T> {
  // One whole chunk would iterate as characters or numbers.
  if (typeof source === "string" || ArrayBuffer.isView(source)) return openFeed([source as T]);
  if (typeof source === "object" && source !== null) {
    // A stream's own iterator would put a cancel behind the read in progress.
    if ("getReader" in source) return readerFeed(source);
    if (Symbol.asyncIterator in source) return iteratorFeed(source[Symbol.asyncIterator](), source);
    if (Symbol.iterator in source) return iteratorFeed(source[Symbol.iterator](), source);
  }
  throw new ToolsiftError("invalid-chunk", `Expected a stream or an iterable of chunks, got ${describe(source)}.`);
}

function readerFeed<T>(stream: ReadableStream<T>): Feed<T> {
  if (stream.locked) throw new ToolsiftError("invalid-chunk", "The source has already been read, or is being read.");
  const reader = stream.getReader();
  return { next: () => reader.read(), cancel: (reason) => quietly(() => reader.cancel(reason)) };
}

function iteratorFeed<T>(iterator: Iterator<T> | AsyncIterator<T>, source: object): Feed<T> {
  return {
    next: () => iterator.next(),
    cancel() {
      quietly(() => iterator.return?.());
      // A Node stream's iterator returns only after its next chunk, which may never come.
      quietly(() => (source as { destroy?(): unknown }).destroy?.());
    },
  };
}

/** A feed that ends early, without an error, if its source fails or has not ended `milliseconds` after the first read. */
export function readWithin<T>(feed: Feed<T>, milliseconds: number): Feed<T> & { stopWaiting(): void } {
  const done: Step<T> = { done: true };
  let timer: ReturnType<typeof setTimeout> | undefined;
  let deadline: Promise<Step<T>> | undefined;
  return {
    async next() {
      deadline ??= new Promise((resolve) => {
        timer = setTimeout(resolve, milliseconds, done);
      });
      try {
        return await Promise.race([deadline, feed.next()]);
      } catch {
        return done;
      }
    },
    stopWaiting: () => clearTimeout(timer),
    cancel(reason) {
      clearTimeout(timer);
      feed.cancel(reason);
    },
  };
}

/** How long an upstream's body may take to end after its final record, before its connection is closed. */
export const DRAIN_MS = 250;

/** After its final record a body should hold nothing but its end, so this much is plenty. */
const MOST_DRAINED_READS = 16;

/**
 * Lets go of an HTTP body whose final record has been read. Cancelling it would close its connection, so it is first
 * given `milliseconds` to end by itself.
 */
export async function drain(feed: Feed<unknown>, milliseconds: number): Promise<void> {
  const rest = readWithin(feed, milliseconds);
  for (let reads = 0; reads < MOST_DRAINED_READS && !(await rest.next()).done; reads++);
  rest.cancel();
}

function quietly(action: () => unknown): void {
  new Promise((resolve) => resolve(action())).catch(() => {});
}
