/** Call objects in a list, with reasoning marked in words. */
import type { Format } from "../types.js";
import { list, sampleObject, tags, writes, writtenList } from "./shared.js";

/**
 * ServiceNow Apriel 1.5 and 1.6 Thinker, which frame their reasoning and answer in plain words. Source: their chat
 * templates.
 */
export const apriel: Format = {
  name: "apriel",
  sample: `Here are my reasoning steps:\nCheck.[BEGIN FINAL RESPONSE]\n<tool_calls>[${sampleObject}]</tool_calls>\n<|end|>`,
  specialTokens: ["<tool_calls>", "</tool_calls>", "[BEGIN FINAL RESPONSE]", "[END FINAL RESPONSE]"],
  reasoning: [{ open: "Here are my reasoning steps:", close: "[BEGIN FINAL RESPONSE]" }, tags("thinking")],
  endOfTurn: ["<|end|>"],
  ignore: [{ marker: "[END FINAL RESPONSE]" }],
  calls: [list({ body: { type: "call-object", idKeys: ["id"] } }, "<tool_calls>", "</tool_calls>")],
  writes: writes(writtenList("<tool_calls>", "</tool_calls>")),
};
