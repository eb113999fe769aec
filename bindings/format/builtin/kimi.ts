/** Moonshot's Kimi models. */

import type { Call, Format } from "../types.js";
import { sampleArguments, sampleThink, think, thinkTokens, writes } from "./shared.js";

const call: Call = {
  open: ["<|tool_call_begin|>", "{name}", "<|tool_call_argument_begin|>"],
  body: { type: "json" },
  close: "<|tool_call_end|>",
};
const sectionEnd = { oneOf: ["<|tool_calls_section_end|>", "<|tool_call_section_end|>"] };

/** Kimi K2, K2 Thinking and K2.5. Source: their chat templates. */
export const kimiK2: Format = {
  name: "kimi_k2",
  aliases: ["kimi", "moonshot"],
  sample:
    `${sampleThink}<|tool_calls_section_begin|><|tool_call_begin|>functions.get_weather:0` +
    `<|tool_call_argument_begin|>${sampleArguments}<|tool_call_end|><|tool_calls_section_end|><|im_end|>`,
  specialTokens: [
    ...thinkTokens,
    "<|tool_calls_section_begin|>",
    "<|tool_call_begin|>",
    "<|tool_call_argument_begin|>",
    "<|tool_call_end|>",
    "<|tool_calls_section_end|>",
  ],
  reasoning: think,
  callsInReasoning: true,
  endOfTurn: ["<|im_end|>", "[EOS]"],
  calls: [
    {
      open: { oneOf: ["<|tool_calls_section_begin|>", "<|tool_call_section_begin|>"] },
      calls: [call],
      close: sectionEnd,
      wrapperMissable: true,
    },
  ],
  lenient: {
    // Kimi-Dev and Kimi-VL.
    reasoning: [{ open: "◁think▷", close: "◁/think▷" }],
    calls: [
      // With no section, a call also ends reasoning.
      { calls: [call], close: sectionEnd },
      {
        where: "bare-segment",
        wholeAnswer: true,
        calls: [{ ...call, open: ["{name}", "<|tool_call_argument_begin|>"] }],
        close: sectionEnd,
      },
    ],
  },
  // Some clients rewrite the id `functions.f:0` as `functions_f_0`, and the model copies that from its prompt.
  nameAffixes: [{ prefix: "functions.", counter: ":" }, { prefix: "functions_", counter: "_" }, { counter: ":" }],
  nameSlips: ["unpunctuated"],
  nameIsId: true,
  writes: writes({
    open: "<|tool_calls_section_begin|>",
    call: "<|tool_call_begin|>functions.{name}:{index}<|tool_call_argument_begin|>{arguments}<|tool_call_end|>",
    close: "<|tool_calls_section_end|>",
  }),
};

const open = (name: string) => `<|open|>${name}<|sep|>`;
const close = (name: string) => `<|close|>${name}<|sep|>`;
/** The model at times leaves out a closer's `<|sep|>`. */
const closers = (...names: string[]) => ({ oneOf: names.flatMap((name) => [close(name), `<|close|>${name}`]) });

// `index` restarts in every turn, so it is no id.
const callOpener = ['<|open|>call tool="{name}"', { optional: 'index="{skip}"' }, "<|sep|>"];

/** Kimi K3. Source: a port of the model's encoder. */
export const kimiK3: Format = {
  name: "kimi_k3",
  sample:
    `${open("think")}Check.${close("think")}${open("response")}${close("response")}${open("tools")}` +
    `${open('call tool="get_weather" index="1"')}${open('argument key="city" type="string"')}Oslo` +
    `${close("argument")}${close("call")}${close("tools")}${close("message")}<|end_of_msg|>`,
  specialTokens: ["<|open|>", "<|close|>", "<|sep|>"],
  reasoning: [{ open: open("think"), close: closers("think") }],
  callsInReasoning: true,
  endOfTurn: ["<|end_of_msg|>"],
  // Not a wrapper: with thinking off, the prompt holds the response's opener.
  ignore: [
    { marker: { oneOf: [open("response"), ...closers("response", "message").oneOf] }, startsAnswer: true },
    { marker: "<|close|>", where: "cut" },
  ],
  lenient: { ignore: [{ marker: "<|open|>", where: "cut" }] },
  calls: [
    {
      open: open("tools"),
      calls: [
        {
          open: callOpener,
          body: {
            type: "tagged",
            open: ['<|open|>argument key="{key}"', { optional: 'type="{type}"' }, "<|sep|>"],
            close: closers("argument"),
            statedTypes: { string: ["string"] },
            entities: true,
          },
          close: closers("call"),
        },
        {
          open: [...callOpener, open('json type="object"')],
          body: { type: "json" },
          close: [closers("json"), closers("call")],
          tolerated: true,
        },
      ],
      close: closers("tools"),
    },
  ],
  writes: {
    calls: [
      {
        open: open("tools"),
        call: `${open('call tool="{name}" index="{number}"')}{arguments}${close("call")}`,
        close: close("tools"),
        parameter: `${open('argument key="{key}" type="{type}"')}{value}${close("argument")}`,
      },
    ],
    end: close("message"),
  },
};
