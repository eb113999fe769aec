/** A bare name, then arguments between special tokens. */
import type { Format } from "../types.js";
import { writes } from "./shared.js";

/** Upstage Solar Open 2. Source: vLLM's parser, and ports of the model's renderer. */
export const solarOpen2: Format = {
  name: "solar_open2",
  sample:
    "<|think:start|>Check.<|think:end|><|tool_call:start|>get_weather\n" +
    "<|tool_arg:start|>city<|tool_arg:value|>Oslo<|tool_arg:end|>\n<|tool_call:end|><|im:end|>",
  specialTokens: [
    "<|think:start|>",
    "<|think:end|>",
    "<|tool_call:start|>",
    "<|tool_arg:start|>",
    "<|tool_arg:value|>",
    "<|tool_arg:end|>",
    "<|tool_call:end|>",
  ],
  reasoning: [{ open: "<|think:start|>", close: "<|think:end|>" }],
  // Upstage's own parser moves a call out of open reasoning.
  callsInReasoning: true,
  endOfTurn: ["<|im:end|>"],
  calls: [
    {
      open: "<|tool_call:start|>{bare-name}",
      body: { type: "tagged", open: "<|tool_arg:start|>{key}<|tool_arg:value|>", close: "<|tool_arg:end|>" },
      close: "<|tool_call:end|>",
    },
  ],
  writes: writes({
    call: "<|tool_call:start|>{name}\n{arguments}<|tool_call:end|>",
    between: "\n",
    parameter: "<|tool_arg:start|>{key}<|tool_arg:value|>{value}<|tool_arg:end|>\n",
  }),
};
