/** A bare name, then `<arg_key>` and `<arg_value>` pairs. */

import type { Call, Format, Section, TaggedBody } from "../format/types.js";
import { callObject, sampleThink, tags, think } from "./shared.js";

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

export function pairCall(spell: Spelling = plain): Call {
  const { open, close } = tags(spell("tool_call"));
  return { open: `${open}{bare-name}`, body: pairs(spell), close };
}

function tokens(spell: Spelling, ...others: string[]): string[] {
  return [...others, "tool_call", "arg_key", "arg_value"].flatMap((name) => Object.values(tags(spell(name))));
}

function sampleCall(spell: Spelling, afterName = ""): string {
  const element = (name: string, content: string) => `<${spell(name)}>${content}</${spell(name)}>`;
  return element("tool_call", `get_weather${afterName}${element("arg_key", "city")}${element("arg_value", "Oslo")}`);
}

const base: Format = {
  specialTokens: tokens(plain, "think"),
  reasoning: think,
  callsInReasoning: true,
  calls: [pairCall()],
};

/** A GLM turn ends with the next role's token. */
const nextRole = ["<|observation|>", "<|user|>", "<|endoftext|>"];

/** GLM-4.5 and 4.6. Source: the GLM-4.6 chat template. */
export const glm45: Format = {
  name: "glm45",
  aliases: ["glm"],
  sample: `${sampleThink}\n<tool_call>get_weather\n<arg_key>city</arg_key>\n<arg_value>Oslo</arg_value>\n</tool_call><|observation|>`,
  ...base,
  endOfTurn: nextRole,
};

/** GLM-4.7 and 5. Source: the GLM-4.7-Flash chat template. */
export const glm47: Format = {
  name: "glm47",
  aliases: ["glm4"],
  sample: `${sampleThink}${sampleCall(plain)}<|observation|>`,
  ...base,
  endOfTurn: nextRole,
};

/** Poolside Laguna, which at times writes JSON after the name or in place of it. Source: its chat templates. */
export const poolsideV1: Format = {
  name: "poolside_v1",
  sample: `${sampleThink}${sampleCall(plain)}</assistant>`,
  ...base,
  // The second has the brackets U+3008 and U+3009.
  endOfTurn: ["</assistant>", "\u3008|EOS|\u3009"],
  calls: [
    { ...pairCall(), body: [pairs(plain), { type: "json" }] },
    { ...tags("tool_call"), ...callObject },
  ],
};

/** Ling 3.0. Source: its chat template. */
export const ling3: Format = {
  name: "ling3",
  sample: `${sampleThink}<tool_call>get_weather\n<arg_key>city</arg_key>\n<arg_value>Oslo</arg_value>\n</tool_call><|role_end|>`,
  ...base,
  endOfTurn: ["<|role_end|>"],
};

const ifm: Spelling = (name) => `ifm|${name}`;
const efforts = ["think", "think_fast", "think_faster"];

/** IFM K2 Horizon. The request picks pairs, typed pairs or a call object. Source: its chat template. */
export const k2Horizon: Format = {
  name: "k2_horizon",
  sample: `<ifm|think>Check.</ifm|think><ifm|tool_calls>\n${sampleCall(ifm, "\n")}\n</ifm|tool_calls><|ifm|im_end|>`,
  specialTokens: tokens(ifm, ...efforts, "tool_calls", "arg_type"),
  reasoning: efforts.map((effort) => tags(ifm(effort))),
  callsInReasoning: true,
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
};

const suffixed: Spelling = (name) => `${name}:opensource`;

/** Released Hy checkpoints put a suffix on every tag; the previews do not. */
function hy(endToken: string, nameEnd?: string): Format {
  const spellings = [suffixed, plain];
  const section = (spell: Spelling): Section => ({
    ...tags(spell("tool_calls")),
    calls: [
      nameEnd
        ? { ...pairCall(spell), open: [`<${spell("tool_call")}>{bare-name}`, { missable: `<${spell(nameEnd)}>` }] }
        : pairCall(spell),
    ],
  });
  return {
    sample:
      "<think:opensource>Check.</think:opensource><tool_calls:opensource>" +
      sampleCall(suffixed, nameEnd && `<${suffixed(nameEnd)}>`) +
      `</tool_calls:opensource><｜${suffixed(endToken)}｜>`,
    specialTokens: spellings.flatMap((spell) => [
      ...tokens(spell, "think", "tool_calls"),
      ...(nameEnd ? [`<${spell(nameEnd)}>`] : []),
    ]),
    reasoning: spellings.map((spell) => tags(spell("think"))),
    endOfTurn: spellings.map((spell) => `<｜${spell(endToken)}｜>`),
    calls: spellings.map(section),
  };
}

/** Tencent Hy3. Source: vLLM's and SGLang's parsers. */
export const hyV3: Format = { name: "hy_v3", aliases: ["hunyuan"], ...hy("hy_eos", "tool_sep") };

/** Tencent Hy4. Source: vLLM's parser. */
export const hyV4: Format = { name: "hy_v4", ...hy("hy_end") };
