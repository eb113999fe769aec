/** Python calls in a code fence between two tokens. */
import type { Format } from "../types.js";
import { writes } from "./shared.js";

const [start, end] = ["<|tool_call_start|>", "<|tool_call_end|>"];
const [open, close] = [`${start}\n\`\`\`python\n`, `\n\`\`\`\n${end}`];

/** MiniCPM3: one Python call a line, in a code fence between two tokens. Source: its chat template. */
export const minicpm3: Format = {
  name: "minicpm3",
  sample: `<|thought_start|>\nCheck.<|thought_end|>\n${open}get_weather(city="Oslo")${close}\n<|im_end|>`,
  specialTokens: ["<|thought_start|>", "<|thought_end|>", start, end],
  reasoning: [{ open: "<|thought_start|>", close: "<|thought_end|>" }],
  endOfTurn: ["<|im_end|>"],
  calls: [{ open: [start, "```python"], calls: [{ open: "{name}", body: { type: "python" } }], close: ["```", end] }],
  writes: writes({ open, call: "{name}{arguments}", between: "\n", close, compact: true }),
};
