/** The options that `respond`, `relay` and `createTranscoder` share, and their checks. */
import type { ParserOptions } from "../parser/options.js";
import type { Protocol, WireOptions } from "../protocols/wires.js";
import { invalidOption } from "../shared/checks.js";
import { type Hooks, harmless } from "./hooks.js";
import type { UpstreamOptions } from "./upstream/options.js";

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
