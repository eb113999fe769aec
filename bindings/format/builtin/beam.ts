/** Harmony's messages with tagged arguments. */
import type { Format } from "../types.js";
import { openai, writtenMessages } from "./harmony.js";

/** Reflection Beam: Harmony's messages, with tagged arguments. Source: SGLang's response template for it. */
export const beam: Format = {
  ...openai,
  name: "beam",
  aliases: [],
  sample:
    "<|channel|>analysis<|message|>Check.<|end|><|start|>assistant to=get_weather<|channel|>analysis " +
    '<|constrain|>xml<|message|><rfl:parameter name="city">\nOslo\n</rfl:parameter><|call|>',
  calls: [
    {
      where: "header",
      open: ["to={name}", "<|channel|>", "{skip}", { optional: ["<|constrain|>", "{skip}"] }, "<|message|>"],
      body: { type: "tagged", open: '<rfl:parameter name="{key}">', close: "</rfl:parameter>", padded: true },
      // Of parallel calls, all but the last end with `<|end|>`.
      close: { oneOf: ["<|call|>", "<|end|>"] },
    },
  ],
  // The recipient is the tool's whole name.
  nameAffixes: [],
  writes: {
    calls: [
      {
        call: " to={name}<|channel|>analysis <|constrain|>xml<|message|>{arguments}",
        between: writtenMessages.between,
        parameter: '<rfl:parameter name="{key}">\n{value}\n</rfl:parameter>',
        betweenParameters: "\n",
      },
    ],
    messages: writtenMessages,
  },
};
