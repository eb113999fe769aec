/** The options that `respond`, `relay` and `createTranscoder` share, and their checks. */
import type { ParserOptions } from "../parser/options.js";
import type { EndedCall } from "../protocols/blocks.js";
import type { Ending, Outcome } from "../protocols/encoder.js";
import type { Protocol, WireOptions } from "../protocols/wires.js";
import { callback, invalidOption } from "../shared/checks.js";
import type { ToolCallEndEvent } from "../shared/events.js";
import type { UpstreamOptions } from "../upstream/sources.js";

/** How a reply ended. `reason` is what the parser was told. */
export interface ReplyEnd extends Omit<Ending, "filtered"> {
  /** What the client was told, or `"aborted"` if it left first. */
  outcome: Outcome | "error" | "aborted";
  /** The cause of an `"error"`. */
  error?: unknown;
}

/** A hook that throws or rejects harms no reply. */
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

export interface RespondOptions
  extends ParserOptions,
    UpstreamOptions,
    Omit<WireOptions, "closeTruncated" | "tools">,
    Hooks {
  protocol: Protocol;
  /** Milliseconds of silence after which a stream sends something that keeps it open. Default: never. */
  keepAlive?: number | undefined;
  /** Strings that end the reply where its text holds one. They do not match in reasoning or calls. */
  stop?: readonly string[] | null | undefined;
  /** `false` ends the reply with its first call. */
  parallelCalls?: boolean | null | undefined;
}

/** Timers take a longer delay as none. */
const MAX_DELAY = 2_147_483_647;

/** Milliseconds, or 0 for never. */
export function keepAliveOf({ keepAlive = 0 }: RespondOptions): number {
  if (typeof keepAlive === "number" && keepAlive >= 0 && keepAlive <= MAX_DELAY) return keepAlive;
  throw invalidOption("keepAlive", "a number of milliseconds", keepAlive);
}

/** Every option that is not the parser's. */
const OWN_OPTIONS: Record<Exclude<keyof RespondOptions, keyof ParserOptions>, true> = {
  protocol: true,
  model: true,
  stream: true,
  reasoningField: true,
  reasoningAs: true,
  includeUsage: true,
  holdCalls: true,
  request: true,
  keepAlive: true,
  maxFrameLength: true,
  contentFilter: true,
  stop: true,
  parallelCalls: true,
  onOutput: true,
  checkCall: true,
  onCall: true,
  onEnd: true,
  onError: true,
  describeError: true,
};

/** Whatever is not known here goes to the parser, which warns of what it does not know either. */
export function parserOptionsOf(options: RespondOptions): ParserOptions {
  const parsing: ParserOptions & Record<string, unknown> = { format: options.format };
  for (const name of Object.keys(options))
    if (!Object.hasOwn(OWN_OPTIONS, name)) parsing[name] = options[name as keyof RespondOptions];
  parsing.onWarning = harmless("onWarning", options.onWarning);
  return parsing;
}

export function hooksOf(options: Hooks): Hooks {
  return {
    onOutput: harmless("onOutput", options.onOutput),
    checkCall: callback("checkCall", options.checkCall),
    onCall: harmless("onCall", options.onCall),
    onEnd: harmless("onEnd", options.onEnd),
    onError: harmless("onError", options.onError),
    describeError: callback("describeError", options.describeError),
  };
}

function harmless<T>(name: string, hook: ((value: T) => void) | undefined): ((value: T) => void) | undefined {
  const given = callback(name, hook);
  // The executor runs at once, and turns a throw into a rejection like an asynchronous hook's.
  return given && ((value) => void new Promise((resolve) => resolve(given(value))).catch(() => {}));
}
