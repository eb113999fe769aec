/** DeepSeek from V3.2: DSML, whose parameters state whether they are strings. Each bar is U+FF5C. */

import type { Format, Section } from "../types.js";
import { endOfSentence } from "./deepseek.js";
import { sampleThink, think, thinkTokens, writes } from "./shared.js";

function section(prefix: string, names: readonly string[]): Section {
  const invoke = `<${prefix}invoke name="{name}"`;
  const openers = names.map((name) => `<${prefix}${name}>`);
  return {
    // The template's blank line before a section is not part of the text.
    open: { oneOf: [...openers.map((opener) => `\n\n${opener}`), ...openers] },
    calls: [
      {
        open: [invoke, ">"],
        body: [
          {
            type: "tagged",
            open: [`<${prefix}parameter name="{key}"`, { optional: 'string="{type}"' }, ">"],
            close: `</${prefix}parameter>`,
            statedTypes: { string: ["true"] },
          },
          { type: "json" },
        ],
        close: `</${prefix}invoke>`,
      },
      { open: [invoke, "/>"], tolerated: true },
    ],
    close: { oneOf: names.map((name) => `</${prefix}${name}>`) },
    wrapperMissable: true,
  };
}

/** `prefix` stands before every tag's name. The template writes the first section name; models drift to the rest. */
function dsml(prefix: string, sections: readonly [string, ...string[]]): Format {
  const invoke = `<${prefix}invoke name="{name}"`;
  return {
    sample:
      `${sampleThink}\n\n<${prefix}${sections[0]}>\n<${prefix}invoke name="get_weather">\n` +
      `<${prefix}parameter name="city" string="true">Oslo</${prefix}parameter>\n` +
      `</${prefix}invoke>\n</${prefix}${sections[0]}>${endOfSentence}`,
    specialTokens: [...thinkTokens, "｜DSML｜"],
    reasoning: think,
    callsInReasoning: true,
    endOfTurn: [endOfSentence],
    calls: [
      section(prefix, sections),
      // Some hosts and detokenizers change the bars.
      ...["｜｜", "|", "‖"].map((bar) => ({
        ...section(prefix.replaceAll("｜", bar), sections.slice(0, 2)),
        tolerated: true,
      })),
    ],
    // Some servers strip the token that stands before each name.
    lenient: { calls: [section("", sections.slice(0, 2))] },
    writes: writes({
      open: `\n\n<${prefix}${sections[0]}>\n`,
      call: `${invoke}>\n{arguments}\n</${prefix}invoke>`,
      between: "\n",
      close: `\n</${prefix}${sections[0]}>`,
      parameter: `<${prefix}parameter name="{key}" string="{type}">{value}</${prefix}parameter>`,
      betweenParameters: "\n",
      otherType: "false",
    }),
  };
}

/** DeepSeek V3.2 and V3.2-Speciale. Source: a port of the model's encoder. */
export const deepseekV32: Format = {
  name: "deepseek_v32",
  aliases: ["deepseekv32"],
  ...dsml("｜DSML｜", ["function_calls", "tool_calls"]),
};

/** DeepSeek V4 Pro and Flash. Source: the chat template and vLLM's parser. */
export const deepseekV4: Format = {
  name: "deepseek_v4",
  aliases: ["deepseekv4", "dsml"],
  ...dsml("｜DSML｜", ["tool_calls", "function_calls", "toolcalls", "tool"]),
};

/** DeepSeek V4.1 Flash, which has a space in every tag. Source: its chat template. */
export const deepseekV41: Format = {
  name: "deepseek_v41",
  aliases: ["deepseekv41"],
  ...dsml("｜DSML｜ ", ["calls", "tool_calls"]),
};
