/** One call object between an opener and a closer. */

import type { Format } from "../types.js";
import { functionCall, mixedCalls } from "./qwen-coder.js";
import {
  callObject,
  list,
  sampleObject,
  sampleThink,
  tags,
  think,
  thinkTokens,
  writes,
  writtenObject,
} from "./shared.js";

const toolCall = { ...tags("tool_call"), ...callObject };
const taggedCall = functionCall("tool_call", { padded: true });
const sampleCall = `<tool_call>\n${sampleObject}\n</tool_call>`;

const written = (tag: string) => ({ call: `<${tag}>\n${writtenObject()}\n</${tag}>` });

const base = {
  specialTokens: [...thinkTokens, "<tool_call>", "</tool_call>"],
  reasoning: think,
  calls: [toolCall],
  writes: writes({ ...written("tool_call"), between: "\n" }),
} satisfies Format;

/** Hermes 2 Pro and 3, Qwen2.5, QwQ, Qwen3. Source: their chat templates. */
export const hermes: Format = {
  name: "hermes",
  aliases: ["qwen", "qwen25", "qwen3", "nous", "qwen3-thinking", "qwen3-vl-instruct", "qwen3-vl-thinking"],
  sample: `${sampleThink}\n\n${sampleCall}<|im_end|>`,
  ...base,
  // Qwen3 at times calls a tool without closing its reasoning.
  callsInReasoning: true,
  endOfTurn: ["<|im_end|>", "<|endoftext|>"],
  calls: [
    toolCall,
    { ...list(callObject, "<tool_call>", "</tool_call>"), tolerated: true },
    // Later Qwen models slip into Qwen3-Coder's tags.
    { ...taggedCall, tolerated: true },
    // Small models drop the tags, or copy the way a client wrote an earlier call into the prompt.
    { where: "bare", needsTools: true, calls: [callObject], separator: ";", joiner: ",", tolerated: true },
    {
      where: "bare",
      needsTools: true,
      open: ["[Calling tool:", "{name}("],
      body: { type: "json" },
      close: ")]",
      tolerated: true,
    },
  ],
  lenient: { calls: [...mixedCalls, { ...taggedCall, open: "<function={name}>", where: "line" }] },
};

/** Granite 4.0. Source: its chat template. */
export const granite4: Format = {
  name: "granite4",
  sample: `${sampleCall}<|end_of_text|>`,
  ...base,
  endOfTurn: ["<|end_of_text|>"],
};

/** ERNIE-4.5 Thinking. Source: vLLM's and FastDeploy's parsers. */
export const ernie45: Format = {
  name: "ernie45",
  sample: `${sampleThink}\n\n${sampleCall}\n<|im_end|>`,
  ...base,
  specialTokens: [...base.specialTokens, "<response>", "</response>"],
  startInReasoning: "unknown",
  endOfTurn: ["<|im_end|>"],
  // The line break inside each tag is layout, and not always written.
  wrappers: [{ open: { oneOf: ["<response>\n", "<response>"] }, close: { oneOf: ["\n</response>", "</response>"] } }],
};

/** LongCat-Flash. Source: vLLM's parser. */
export const longcat: Format = {
  name: "longcat",
  sample: `<longcat_think>Check.</longcat_think>\n<longcat_tool_call>\n${sampleObject}\n</longcat_tool_call></longcat_s>`,
  specialTokens: ["<longcat_think>", "</longcat_think>", "<longcat_tool_call>", "</longcat_tool_call>"],
  reasoning: [tags("longcat_think")],
  endOfTurn: ["</longcat_s>"],
  calls: [{ ...tags("longcat_tool_call"), ...callObject }],
  writes: writes(written("longcat_tool_call")),
};

/** InternLM2, InternLM2.5, Intern-S1. Source: vLLM's template and SGLang's parser. */
export const internlm: Format = {
  name: "internlm",
  aliases: ["interns1"],
  sample: `<|action_start|><|plugin|>\n${sampleObject}<|action_end|><|im_end|>`,
  specialTokens: [...thinkTokens, "<|action_start|>", "<|plugin|>", "<|action_end|>"],
  reasoning: think,
  endOfTurn: ["<|im_end|>"],
  // Some detokenizers put a space between the two tokens. With `<|interpreter|>` as the second, it is no call.
  calls: [{ open: ["<|action_start|>", "<|plugin|>"], ...callObject, close: "<|action_end|>" }],
  // vLLM's template writes the first key, and the prompt of Intern-S1 asks for the second.
  writes: writes(
    ...["arguments", "parameters"].map((key) => ({
      call: `<|action_start|><|plugin|>\n${writtenObject(key)}<|action_end|>`,
    })),
  ),
};
