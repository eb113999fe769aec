/** The options that `respond`, `relay` and `createTranscoder` share, and their checks. */
import type { ParserOptions } from "../parser/options.js";
import { PARSER_OPTIONS } from "../parser/settings.js";
import { callIdsOf } from "../protocols/ids.js";
import type { Protocol, WireOptions } from "../protocols/wires.js";
import { checkOptionNames, invalidOption, safeHook } from "../shared/checks.js";
import { isObject, type JsonObject } from "../shared/json.js";
import type { Hooks } from "./hooks.js";
import { withOpenedReasoning } from "./splitter/opened-reasoning.js";
import type { SplitterOptions } from "./splitter/splitter.js";
import type { Steering } from "./splitter/steering.js";
import type { UpstreamOptions } from "./upstream/options.js";

export interface RespondOptions
  extends ParserOptions,
    UpstreamOptions,
    Omit<WireOptions, "closeTruncated" | "tools">,
    Hooks {
  protocol: Protocol;
  /** Milliseconds of silence after which a stream sends something that keeps it open. Default: 15,000. 0 is never. */
  keepAlive?: number | undefined;
  /** Strings that end the reply where its text holds one. They do not match in reasoning or calls. */
  stop?: readonly string[] | null | undefined;
  /** The stop strings that the upstream was sent. `[]` says that there were none, so its `stop` is the model's own. */
  upstreamStop?: readonly string[] | undefined;
  /** `false` ends the reply with its first call. */
  parallelCalls?: boolean | null | undefined;
}

/** What only the gateway sets. */
interface GatewayExtras {
  steering?: Steering | undefined;
  /** The prompt, which is not given, has escaped control tokens. They are undone in the reply. */
  unescape?: boolean | undefined;
  /** The ids of the calls in the history. No call of this reply gets one. */
  usedIds?: ReadonlySet<string> | undefined;
  /** `false` leaves reasoning out of the reply. */
  includeReasoning?: boolean | undefined;
  /** The upstream's headers that the client gets too, if they come before the reply must begin. */
  passedHeaders?: RegExp | undefined;
  /** The upstream's key, which is taken out of any error that quotes it. */
  secret?: string | undefined;
}

export interface ReplyOptions extends RespondOptions, GatewayExtras {}

const DEFAULT_KEEP_ALIVE = 15_000;

/** Timers take a longer delay as none. */
const MOST_DELAY = 2_147_483_647;

/** Milliseconds, or 0 for never. */
export function keepAliveOf(options: RespondOptions): number {
  const keepAlive = options.keepAlive ?? DEFAULT_KEEP_ALIVE;
  if (typeof keepAlive === "number" && keepAlive >= 0 && keepAlive <= MOST_DELAY) return keepAlive;
  throw invalidOption("keepAlive", "a number of milliseconds", keepAlive);
}

const REPLY_OPTIONS: Record<Exclude<keyof RespondOptions, keyof ParserOptions>, true> = {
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
  upstreamStop: true,
  parallelCalls: true,
  onOutput: true,
  checkCall: true,
  onCall: true,
  onEnd: true,
  onError: true,
  describeError: true,
};

const GATEWAY_EXTRAS: Record<keyof GatewayExtras | "writer", true> = {
  steering: true,
  unescape: true,
  usedIds: true,
  includeReasoning: true,
  passedHeaders: true,
  secret: true,
  writer: true,
};

const PUBLIC_OPTIONS = /* @__PURE__ */ Object.assign({}, REPLY_OPTIONS, PARSER_OPTIONS);

export function checkReplyOptions(options: ReplyOptions): void {
  const isPublic = (name: string) => Object.hasOwn(PUBLIC_OPTIONS, name);
  // The message lists the options, and must not offer the gateway's own.
  if (
    !isObject(options) ||
    !Object.keys(options).every((name) => isPublic(name) || Object.hasOwn(GATEWAY_EXTRAS, name))
  )
    checkOptionNames(options, PUBLIC_OPTIONS);
  keepAliveOf(options);
}

const NO_REQUEST: JsonObject = {};

export function parserOptionsOf(options: ReplyOptions): ParserOptions {
  const parsing: ParserOptions & Record<string, unknown> = { format: options.format };
  for (const name of Object.keys(options))
    if (Object.hasOwn(PARSER_OPTIONS, name)) parsing[name] = options[name as keyof ReplyOptions];
  parsing.onWarning = safeHook("onWarning", options.onWarning);
  // A request with no tools gets no calls. Where `tools` is not given, nothing is known of the request.
  const { tool_choice: choice, chat_template_kwargs: variables } = isObject(options.request)
    ? options.request
    : NO_REQUEST;
  const hasNoTools = Array.isArray(options.tools) && options.tools.length === 0;
  if (hasNoTools || (isObject(choice) ? choice.type : choice) === "none") parsing.toolCalls ??= false;
  return withOpenedReasoning(parsing, options.model, variables);
}

export function splitterOptionsOf(options: ReplyOptions): SplitterOptions {
  const hidesReasoning = isObject(options.request) && options.request.include_reasoning === false;
  return hidesReasoning ? { ...options, includeReasoning: false } : options;
}

/** A shorter id, such as Cohere's `0`, is in any prompt by chance. */
const LEAST_SEARCHED_ID_LENGTH = 4;

/** Tells whether an id is in the history, as far as the options show that. */
export function usedIdsOf({ usedIds, request, prompt }: ReplyOptions): (id: string) => boolean {
  const ids = usedIds ?? callIdsOf(request);
  return (id) => ids.has(id) || (id.length >= LEAST_SEARCHED_ID_LENGTH && prompt?.includes(id) === true);
}
