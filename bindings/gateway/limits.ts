/** What a request may hold, and how long the gateway waits. The defaults are far above what coding agents send. */

import type { Conversation } from "../protocols/conversation.js";
import { sizeOf } from "../protocols/json-text.js";
import { badRequest } from "../shared/errors.js";
import { isObject, type JsonObject, listOr } from "../shared/json.js";

export interface GatewayLimits {
  /** Bytes in a request's body. */
  bodyBytes: number;
  /** Levels of nested objects and lists, in the body and in a past call's arguments. */
  nesting: number;
  /** Members of objects and items of lists, in the body. Past calls' arguments may have as many again. */
  values: number;
  tools: number;
  /** Messages, and apart from them past calls. */
  messages: number;
  /** Milliseconds for a request's body to arrive. */
  bodyTimeout: number;
  /** Milliseconds for which the upstream may be silent, before its reply or within it. */
  upstreamTimeout: number;
}

export const defaultGatewayLimits: Readonly<GatewayLimits> = /* @__PURE__ */ Object.freeze({
  bodyBytes: 32 * 1024 * 1024,
  nesting: 128,
  values: 100_000,
  tools: 2048,
  messages: 20_000,
  bodyTimeout: 60_000,
  upstreamTimeout: 600_000,
});

function checkCount(field: string, count: number, limit: number, what = field): void {
  if (count > limit) throw badRequest(field, `there are ${count} ${what}, and the limit is ${limit}.`);
}

/** These bound work that is done for each token, so they cannot be raised. */
const MOST_STOP_STRINGS = 64;
const MOST_STOP_LENGTH = 1024;

export function checkStop(stop: readonly string[]): void {
  checkCount("stop", stop.length, MOST_STOP_STRINGS, "stop strings");
  for (const text of stop) checkCount("stop", text.length, MOST_STOP_LENGTH, "characters in a stop string");
}

/** Checks JSON texts before they are parsed, since a value costs far more than a character. Their values count together. */
export function checkJson(texts: readonly string[], subject: string, limits: GatewayLimits): void {
  const left = { nesting: limits.nesting, values: limits.values };
  for (const text of texts) {
    const size = sizeOf(text, left);
    const past = size.nesting > left.nesting ? "nesting" : size.values > left.values ? "values" : undefined;
    if (past) throw badRequest("", `${subject} must not pass the ${past} limit, ${limits[past]}.`);
    left.values -= size.values;
  }
}

/** Checks a parsed body's lists before they are read, which costs far more for each entry than parsing did. */
export function checkLists(body: JsonObject, limits: GatewayLimits): void {
  for (const field of ["messages", "input"])
    if (Array.isArray(body[field])) checkCount(field, body[field].length, limits.messages, "messages");
  // An item of a Responses input can add tools. Searches may find a tool many times, so each has the limit to itself.
  for (const holder of [body, ...listOr(body.input)]) checkCount("tools", toolsIn(holder), limits.tools);
}

/** A namespace counts as its tools. */
function toolsIn(holder: unknown): number {
  if (!isObject(holder) || !Array.isArray(holder.tools)) return 0;
  return holder.tools.reduce((count: number, tool: unknown) => count + Math.max(toolsIn(tool), 1), 0);
}

/** Checks what only reading shows: the messages inside messages, and the JSON inside strings. */
export function checkConversation({ tools, messages, stop }: Conversation, limits: GatewayLimits): void {
  checkCount("tools", tools.length, limits.tools);
  checkCount("messages", messages.length, limits.messages);
  checkStop(stop);
  const pastArguments = messages.flatMap((message) => message.calls.map((call) => call.json));
  checkCount("messages", pastArguments.length, limits.messages, "past calls");
  checkJson(pastArguments, "Past calls' arguments", limits);
}
