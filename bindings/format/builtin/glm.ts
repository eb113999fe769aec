/** A bare name, then `<arg_key>` and `<arg_value>` pairs. */

import type { Call, Format, Section, TaggedBody } from "../types.js";
import type { CallLayout } from "../written-form.js";
import { callObject, sampleThink, tags, think, writes, writtenObject } from "./shared.js";

/** Relatives decorate every tag's name in one way, such as `ifm|arg_key`. */
type Spelling = (name: string) => string;
const plain: Spelling = (name) => name;

function pairs(spell: Spelling) {
  const key = tags(spell("arg_key"));
  const value = tags(spell("arg_value"));
  return {
    type: "tagged",
    open: `${key.open}{key}${key.close}`,
    valueOpen: value.open,
    close: value.close,
  } satisfies TaggedBody;
}

function pairCall(spell: Spelling = plain): Call {
  const { open, close } = tags(spell("tool_call"));
  return { open: `${open}{bare-name}`, body: pairs(spell), close };
}

function tokens(spell: Spelling, ...others: string[]): string[] {
  return [...others, "tool_call", "arg_key", "arg_value"].flatMap((name) => Object.values(tags(spell(name))));
}

function sampleOf({ open = "", call, parameter = "", close = "" }: CallLayout): string {
  const city = parameter.replace("{key}", "city").replace("{value}", "Oslo");
  return open + call.replace("{name}", "get_weather").replace("{arguments}", city) + close;
}

/** `gap` follows the name, each key, each value and each call but the last. */
function writtenPairs(spell: Spelling, gap: string, afterName = ""): CallLayout {
  const element = (name: string, content: string) => `<${spell(name)}>${content}</${spell(name)}>`;
  return {
    call: element("tool_call", `{name}${afterName}${gap}{arguments}`),
    between: gap,
    parameter: element("arg_key", "{key}") + gap + element("arg_value", "{value}") + gap,
  };
}

function writtenSection(spell: Spelling, gap: string, afterName = ""): CallLayout {
  const { open, close } = tags(spell("tool_calls"));
  return { open: open + gap, ...writtenPairs(spell, gap, afterName), close: gap + close };
}

const oneLine = writtenPairs(plain, "");
const manyLines = writtenPairs(plain, "\n");

const base: Format = {
  specialTokens: tokens(plain, "think"),
  reasoning: think,
  callsInReasoning: true,
  calls: [pairCall()],
  writes: writes(oneLine),
};

const glm: Format = {
  ...base,
  // A turn ends with the next role's token.
  endOfTurn: ["<|observation|>", "<|user|>", "<|endoftext|>"],
  // The vision models put a box around their answer.
  ignore: [{ marker: { oneOf: ["<|begin_of_box|>", "<|end_of_box|>"] } }],
  calls: [pairCall(), { ...tags("tool_call"), ...callObject, tolerated: true }],
};

/** GLM-4.5 and 4.6. Source: the GLM-4.6 chat template. */
export const glm45: Format = {
  name: "glm45",
  aliases: ["glm", "glm-ocr"],
  sample: `${sampleThink}\n${sampleOf(manyLines)}<|observation|>`,
  ...glm,
  writes: writes(manyLines),
};

/** GLM-4.7 and 5. Source: the GLM-4.7-Flash chat template. */
export const glm47: Format = {
  name: "glm47",
  aliases: ["glm4", "glm-4.7"],
  sample: `${sampleThink}${sampleOf(oneLine)}<|observation|>`,
  ...glm,
};

/** Poolside Laguna, which at times writes JSON after the name or in place of it. Source: its chat templates. */
export const poolsideV1: Format = {
  name: "poolside_v1",
  aliases: ["poolside-v1", "laguna"],
  sample: `${sampleThink}${sampleOf(oneLine)}</assistant>`,
  ...base,
  // The second has the brackets U+3008 and U+3009.
  endOfTurn: ["</assistant>", "\u3008|EOS|\u3009"],
  calls: [
    { ...pairCall(), body: [pairs(plain), { type: "json" }] },
    { ...tags("tool_call"), ...callObject, tolerated: true },
  ],
};

/** Ling 3.0. Source: its chat template. */
export const ling3: Format = {
  name: "ling3",
  sample: `${sampleThink}<tool_call>get_weather\n<arg_key>city</arg_key>\n<arg_value>Oslo</arg_value>\n</tool_call><|role_end|>`,
  ...base,
  endOfTurn: ["<|role_end|>"],
  writes: writes({
    call: "<tool_call>{name}\n{arguments}\n</tool_call>",
    between: "\n",
    parameter: "<arg_key>{key}</arg_key>\n<arg_value>{value}</arg_value>",
  }),
};

const ifm: Spelling = (name) => `ifm|${name}`;
const ifmSection = writtenSection(ifm, "\n");
const efforts = ["think", "think_fast", "think_faster"];

/** IFM K2 Horizon. The request picks pairs, typed pairs or a call object. Source: its chat template. */
export const k2Horizon: Format = {
  name: "k2_horizon",
  sample: `<ifm|think>Check.</ifm|think>${sampleOf(ifmSection)}<|ifm|im_end|>`,
  specialTokens: tokens(ifm, ...efforts, "tool_calls", "arg_type"),
  reasoning: efforts.map((effort) => tags(ifm(effort))),
  callsInReasoning: true,
  startInReasoning: "unknown",
  endOfTurn: ["<|ifm|im_end|>"],
  calls: [
    {
      ...tags("ifm|tool_calls"),
      calls: [
        {
          ...pairCall(ifm),
          body: {
            ...pairs(ifm),
            open: [pairs(ifm).open, { optional: "<ifm|arg_type>{type}</ifm|arg_type>" }],
            statedTypes: { string: ["string"], none: ["any"] },
          },
        },
        { ...tags("ifm|tool_call"), ...callObject },
      ],
    },
  ],
  writes: writes(
    ifmSection,
    {
      ...ifmSection,
      parameter:
        "<ifm|arg_key>{key}</ifm|arg_key>\n<ifm|arg_type>{type}</ifm|arg_type>\n<ifm|arg_value>{value}</ifm|arg_value>\n",
    },
    { ...ifmSection, call: `<ifm|tool_call>${writtenObject()}</ifm|tool_call>`, body: "call-object" },
  ),
};

const suffixed: Spelling = (name) => `${name}:opensource`;

/** Released Hy checkpoints put a suffix on every tag; the previews do not. */
function hy(endToken: string, gap: string, nameEnd?: string): Format {
  const spellings = [suffixed, plain];
  const written = (spell: Spelling) => writtenSection(spell, gap, nameEnd && `<${spell(nameEnd)}>`);
  const section = (spell: Spelling): Section => ({
    ...tags(spell("tool_calls")),
    calls: [
      nameEnd
        ? { ...pairCall(spell), open: [`<${spell("tool_call")}>{bare-name}`, { missable: `<${spell(nameEnd)}>` }] }
        : pairCall(spell),
    ],
  });
  return {
    sample: `<think:opensource>Check.</think:opensource>${sampleOf(written(suffixed))}<｜${suffixed(endToken)}｜>`,
    specialTokens: spellings.flatMap((spell) => [
      ...tokens(spell, "think", "tool_calls"),
      ...(nameEnd ? [`<${spell(nameEnd)}>`] : []),
    ]),
    reasoning: spellings.map((spell) => tags(spell("think"))),
    endOfTurn: spellings.map((spell) => `<｜${spell(endToken)}｜>`),
    calls: spellings.map(section),
    writes: writes(...spellings.map(written)),
  };
}

/** Tencent Hy3. Source: vLLM's and SGLang's parsers. */
export const hyV3: Format = { name: "hy_v3", aliases: ["hunyuan"], ...hy("hy_eos", "\n", "tool_sep") };

/** Tencent Hy4. Source: vLLM's parser. */
export const hyV4: Format = { name: "hy_v4", ...hy("hy_end", "") };
