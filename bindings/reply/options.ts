/** The options that `respond`, `relay` and `createTranscoder` share, and their checks. */
import type { ParserOptions } from "../parser/options.js";
import type { Protocol, WireOptions } from "../protocols/wires.js";
import { invalidOption } from "../shared/checks.js";
import { type Hooks, harmless } from "./hooks.js";
import type { Steering } from "./splitter/steering.js";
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
  /** The stop strings that the upstream was sent. `[]` says that there were none, so its `stop` is the model's own. */
  upstreamStop?: readonly string[] | undefined;
  /** `false` ends the reply with its first call. */
  parallelCalls?: boolean | null | undefined;
}

/** Rewrites one run of text that arrives in pieces. `push` may keep back an end that is in doubt, which `flush` gives. */
export interface TextFilter {
  push(text: string): string;
  flush(): string;
}

/** `RespondOptions`, with what only the gateway sets. */
export interface ReplyOptions extends RespondOptions {
  steering?: Steering | undefined;
  /** Makes a filter for each run of text or reasoning, and for each call's arguments, which it gets as JSON text. */
  unescape?: (() => TextFilter) | undefined;
  /** The ids of the calls in the history. No call of this reply gets one. */
  usedIds?: ReadonlySet<string> | undefined;
  /** `false` leaves reasoning out of the reply. */
  includeReasoning?: boolean | undefined;
  /** The upstream's headers that the client gets too, if they come before the reply must begin. */
  passedHeaders?: RegExp | undefined;
  /** The upstream's key, which is taken out of any error that quotes it. */
  secret?: string | undefined;
}

/** Timers take a longer delay as none. */
const MAX_DELAY = 2_147_483_647;

/** Milliseconds, or 0 for never. */
export function keepAliveOf({ keepAlive = 0 }: RespondOptions): number {
  if (typeof keepAlive === "number" && keepAlive >= 0 && keepAlive <= MAX_DELAY) return keepAlive;
  throw invalidOption("keepAlive", "a number of milliseconds", keepAlive);
}

/** Every option that is not the parser's. */
const OWN_OPTIONS: Record<Exclude<keyof ReplyOptions, keyof ParserOptions>, true> = {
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
  upstreamStop: true,
  steering: true,
  unescape: true,
  usedIds: true,
  includeReasoning: true,
  passedHeaders: true,
  secret: true,
};

/** Whatever is not known here goes to the parser, which warns of what it does not know either. */
export function parserOptionsOf(options: RespondOptions): ParserOptions {
  const parsing: ParserOptions & Record<string, unknown> = { format: options.format };
  for (const name of Object.keys(options))
    if (!Object.hasOwn(OWN_OPTIONS, name)) parsing[name] = options[name as keyof RespondOptions];
  parsing.onWarning = harmless("onWarning", options.onWarning);
  return parsing;
}
