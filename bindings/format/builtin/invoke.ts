/** Names in attributes: `<invoke name="f">` with `<parameter name="key">` tags. */

import type { Call, Format, Pattern, TaggedBody } from "../types.js";
import type { CallLayout } from "../written-form.js";
import { allPython, callObject, sampleThink, tags, think, thinkTokens, writes } from "./shared.js";

/** Models at times write the attribute in single quotes, or in none. */
const anyQuotes = (tag: string, placeholder: string): Pattern => ({
  oneOf: ['"', "'", ""].map((quote) => `<${tag} name=${quote}${placeholder}${quote}>`),
});

export function looseInvoke(layout: Pick<TaggedBody, "padded">): Call {
  return {
    open: anyQuotes("invoke", "{name}"),
    body: { type: "tagged", open: anyQuotes("parameter", "{key}"), close: "</parameter>", ...layout },
    close: "</invoke>",
  };
}

export function namespacedInvoke(prefix: string) {
  return {
    open: `<${prefix}invoke name="{name}">`,
    body: { type: "tagged", open: `<${prefix}parameter name="{key}">`, close: `</${prefix}parameter>` },
    close: `</${prefix}invoke>`,
  } satisfies Call;
}

export const sampleInvoke = (prefix = "") =>
  `<${prefix}invoke name="get_weather">\n<${prefix}parameter name="city">Oslo</${prefix}parameter>\n</${prefix}invoke>`;

/** `gap` follows the invoke's opener and each parameter, and `pad` stands around each value. */
export function writtenInvoke(prefix: string, gap: string, pad = ""): CallLayout {
  return {
    call: `<${prefix}invoke name="{name}">${gap}{arguments}</${prefix}invoke>`,
    parameter: `<${prefix}parameter name="{key}">${pad}{value}${pad}</${prefix}parameter>${gap}`,
  };
}

/** Each call between an `open` and a `close` of its own. */
export function eachWithin(open: string, layout: CallLayout, close: string): CallLayout {
  return { ...layout, call: open + layout.call + close };
}

/** The MiniMax-M2 line. Source: its chat template. */
export const minimaxM2: Format = {
  name: "minimax_m2",
  aliases: ["minimax-m2"],
  sample: `${sampleThink}\n\n<minimax:tool_call>\n${sampleInvoke()}\n</minimax:tool_call>[e~[`,
  specialTokens: [...thinkTokens, "<minimax:tool_call>", "</minimax:tool_call>"],
  reasoning: think,
  callsInReasoning: true,
  startInReasoning: "unknown",
  endOfTurn: ["[e~["],
  calls: [{ ...tags("minimax:tool_call"), calls: [looseInvoke({})], wrapperMissable: true }],
  writes: writes({
    open: "<minimax:tool_call>\n",
    ...writtenInvoke("", "\n"),
    between: "\n",
    close: "\n</minimax:tool_call>",
  }),
};

/** Stands before every call tag, so that a tag without it is data. */
const m3 = "]<]minimax[>[";

/** MiniMax-M3, whose arguments are nested elements. Source: its chat template. */
export const minimaxM3: Format = {
  name: "minimax_m3",
  aliases: ["minimax-m3"],
  sample:
    `<mm:think>Check.</mm:think>${m3}<tool_call>\n${m3}<invoke name="get_weather">` +
    `${m3}<city>Oslo${m3}</city>${m3}</invoke>\n${m3}</tool_call>[e~[`,
  specialTokens: ["<mm:think>", "</mm:think>", m3, "<tool_call>", "</tool_call>"],
  reasoning: [tags("mm:think"), ...think],
  callsInReasoning: true,
  endOfTurn: ["[e~["],
  calls: [
    {
      open: `${m3}<tool_call>`,
      calls: [
        {
          open: `${m3}<invoke name="{name}">`,
          body: { type: "elements", open: `${m3}<{key}>`, close: `${m3}</{key}>`, item: "item" },
          close: `${m3}</invoke>`,
        },
      ],
      close: `${m3}</tool_call>`,
    },
  ],
  writes: writes({
    open: `${m3}<tool_call>\n`,
    call: `${m3}<invoke name="{name}">{arguments}${m3}</invoke>\n`,
    close: `${m3}</tool_call>`,
  }),
};

/** dots3, whose values are padded. Source: vLLM's and SMG's parsers. */
export const dots: Format = {
  name: "dots",
  sample:
    `${sampleThink}\n<dots_function_call>\n<invoke name="get_weather">\n<parameter name="city">\nOslo\n` +
    "</parameter>\n</invoke>\n</dots_function_call><|endofassistant|>",
  specialTokens: [...thinkTokens, "<dots_function_call>", "</dots_function_call>"],
  reasoning: think,
  callsInReasoning: true,
  endOfTurn: ["<|endofassistant|>", "<|endoftext|>"],
  calls: [
    { ...tags("dots_function_call"), calls: [looseInvoke({ padded: true }), { ...callObject, tolerated: true }] },
  ],
  writes: writes({
    ...eachWithin("<dots_function_call>\n", writtenInvoke("", "\n", "\n"), "\n</dots_function_call>"),
    between: "\n",
  }),
};

const steptml = namespacedInvoke("steptml:");

/** Step 3. Its bars are U+FF5C, but its underscores are ASCII. Source: vLLM's and SMG's parsers. */
export const step3: Format = {
  name: "step3",
  sample:
    `${sampleThink}\n<｜tool_calls_begin｜>\n<｜tool_call_begin｜>\nfunction<｜tool_sep｜>` +
    '<steptml:invoke name="get_weather"><steptml:parameter name="city">Oslo</steptml:parameter></steptml:invoke>' +
    "<｜tool_call_end｜>\n<｜tool_calls_end｜>\n<|EOT|>",
  specialTokens: [
    ...thinkTokens,
    "<｜tool_calls_begin｜>",
    "<｜tool_call_begin｜>",
    "<｜tool_sep｜>",
    "<｜tool_call_end｜>",
    "<｜tool_calls_end｜>",
  ],
  reasoning: think,
  callsInReasoning: true,
  startInReasoning: "unknown",
  endOfTurn: ["<|EOT|>"],
  calls: [
    {
      open: "<｜tool_calls_begin｜>",
      calls: [
        {
          open: ["<｜tool_call_begin｜>", { optional: "function<｜tool_sep｜>" }, steptml.open],
          body: steptml.body,
          close: [steptml.close, "<｜tool_call_end｜>"],
        },
      ],
      separator: "<｜tool_sep｜>",
      close: "<｜tool_calls_end｜>",
    },
  ],
  writes: writes({
    open: "<｜tool_calls_begin｜>\n",
    ...eachWithin(
      "<｜tool_call_begin｜>\nfunction<｜tool_sep｜>",
      writtenInvoke("steptml:", ""),
      "<｜tool_call_end｜>",
    ),
    between: "\n",
    close: "\n<｜tool_calls_end｜>",
    python: allPython,
  }),
};

const anySpace = (tag: string, placeholder: string): Pattern => ({
  oneOf: [" ", "", "Ġ"].map((space) => `<${tag}${space}name="${placeholder}">`),
});

/** MiniCPM5, which wraps a string that holds `<`, `&` or a line break in CDATA. Source: its chat template. */
export const minicpm5: Format = {
  name: "minicpm5",
  sample: `${sampleThink}\n\n<function name="get_weather"><param name="city">Oslo</param></function><|im_end|>`,
  specialTokens: [...thinkTokens, "<function", "</function>", "<param", "</param>"],
  reasoning: think,
  callsInReasoning: true,
  endOfTurn: ["<|im_end|>", "</s>"],
  calls: [
    {
      // Some detokenizers drop the space, or leave the vocabulary's `Ġ` for it.
      open: anySpace("function", "{name}"),
      body: {
        type: "tagged",
        open: anySpace("param", "{key}"),
        close: "</param>",
        verbatim: { open: "<![CDATA[", close: "]]>" },
      },
      close: "</function>",
    },
  ],
  writes: writes({
    call: '<function name="{name}">{arguments}</function>',
    between: "\n",
    parameter: '<param name="{key}">{value}</param>',
    python: allPython,
  }),
};
