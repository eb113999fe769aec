/** Llama's JSON calls, and the fine-tunes that keep its tokens. */

import type { Call, Format, Section } from "../types.js";
import { callObject, sampleArguments, think, writes, writtenObject } from "./shared.js";

/** Llama 3's tokens, then Llama 4's. */
export const llamaEndOfTurn = ["<|eot_id|>", "<|eom_id|>", "<|eot|>", "<|eom|>"];

const functionTag: Call = { open: "<function={name}>", body: { type: "json" }, close: "</function>" };
const writtenTag = { call: "<function={name}>{arguments}</function>" };
const writtenObjects = { call: writtenObject("parameters"), between: "; " };
const objects: Section = { calls: [callObject], separator: ";", joiner: "," };

/** Llama 3.1 to 3.3, and Llama 4 with a JSON prompt. Source: the Llama 3.1 chat template. */
export const llama3Json: Format = {
  name: "llama3_json",
  aliases: ["llama4_json", "llama3", "llama4", "llama"],
  sample: `<|python_tag|>{"name": "get_weather", "parameters": ${sampleArguments}}<|eom_id|>`,
  specialTokens: ["<|python_tag|>"],
  reasoning: think,
  endOfTurn: [...llamaEndOfTurn, "<|end_of_text|>"],
  calls: [
    { where: "bare", ...objects },
    { open: "<|python_tag|>", ...objects },
    { calls: [functionTag], separator: ";" },
  ],
  writes: writes(
    writtenObjects,
    { ...writtenObjects, open: "<|python_tag|>" },
    // vLLM's template for Llama 4 puts nothing between calls.
    { ...writtenObjects, between: "" },
    { ...writtenTag, body: "json" },
  ),
};

/** Functionary v3.1. Source: its chat template. */
export const functionaryV31: Format = {
  name: "functionary_v31",
  aliases: ["functionary", "meetkai"],
  sample: `<function=get_weather>${sampleArguments}</function><|eom_id|>`,
  specialTokens: [],
  reasoning: think,
  endOfTurn: ["<|eot_id|>", "<|eom_id|>"],
  calls: [functionTag],
  writes: writes(writtenTag),
};

/** Functionary v3.2: each part is `>>>`, a recipient and a body. Source: its chat template. */
export const functionaryV32: Format = {
  name: "functionary_v32",
  sample: `>>>get_weather\n${sampleArguments}<|eot_id|>`,
  specialTokens: [],
  reasoning: think,
  endOfTurn: ["<|eot_id|>"],
  // The recipient `all` is the user. The prompt holds the first `>>>`.
  ignore: [
    { marker: ">>>all\n", startsAnswer: true },
    { marker: "all\n", where: "output" },
  ],
  calls: [
    // `>>>` is also Python's prompt.
    { open: ">>>{name}\n", body: { type: "json" }, tentative: true },
    { where: "bare-output", open: "{name}\n", body: { type: "json" } },
  ],
  writes: { calls: [{ call: "{name}\n{arguments}", between: ">>>" }], messages: { text: "all\n", between: ">>>" } },
};
