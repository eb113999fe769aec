/** Call objects in a list. */

import type { Call, Format } from "../types.js";
import {
  bracketless,
  callObject,
  list,
  sampleArguments,
  sampleObject,
  sampleThink,
  tags,
  think,
  thinkTokens,
  writes,
  writtenLines,
  writtenList,
  writtenObject,
} from "./shared.js";

const toolCallsList = list(callObject, "<tool_calls>", "</tool_calls>");
const toolCallsTokens = ["<tool_calls>", "</tool_calls>"];

/** Phi-4-mini. Source: vLLM's template, which asks for `functools[`, and accounts of the model's own tokens. */
export const phi4MiniJson: Format = {
  name: "phi4_mini_json",
  sample: `functools[${sampleObject}]<|end|>`,
  specialTokens: ["<|tool_call|>", "<|/tool_call|>"],
  reasoning: think,
  endOfTurn: ["<|end|>", "<|endoftext|>"],
  calls: [
    { ...list(callObject), open: "functools[" },
    list(callObject, "<|tool_call|>", "<|/tool_call|>"),
    // One object in place of the list.
    { open: "functools", ...callObject, tentative: true, tolerated: true },
    { ...bracketless(callObject, "<|tool_call|>", "<|/tool_call|>"), tolerated: true },
  ],
  writes: writes(writtenList("functools"), writtenList("<|tool_call|>", "<|/tool_call|>")),
};

/** Jamba 1.5. Source: vLLM's tests. */
export const jamba: Format = {
  name: "jamba",
  sample: `<tool_calls>[\n    ${sampleObject}\n]</tool_calls><|eom|>`,
  specialTokens: toolCallsTokens,
  reasoning: think,
  endOfTurn: ["<|eom|>"],
  calls: [toolCallsList],
  writes: writes(writtenLines("<tool_calls>", "</tool_calls>")),
};

/** Hunyuan-A13B. Source: vLLM's template and parser. */
export const hunyuanA13b: Format = {
  name: "hunyuan_a13b",
  sample: `${sampleThink}\n<answer>\n<tool_calls>[${sampleObject}]</tool_calls>\n</answer><|eos|>`,
  specialTokens: [...thinkTokens, ...toolCallsTokens],
  reasoning: think,
  endOfTurn: ["<|eos|>"],
  wrappers: [tags("answer")],
  // "Assistant:", which the tool prompt asks for before a plain reply.
  ignore: [{ marker: "助手：", where: "segment" }],
  calls: [toolCallsList],
  writes: writes(writtenList("<tool_calls>", "</tool_calls>")),
};

/** MiniMax-M1: one object a line. Source: its chat template. */
export const minimax: Format = {
  name: "minimax",
  sample: `${sampleThink}\n<tool_calls>\n${sampleObject}\n</tool_calls><end_of_sentence>`,
  specialTokens: [],
  reasoning: think,
  endOfTurn: ["<end_of_sentence>"],
  calls: [{ ...tags("tool_calls"), calls: [callObject] }],
  writes: writes({ open: "<tool_calls>\n", call: writtenObject(), between: "\n", close: "\n</tool_calls>" }),
};

/** Nemotron Nano v2. Source: its chat template. */
export const nemotronJson: Format = {
  name: "nemotron_json",
  sample: `${sampleThink}\n\n<TOOLCALL>[${sampleObject}]</TOOLCALL>\n<SPECIAL_12>`,
  specialTokens: [],
  reasoning: think,
  endOfTurn: ["<SPECIAL_12>"],
  calls: [list(callObject, "<TOOLCALL>", "</TOOLCALL>"), bracketless(callObject, "<TOOLCALL>", "</TOOLCALL>")],
  writes: writes(writtenList("<TOOLCALL>", "</TOOLCALL>")),
};

/** Apertus. Source: its chat template. */
export const apertus: Format = {
  name: "apertus",
  aliases: ["apertus2509"],
  sample: `<|inner_prefix|>Check.<|tools_prefix|>[{"get_weather": ${sampleArguments}}]<|tools_suffix|>`,
  specialTokens: ["<|inner_prefix|>", "<|inner_suffix|>", "<|tools_prefix|>", "<|tools_suffix|>"],
  reasoning: [{ open: "<|inner_prefix|>", close: "<|inner_suffix|>" }],
  // The template closes reasoning only before an answer.
  callsInReasoning: true,
  endOfTurn: ["<|assistant_end|>"],
  calls: [list({ body: { type: "call-object", nameIsKey: true } }, "<|tools_prefix|>", "<|tools_suffix|>")],
  writes: writes(writtenList("<|tools_prefix|>", "<|tools_suffix|>", '{"{name}": {arguments}}')),
};

/** Salesforce xLAM, on Qwen or Llama. Source: vLLM's template, which writes a bare list, and its tests. */
export const xlam: Format = {
  name: "xlam",
  sample: `${sampleThink}[${sampleObject}]<|im_end|>`,
  specialTokens: [],
  reasoning: think,
  endOfTurn: ["<|im_end|>", "<|eot_id|>"],
  calls: [
    { where: "bare", ...list(callObject) },
    { ...list(callObject, "[TOOL_CALLS]"), tolerated: true },
    { ...list(callObject, "<tool_call>", "</tool_call>"), tolerated: true },
    { where: "fence", ...list(callObject, { oneOf: ["```json", "```"] }, "```"), tolerated: true },
  ],
  writes: writes(writtenList("")),
};

const cohereTags = (name: string) => ({ open: `<|START_${name}|>`, close: `<|END_${name}|>` });
const action = cohereTags("ACTION");
const cohereCall: Call = { body: { type: "call-object", nameKeys: ["tool_name"], idKeys: ["tool_call_id"] } };

const cohere: Format = {
  sample:
    "<|START_THINKING|>Check.<|END_THINKING|><|START_ACTION|>" +
    `[\n    {"tool_call_id": "0", "tool_name": "get_weather", "parameters": ${sampleArguments}}\n]` +
    "<|END_ACTION|><|END_OF_TURN_TOKEN|>",
  specialTokens: ["THINKING", "RESPONSE", "TEXT", "ACTION"].flatMap((name) => Object.values(cohereTags(name))),
  reasoning: [cohereTags("THINKING")],
  endOfTurn: ["<|END_OF_TURN_TOKEN|>"],
  // The later models write `TEXT`, but at times the older pair.
  wrappers: [cohereTags("RESPONSE"), cohereTags("TEXT")],
  calls: [list(cohereCall, action.open, action.close), bracketless(cohereCall, action.open, action.close)],
  writes: writes(
    writtenLines(
      action.open,
      action.close,
      '{"tool_call_id": "{index}", "tool_name": "{name}", "parameters": {arguments}}',
    ),
  ),
};

/** Command R7B and Command A Reasoning. Source: the R7B chat template. */
export const cohereCommand3: Format = { name: "cohere_command3", ...cohere };

/** Command A Plus and North Mini Code. Source: their chat template. */
export const cohereCommand4: Format = { name: "cohere_command4", aliases: ["cohere"], ...cohere };
