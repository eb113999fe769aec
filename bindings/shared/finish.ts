/** What the words for the end of an output mean, whichever server or SDK says them. */
import type { FinishReason } from "./events.js";

const CLEAN_STOPS: readonly unknown[] =
  "stop eos eos_token end_turn tool_calls tool-calls tool_use function_call".split(" ");
const LIMITS: readonly unknown[] =
  "length limit max_tokens max_output_tokens model_length model_context_window_exceeded repetition".split(" ");

/** Any other word, such as `content_filter` or `stop_sequence`, gives no reason: the output may have ended anywhere. */
export const finishReasonOf = (word: unknown): FinishReason | undefined =>
  CLEAN_STOPS.includes(word) ? "stop" : LIMITS.includes(word) ? "length" : undefined;
