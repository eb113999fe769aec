/** Each upstream's words for why it stopped, and for what it used. */
import type { Usage } from "../protocols/encoder.js";
import type { FinishReason } from "../shared/events.js";
import { isObject, type JsonObject } from "../shared/json.js";
import { UpstreamError } from "./records.js";

/** An unknown word gives no reason, under which the parser takes an open call as cut. */
export function readReason(word: unknown): FinishReason | undefined {
  switch (word) {
    case "stop":
    case "eos":
    case "eos_token":
    case "word":
    case "stop_sequence":
    case "end_turn":
    case "tool_calls":
    case "function_call":
      return "stop";
    case "length":
    case "limit":
    case "max_tokens":
    case "model_length":
    case "repetition":
      return "length";
    case "abort":
    case "cancelled":
    case "error":
    case "content_filter":
      throw new UpstreamError(`The upstream gave up on the reply, with the finish reason "${word}".`);
    default:
      return undefined;
  }
}

export function readUsage(frame: JsonObject): Usage | undefined {
  const { usage } = frame;
  if (isObject(usage))
    return counted(
      usage.prompt_tokens,
      usage.completion_tokens,
      isObject(usage.prompt_tokens_details) && usage.prompt_tokens_details.cached_tokens,
      isObject(usage.completion_tokens_details)
        ? usage.completion_tokens_details.reasoning_tokens
        : usage.reasoning_tokens,
    );
  if (frame.done === true) return counted(frame.prompt_eval_count, frame.eval_count);
  if (frame.stop === true) return counted(frame.tokens_evaluated, frame.tokens_predicted);
  return undefined;
}

function counted(input: unknown, output: unknown, cached?: unknown, reasoning?: unknown): Usage | undefined {
  if (typeof input !== "number" && typeof output !== "number") return undefined;
  return {
    inputTokens: typeof input === "number" ? input : 0,
    outputTokens: typeof output === "number" ? output : 0,
    ...(typeof cached === "number" && { cachedTokens: cached }),
    ...(typeof reasoning === "number" && { reasoningTokens: reasoning }),
  };
}
