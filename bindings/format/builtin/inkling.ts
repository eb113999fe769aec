/** Messages whose header names their kind. */
import type { Call, Format, Pattern } from "../types.js";

const call: Call = { body: { type: "call-object", argumentKeys: ["args"] }, close: "<|end_message|>" };
/** A header may name its author or tool before the token that gives its kind. */
const header = (kind: string): Pattern => [{ optional: "{skip}" }, `<|content_${kind}|>`];

const between = "<|end_message|><|message_model|>";

/** Thinking Machines Inkling. Source: a translation of the model's renderer, and vLLM's parser. */
export const inkling: Format = {
  name: "inkling",
  sample:
    "<|content_thinking|>Check.<|end_message|><|message_model|>get_weather<|content_invoke_tool_json|>" +
    '{"name":"get_weather","args":{"city":"Oslo"}}<|end_message|><|content_model_end_sampling|>',
  specialTokens: [
    "<|message_model|>",
    "<|content_thinking|>",
    "<|content_text|>",
    "<|content_invoke_tool_json|>",
    "<|end_message|>",
  ],
  callsInReasoning: true,
  endOfTurn: ["<|end_message|>", "<|content_model_end_sampling|>"],
  messages: {
    start: "<|message_model|>",
    headers: [
      { header: header("thinking"), holds: "reasoning" },
      { header: header("text"), holds: "text" },
      { header: header("invoke_tool_json"), holds: "calls" },
    ],
  },
  // A call's kind token may also cut another message short.
  calls: [
    { where: "message", ...call },
    { open: "<|content_invoke_tool_json|>", ...call, tolerated: true },
  ],
  writes: {
    calls: [
      {
        call: '{name}<|content_invoke_tool_json|>{"name":"{name}","args":{arguments}}',
        between,
        compact: true,
        sortKeys: true,
      },
    ],
    messages: { reasoning: "<|content_thinking|>", text: "<|content_text|>", between },
    end: "<|end_message|>",
  },
};
