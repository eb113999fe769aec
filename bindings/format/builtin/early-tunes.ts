/** Early fine-tunes for calling tools, each with markup of its own. */
import type { Format } from "../types.js";
import { callObject, list, sampleArguments, sampleObject, think, writes, writtenList } from "./shared.js";

const between = "\n<|from|>assistant\n<|recipient|>";

/** Functionary v2: each message names its recipient, and `all` is the user. Source: the v2.2 chat template. */
export const functionaryV2: Format = {
  name: "functionary_v2",
  sample: `get_weather\n<|content|>${sampleArguments}<|stop|>`,
  specialTokens: ["<|from|>", "<|recipient|>", "<|content|>"],
  endOfTurn: ["<|stop|>", "\n<|from|>assistant"],
  messages: { start: "<|recipient|>", headers: [{ header: ["{skip=all}", "<|content|>"], holds: "text" }] },
  calls: [{ where: "header", open: ["{name}", "<|content|>"], body: { type: "json" } }],
  writes: {
    calls: [{ call: "{name}\n<|content|>{arguments}", between }],
    messages: { text: "all\n<|content|>", between },
  },
};

/** FireFunction v2. Source: its chat template. */
export const firefunctionV2: Format = {
  name: "firefunction_v2",
  sample: `functools[${sampleObject}]<|eot_id|>`,
  specialTokens: [],
  reasoning: think,
  endOfTurn: ["<|eot_id|>"],
  calls: [{ ...list(callObject), open: "functools[" }],
  writes: writes(writtenList("functools")),
};
