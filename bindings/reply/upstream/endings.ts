/** Each upstream's words for why it stopped, and for what it used. */
import type { Usage } from "../../protocols/encoder.js";
import type { FinishReason } from "../../shared/events.js";
import { finishReasonOf } from "../../shared/finish.js";
import { isObject, type JsonObject } from "../../shared/json.js";
import { type FinishRecord, UpstreamError } from "./records.js";

/**
 * How the choice or native frame that holds a finish reason says that the output ended. A stop string may have cut the
 * output anywhere, as "." cuts `12.50`, so it gives no reason, though servers call it a stop.
 */
export function readEnding(word: unknown, holder: JsonObject, allowsFilter: boolean): Omit<FinishRecord, "type"> {
  if (word === "content_filter" && allowsFilter) return { filtered: true };
  const reason = readReason(word);
  if (reason === "length") return { reason };
  // vLLM, SGLang and llama.cpp. A number here is the id of an end token.
  const named = [holder.stop_reason, holder.matched_stop, holder.stopping_word].find(
    (match) => typeof match === "string" && match !== "",
  );
  if (typeof named === "string") return { stopSequence: named };
  if (word === "word" || word === "stop_sequence") return { stopSequence: "" };
  const namesMatches = "stop_reason" in holder || "matched_stop" in holder || "stopping_word" in holder;
  return word === "stop" && !namesMatches ? { reason, mayBeStopString: true } : { reason };
}

/** An unknown word gives no reason, under which the parser takes an open call as cut. */
function readReason(word: unknown): FinishReason | undefined {
  if (word === "insufficient_system_resource") throw gaveUp(word, 503);
  if (word === "abort" || word === "cancelled" || word === "error" || word === "content_filter")
    throw gaveUp(word, 502);
  return finishReasonOf(word);
}

const gaveUp = (word: string, status: number) =>
  new UpstreamError(`The upstream gave up on the reply, with the finish reason "${word}".`, status);

export function readUsage(frame: JsonObject): Usage | undefined {
  const { usage } = frame;
  // llama.cpp counts the tokens that it took from its cache here, whatever the route.
  const cached = isObject(frame.timings) ? frame.timings.cache_n : undefined;
  if (isObject(usage))
    return counted(
      usage.prompt_tokens,
      usage.completion_tokens,
      (isObject(usage.prompt_tokens_details) ? usage.prompt_tokens_details.cached_tokens : undefined) ?? cached,
      isObject(usage.completion_tokens_details)
        ? usage.completion_tokens_details.reasoning_tokens
        : usage.reasoning_tokens,
    );
  if (frame.done === true) return counted(frame.prompt_eval_count, frame.eval_count);
  if (frame.stop === true) return counted(frame.tokens_evaluated, frame.tokens_predicted, cached);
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
