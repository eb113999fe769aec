/** Calls written as Python: `f(a=1)`. */

import type { Call, Format } from "../types.js";
import { llamaEndOfTurn } from "./llama.js";
import {
  allPython,
  bracketless,
  callObject,
  list,
  sampleThink,
  tags,
  think,
  thinkTokens,
  writes,
  writtenList,
} from "./shared.js";

const pythonCall: Call = { open: "{name}", body: { type: "python" } };
const joined = { calls: [pythonCall], separator: ";", joiner: "," };
const sampleCall = 'get_weather(city="Oslo")';

const written = (open = "", close = "") => ({ ...writtenList(open, close, "{name}{arguments}"), python: allPython });
const wrapped = written("<|python_start|>", "<|python_end|>");

const llama: Format = {
  specialTokens: ["<|python_tag|>", "<|python_start|>", "<|python_end|>"],
  reasoning: think,
  endOfTurn: llamaEndOfTurn,
  calls: [
    { where: "bare", ...list(pythonCall) },
    // Without brackets, only a tool's name tells a call from prose.
    { where: "bare-segment", needsTools: true, ...joined, tolerated: true },
    list(pythonCall, "<|python_tag|>"),
    list(pythonCall, "<|python_start|>", "<|python_end|>"),
    { ...bracketless(pythonCall, "<|python_start|>", "<|python_end|>"), needsTools: true },
    { open: "<|python_tag|>", needsTools: true, ...joined, tolerated: true },
  ],
};

/** Llama 3.2 1B and 3B, ToolACE. Source: Meta's prompt guide and vLLM's template. */
export const pythonic: Format = {
  name: "pythonic",
  sample: `[${sampleCall}]<|eot_id|>`,
  ...llama,
  writes: writes(written(), written("<|python_tag|>")),
};

/** Llama 4 Scout and Maverick. Source: vLLM's template. */
export const llama4Pythonic: Format = {
  name: "llama4_pythonic",
  sample: `<|python_start|>[${sampleCall}]<|python_end|><|eot|>`,
  ...llama,
  writes: writes(wrapped, written()),
};

/** Olmo 3: one call a line. Source: Ollama's renderer. */
export const olmo3: Format = {
  name: "olmo3",
  aliases: ["olmo3-think"],
  sample: `${sampleThink}\n\n<function_calls>${sampleCall}</function_calls><|im_end|>`,
  specialTokens: ["<function_calls>", "</function_calls>"],
  reasoning: think,
  endOfTurn: ["<|im_end|>", "<|endoftext|>"],
  calls: [{ ...tags("function_calls"), calls: [pythonCall] }],
  writes: writes({ open: "<function_calls>", call: "{name}{arguments}", between: "\n", close: "</function_calls>" }),
};

const lfmTokens = ["<|tool_call_start|>", "<|tool_call_end|>"] as const;

/** LFM2 and LFM2.5, which write JSON when the system prompt asks. Source: the LFM2.5 chat template. */
export const lfm2: Format = {
  name: "lfm2",
  aliases: ["lfm2-thinking"],
  sample: `${sampleThink}<|tool_call_start|>[get_weather(city='Oslo')]<|tool_call_end|><|im_end|>`,
  specialTokens: [...thinkTokens, ...lfmTokens],
  reasoning: think,
  endOfTurn: ["<|im_end|>"],
  calls: [
    { ...list(pythonCall, ...lfmTokens), calls: [pythonCall, callObject] },
    { ...bracketless(pythonCall, ...lfmTokens), calls: [pythonCall, callObject] },
  ],
  writes: writes(
    { ...written(...lfmTokens), python: ["booleans", "null", "strings", "lists"] },
    { ...writtenList(...lfmTokens), body: "call-object" },
  ),
};
