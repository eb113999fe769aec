/** Messages whose calls have an id, a name and JSON. */
import type { Format } from "../types.js";
import { sampleArguments } from "./shared.js";

const start = "<|begin|>assistant";
const token = (part: string) => `<|tool_call:${part}|>`;
const callParts = [token("begin"), "{id}", token("name"), "{name}", token("args")];

/** Upstage Solar Open 100B, whose turn is a run of messages. Source: its chat template. */
export const solarOpen: Format = {
  name: "solar_open",
  sample:
    `<|think|>Check.<|end|>${start}<|tool_calls|>${token("begin")}call00000${token("name")}get_weather` +
    `${token("args")}${sampleArguments}${token("end")}<|calls|>`,
  specialTokens: [
    "<|begin|>",
    "<|think|>",
    "<|content|>",
    "<|tool_calls|>",
    "<|end|>",
    ...["begin", "name", "args", "end"].map(token),
  ],
  endOfTurn: ["<|end|>", "<|calls|>"],
  messages: {
    start,
    headers: [
      { header: "<|think|>", holds: "reasoning" },
      { header: "<|content|>", holds: "text" },
      { header: "<|tool_calls|>", holds: "calls" },
    ],
  },
  calls: [{ where: "message", open: callParts, body: { type: "json" }, close: token("end") }],
  writes: {
    calls: [{ open: "<|tool_calls|>", call: `${callParts.join("")}{arguments}${token("end")}` }],
    messages: { reasoning: "<|think|>", text: "<|content|>", between: `<|end|>${start}` },
  },
};
