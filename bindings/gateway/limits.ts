/** What a request may hold, and how long the gateway waits. The defaults are far above what coding agents send. */
import { type Conversation, RequestError } from "../protocols/conversation.js";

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
  values: 300_000,
  tools: 2048,
  messages: 20_000,
  bodyTimeout: 60_000,
  upstreamTimeout: 600_000,
});

export function checkCount(field: string, count: number, limit: number, what = field): void {
  if (count > limit) throw new RequestError(field, `there are ${count} ${what}, and the limit is ${limit}.`);
}

/** These bound work that is done for each token, so they cannot be raised. */
const MOST_STOP_STRINGS = 64;
const MOST_STOP_LENGTH = 1024;

export function checkStop(stop: readonly string[]): void {
  checkCount("stop", stop.length, MOST_STOP_STRINGS, "stop strings");
  for (const text of stop) checkCount("stop", text.length, MOST_STOP_LENGTH, "characters in a stop string");
}

/** Checks what only reading shows: the tools inside namespaces, and the JSON inside strings. */
export function checkConversation({ tools, messages, stop }: Conversation, limits: GatewayLimits): void {
  checkCount("tools", tools.length, limits.tools);
  checkCount("messages", messages.length, limits.messages);
  checkStop(stop);
  const calls = messages.flatMap((message) => (message.role === "assistant" && message.tool_calls) || []);
  checkCount("messages", calls.length, limits.messages, "past calls");
  const checkArguments = shapeCheck(limits, "Past calls' arguments");
  for (const call of calls) checkArguments(call.function.arguments);
}

/**
 * Checks JSON texts before they are parsed. What reads them afterwards is recursive, and spends far more on a value
 * than on a character. The values of all the texts count together.
 */
export function shapeCheck(limits: GatewayLimits, subject: string): (json: string) => void {
  const past = (limit: "nesting" | "values") =>
    new RequestError("", `${subject} must not pass the ${limit} limit, ${limits[limit]}.`);
  let values = 0;
  return (json) => {
    const structure = /["[\]{},]/g;
    let depth = 0;
    while (structure.test(json)) {
      const found = json[structure.lastIndex - 1];
      if (found === '"') structure.lastIndex = endOfString(json, structure.lastIndex);
      else if (found === "]" || found === "}") depth--;
      else if (++values > limits.values) throw past("values");
      else if (found !== "," && ++depth > limits.nesting) throw past("nesting");
    }
  };
}

/** The place after the quote that closes a string. A quote after an odd number of backslashes closes nothing. */
function endOfString(json: string, from: number): number {
  for (let quote = json.indexOf('"', from); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return json.length;
}
