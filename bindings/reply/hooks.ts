/** The caller's hooks for one reply. Whatever one of them throws, the reply still ends in its protocol's terms. */
import type { EndedCall } from "../protocols/blocks.js";
import type { Ending, Outcome } from "../protocols/encoder.js";
import { callback } from "../shared/checks.js";
import { describe, ToolsiftError } from "../shared/errors.js";
import type { Event, ToolCallEndEvent } from "../shared/events.js";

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
  /** Asked about each complete call before its end is sent. A string, or a throw, makes it malformed with that `problem`. */
  checkCall?: ((call: ToolCallEndEvent) => string | undefined) | undefined;
  /** Hears each call's end, with its `status`, `repairs`, `problemCode` and `raw`. */
  onCall?: ((call: EndedCall) => void) | undefined;
  /** Hears once how the reply ended, however it did. */
  onEnd?: ((end: ReplyEnd) => void) | undefined;
  /** Hears the error that ended the reply. */
  onError?: ((error: unknown) => void) | undefined;
  /** The message that the client is sent for an error. `undefined` sends the error's own. */
  describeError?: ((error: unknown) => string | undefined) | undefined;
}

/** An optional hook whose result is not needed, made so that it neither throws nor rejects. */
export function harmless<T>(name: string, hook: ((value: T) => void) | undefined): ((value: T) => void) | undefined {
  const given = callback(name, hook);
  // The executor runs at once, and turns a throw into a rejection like an asynchronous hook's.
  return given && ((value) => void new Promise((resolve) => resolve(given(value))).catch(() => {}));
}

export class HookRunner {
  readonly #hooks: Hooks;
  #calls = 0;
  /** What a hook is to hear waits until the step that caused it is over, so that the hook may safely end the reply. */
  #waiting: (() => void)[] = [];

  constructor(given: Hooks) {
    this.#hooks = {
      onOutput: harmless("onOutput", given.onOutput),
      checkCall: callback("checkCall", given.checkCall),
      onCall: harmless("onCall", given.onCall),
      onEnd: harmless("onEnd", given.onEnd),
      onError: harmless("onError", given.onError),
      describeError: callback("describeError", given.describeError),
    };
  }

  /** Tells the hooks of what has happened since this was last called. */
  flush(): void {
    while (this.#waiting.length > 0) for (const tell of this.#waiting.splice(0)) tell();
  }

  noteOutput(text: string): void {
    this.#note(this.#hooks.onOutput, text);
  }

  noteCall(call: EndedCall): void {
    // The parsers and the upstream each number their own calls from 0.
    this.#note(this.#hooks.onCall, { ...call, index: this.#calls++ });
  }

  noteEnd(end: ReplyEnd): void {
    if (end.outcome === "error") this.#note(this.#hooks.onError, end.error);
    this.#note(this.#hooks.onEnd, end);
  }

  /** The events, with each call that `checkCall` refuses made malformed. */
  checked(events: readonly Event[]): readonly Event[] {
    if (!this.#hooks.checkCall) return events;
    return events.map((event) => {
      const problem = event.type === "tool-call-end" && event.status === "complete" && this.#problemWith(event);
      return typeof problem === "string" ? { ...event, status: "malformed", problem, problemCode: "refused" } : event;
    });
  }

  /** What the client is told of an error. */
  messageFor(error: unknown): string {
    try {
      const own = error instanceof ToolsiftError ? error.message : `The reply broke off: ${messageOf(error)}`;
      return String(this.#hooks.describeError?.(error) ?? own);
    } catch {
      // The caller may have meant to hide the error's own words.
      return "The reply broke off.";
    }
  }

  #problemWith(call: ToolCallEndEvent): string | undefined {
    try {
      const answer: unknown = this.#hooks.checkCall?.({ ...call }) ?? undefined;
      // An asynchronous check would otherwise let every call through.
      if (answer === undefined || typeof answer === "string") return answer;
      Promise.resolve(answer).catch(() => {});
      return `checkCall must return a string or undefined, but returned ${describe(answer)}`;
    } catch (error) {
      return messageOf(error);
    }
  }

  #note<T>(hook: ((value: T) => void) | undefined, value: T): void {
    if (hook) this.#waiting.push(() => hook(value));
  }
}

const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
