/** The caller's hooks for one reply. Whatever one of them throws, the reply still ends in its protocol's terms. */
import type { EndedCall } from "../protocols/blocks.js";
import type { Ending, Outcome } from "../protocols/encoder.js";
import { callback, safeHook } from "../shared/checks.js";
import type { ToolCallEndEvent } from "../shared/events.js";

/** How a reply ended. `reason` is what the parser was told. */
export interface ReplyEnd extends Omit<Ending, "filtered"> {
  /** What the client was told, or `"aborted"` if it left first. */
  outcome: Outcome | "error" | "aborted";
  /** The cause of an `"error"`. */
  error?: unknown;
}

export interface Hooks {
  /** Hears the model's raw text, markup and all. It needs each token as a string, which costs the fast path. */
  onOutput?: ((text: string) => void) | undefined;
  /** Asked about each complete call before it is sent. A string, or a throw, makes it malformed with that `problem`. */
  checkCall?: ((call: ToolCallEndEvent) => string | undefined) | undefined;
  /** Hears each call's end, with its `status`, `repairs`, `problemCode` and `raw`. */
  onCall?: ((call: EndedCall) => void) | undefined;
  /** Hears once how the reply ended, however it did. */
  onEnd?: ((end: ReplyEnd) => void) | undefined;
  /** Hears the error that ended the reply, with the text that the client does not get. Default: the console. */
  onError?: ((error: unknown) => void) | undefined;
  /** The message that the client is sent for an error. `undefined` sends the usual one. */
  describeError?: ((error: unknown) => string | undefined) | undefined;
}

export class HookRunner {
  /** `undefined` unless there is an `onOutput`. */
  readonly noteOutput: ((text: string) => void) | undefined;
  readonly #hooks: Hooks;
  #calls = 0;
  /** What a hook is to hear waits until the step that caused it is over, so that the hook may safely end the reply. */
  #waiting: (() => void)[] = [];

  constructor(given: Hooks) {
    const onOutput = safeHook("onOutput", given.onOutput);
    this.noteOutput = onOutput && ((text) => this.#note(onOutput, text));
    this.#hooks = {
      onCall: safeHook("onCall", given.onCall),
      onEnd: safeHook("onEnd", given.onEnd),
      onError: safeHook("onError", given.onError),
      describeError: callback("describeError", given.describeError),
    };
  }

  /** Some hook of the caller's is given the error that ends a reply. */
  get hearsErrors(): boolean {
    const { onError, onEnd, describeError } = this.#hooks;
    return Boolean(onError ?? onEnd ?? describeError);
  }

  /** Tells the hooks of what has happened since this was last called. */
  flush(): void {
    while (this.#waiting.length > 0) for (const tell of this.#waiting.splice(0)) tell();
  }

  /** `undefined` unless there is an `onCall`. The parsers and the upstream each number their own calls from 0. */
  get noteCall(): ((call: EndedCall) => void) | undefined {
    const { onCall } = this.#hooks;
    return onCall && ((call) => this.#note(onCall, Object.assign(call, { index: this.#calls++ })));
  }

  noteEnd(end: ReplyEnd): void {
    if (end.outcome === "error") this.#note(this.#hooks.onError, end.error);
    this.#note(this.#hooks.onEnd, end);
  }

  /** The caller's own message for an error, if there is one. */
  messageFor(error: unknown): string | undefined {
    try {
      return this.#hooks.describeError?.(error)?.toString();
    } catch {
      // The caller may have meant to hide even the usual words.
      return "The reply broke off.";
    }
  }

  #note<T>(hook: ((value: T) => void) | undefined, value: T): void {
    if (hook) this.#waiting.push(() => hook(value));
  }
}
