/** Messages with `<atem:invoke>` calls. */
import type { Format } from "../types.js";
import { eachWithin, namespacedInvoke, sampleInvoke, writtenInvoke } from "./invoke.js";
import { tags } from "./shared.js";

const between = "<|eom|><|start|>assistant";
const call = eachWithin(
  " to={name}<|message|><atem:function_calls>\n",
  writtenInvoke("atem:", "\n"),
  "\n</atem:function_calls>",
);

export const written = {
  calls: [{ ...call, between }],
  messages: { reasoning: " to=self<|message|>", text: " to=user<|message|>", between },
};

/** Meta Muse Glimmer: a message's recipient says what it holds. Source: its chat template. */
export const museGlimmer: Format = {
  name: "muse_glimmer",
  aliases: ["muse", "glimmer"],
  sample:
    " to=self<|message|>Check.<|eom|><|start|>assistant to=get_weather<|message|>" +
    `<atem:function_calls>\n${sampleInvoke("atem:")}\n</atem:function_calls><|eot|>`,
  specialTokens: ["<|start|>", "<|message|>", "<|eom|>", "<|eot|>"],
  endOfTurn: ["<|eom|>", "<|eot|>"],
  messages: {
    start: "<|start|>assistant",
    headers: [
      { header: ["to={skip=self}", "<|message|>"], holds: "reasoning" },
      { header: ["to={skip=user}", "<|message|>"], holds: "text" },
      // The recipient is at times wrong or absent, so the invoke names the call.
      { header: [{ optional: "to={skip}" }, "<|message|>"], holds: "calls" },
    ],
  },
  calls: [{ where: "message", ...tags("atem:function_calls"), calls: [namespacedInvoke("atem:")] }],
  // The template advertises a tool with no namespace as `f.*`.
  nameSlips: ["doubled"],
  writes: written,
};
