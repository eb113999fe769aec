/** `<function=name>` with `<parameter=key>` tags, inside a wrapper. */

import type { Call, Format, TaggedBody } from "../types.js";
import type { CallLayout } from "../written-form.js";
import { looseInvoke } from "./invoke.js";
import { allPython, callObject, sampleThink, tags, think, thinkTokens, writes } from "./shared.js";

/** One call inside `<wrapper>`. Models at times write a JSON object in place of the parameters, or a key as content. */
export function functionCall(wrapper: string, layout: Pick<TaggedBody, "padded">): Call {
  return {
    open: [`<${wrapper}>`, "<function={name}>"],
    body: [
      {
        type: "tagged",
        open: "<parameter={key}>",
        declaredOpen: '<parameter name="{key}">',
        lenientOpen: "<{key}>",
        close: "</parameter>",
        ...layout,
      },
      { type: "json" },
      { type: "tagged", open: "<parameter>{key}</parameter>", needsSchema: true, close: "</parameter>", ...layout },
    ],
    close: ["</function>", `</${wrapper}>`],
  };
}

/** For `lenient`: another family's tags, and a call object whose first member is half a tag. */
export const mixedCalls: NonNullable<Format["calls"]> = [
  { ...looseInvoke({ padded: true }), where: "line", wholeAnswer: true },
  {
    wholeAnswer: true,
    open: [
      "<tool_call>",
      { oneOf: ['{"function={name}"', '{"name="{name}"'] },
      { optional: [",", { oneOf: ['"arguments"', '"parameters"', '"args"'] }, ":"] },
    ],
    body: { type: "json" },
    close: ["}", "</tool_call>"],
  },
];

/** These models drop the wrapper, and fall back to the call object of Qwen3. */
const callsWithSlips = (layout: Pick<TaggedBody, "padded">): NonNullable<Format["calls"]> => [
  { ...functionCall("tool_call", layout), wrapperMissable: true },
  { ...tags("tool_call"), ...callObject, tolerated: true },
  { open: ["<tool_call>", "<function={name}", "/>"], close: "</tool_call>", tolerated: true },
  { where: "segment", open: ["<function={name}", "/>"], needsTools: true, tolerated: true },
  {
    ...functionCall("tool_call", layout),
    open: ["<tool_call>", { oneOf: ["function={name}>", "<function>{name}</function>"] }],
    needsTools: true,
    tolerated: true,
  },
];

/** For `lenient`: the parameter's tag for the function's, and names in attributes. */
const dialects: NonNullable<Format["calls"]> = [
  { ...functionCall("tool_call", { padded: true }), open: ["<tool_call>", "<parameter={name}>"] },
  { ...functionCall("tool_call", { padded: true }), open: "<parameter={name}>", where: "line" },
  {
    open: ["<tool_call>", '<function name="{name}">'],
    body: {
      type: "tagged",
      open: { oneOf: ['<param name="{key}">', '<parameter name="{key}">'] },
      close: { oneOf: ["</param>", "</parameter>"] },
      padded: true,
    },
    close: ["</function>", "</tool_call>"],
    wrapperMissable: true,
  },
];

/** `gap` stands between tags, and `pad` around each value. */
function written(wrapper: string, gap: string, pad: string): CallLayout {
  return {
    call: `<${wrapper}>${gap}<function={name}>${gap}{arguments}</function>${gap}</${wrapper}>`,
    between: gap,
    parameter: `<parameter={key}>${pad}{value}${pad}</parameter>${gap}`,
    python: ["booleans", "null"],
  };
}

const padded = written("tool_call", "\n", "\n");

const base: Format = {
  sample: `${sampleThink}\n\n<tool_call>\n<function=get_weather>\n<parameter=city>\nOslo\n</parameter>\n</function>\n</tool_call><|im_end|>`,
  specialTokens: [...thinkTokens, "<tool_call>", "</tool_call>"],
  reasoning: think,
  // Qwen3.5 skips `</think>` before a call.
  callsInReasoning: true,
  endOfTurn: ["<|im_end|>"],
  calls: callsWithSlips({ padded: true }),
  lenient: { calls: [...mixedCalls, ...dialects] },
  writes: writes(padded),
};

/** Qwen3-Coder, Qwen3.5 and later, Nemotron 3. Source: their chat templates. */
export const qwen3Coder: Format = {
  name: "qwen3_coder",
  aliases: [
    "qwen3_xml",
    "qwen3.5",
    "nemotron",
    "nemotron3",
    "qwen3-coder",
    "ornith",
    "nemotron-3-nano",
    "nemotron-3.5-nano",
  ],
  ...base,
  endOfTurn: ["<|im_end|>", "<|endoftext|>"],
};

/** Step 3.5 Flash, 3.7 and 5. Source: the Step 3.5 chat template. */
export const step3p5: Format = {
  name: "step3p5",
  aliases: ["step5", "step"],
  ...base,
  startInReasoning: "unknown",
  endOfTurn: ["<|im_end|>", "<|EOT|>"],
  writes: writes({ ...padded, between: "" }),
};

/** Xiaomi MiMo V2, whose values are not padded. Source: vLLM's parser. */
export const mimo: Format = {
  name: "mimo",
  ...base,
  sample: `${sampleThink}<tool_call><function=get_weather><parameter=city>Oslo</parameter></function></tool_call><|im_end|>`,
  calls: callsWithSlips({}),
  writes: writes(written("tool_call", "", "")),
};

/** ByteDance Seed-OSS, whose values are not padded. Source: its chat template. */
export const seedOss: Format = {
  name: "seed_oss",
  sample:
    "<seed:think>Check.</seed:think>\n<seed:tool_call>\n<function=get_weather>\n" +
    "<parameter=city>Oslo</parameter>\n</function>\n</seed:tool_call><seed:eos>",
  specialTokens: ["<seed:think>", "</seed:think>", "<seed:tool_call>", "</seed:tool_call>"],
  reasoning: [tags("seed:think")],
  callsInReasoning: true,
  endOfTurn: ["<seed:eos>"],
  calls: [functionCall("seed:tool_call", {})],
  writes: writes({ ...written("seed:tool_call", "\n", ""), python: allPython }),
};
