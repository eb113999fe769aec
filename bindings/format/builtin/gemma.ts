/** `call:name{key:value}`, with raw strings between two quote tokens. */

import type { Body, Format } from "../types.js";
import { writes } from "./shared.js";

const body: Body = { type: "delimited", quote: '<|"|>' };

/** Gemma 4. Source: its chat template. */
export const gemma4: Format = {
  name: "gemma4",
  aliases: ["gemma4-no-thinking"],
  sample:
    '<|channel>thought\nCheck.<channel|><|tool_call>call:get_weather{city:<|"|>Oslo<|"|>}<tool_call|><|tool_response>',
  specialTokens: ["<|channel>", "<channel|>", "<|tool_call>", "<tool_call|>", '<|"|>'],
  reasoning: [{ open: { oneOf: ["<|channel>thought", "<|channel>"] }, close: "<channel|>", anywhere: true }],
  ignore: [{ marker: { oneOf: ["<|channel>response\n", "<|channel>response"] }, startsAnswer: true }],
  callsInReasoning: true,
  // After its calls, the model opens the tool's response.
  endOfTurn: ["<|tool_response>", "<turn|>"],
  calls: [{ open: ["<|tool_call>", "call:{name}"], body, close: "<tool_call|>", wrapperHoldsMany: true }],
  lenient: {
    // The label comes without its opener, when the prompt or a server has taken that.
    reasoning: [{ open: "thought\n", close: "<channel|>" }],
    calls: [
      // Servers strip the opener, and small models drop `call:` too.
      {
        where: "bare-segment",
        wholeAnswer: true,
        calls: [{ open: { oneOf: ["call:{name}", "{name}"] }, body }],
        close: "<tool_call|>",
      },
    ],
  },
  writes: writes({ call: "<|tool_call>call:{name}{arguments}<tool_call|>", compact: true, sortKeys: true }),
};

/** FunctionGemma. Source: Ollama's renderer. */
export const functiongemma: Format = {
  name: "functiongemma",
  sample:
    "<start_function_call>call:get_weather{city:<escape>Oslo<escape>}<end_function_call><start_function_response>",
  specialTokens: ["<start_function_call>", "<end_function_call>", "<escape>"],
  endOfTurn: ["<start_function_response>", "<end_of_turn>"],
  calls: [
    {
      open: ["<start_function_call>", "call:{name}"],
      body: { type: "delimited", quote: "<escape>" },
      close: "<end_function_call>",
    },
  ],
  writes: writes({
    call: "<start_function_call>call:{name}{arguments}<end_function_call>",
    compact: true,
    sortKeys: true,
    python: ["null"],
  }),
};
