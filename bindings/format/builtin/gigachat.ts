/** One call object after an opener, with no closer. */
import type { Format } from "../types.js";
import { callObject, sampleObject, think, writes, writtenObject } from "./shared.js";

/** GigaChat 3 and 3.1. Source: their chat templates. */
export const gigachat3: Format = {
  name: "gigachat3",
  sample: `<|function_call|>${sampleObject}<|message_sep|>\n\n`,
  specialTokens: ["<|function_call|>", "<|role_sep|>", "<|message_sep|>"],
  reasoning: think,
  endOfTurn: ["<|message_sep|>", "</s>"],
  calls: [
    { open: "<|function_call|>", ...callObject },
    // GigaChat 3 ends its text's message, then opens another whose role is `function call`.
    { where: "segment", open: "function call<|role_sep|>", ...callObject },
  ],
  writes: writes(
    { call: `<|function_call|>${writtenObject()}` },
    { call: `<|message_sep|>\n\nfunction call<|role_sep|>\n${writtenObject()}` },
  ),
};
