/** DeepSeek up to V3.1: a name between tokens, then JSON. Each bar is U+FF5C and each joiner U+2581. */

import type { Call, Format } from "../types.js";
import { sampleArguments, sampleThink, think, thinkTokens, writes } from "./shared.js";

const sectionBegin = "<｜tool▁calls▁begin｜>";
const sectionEnd = "<｜tool▁calls▁end｜>";
const callBegin = "<｜tool▁call▁begin｜>";
const callEnd = "<｜tool▁call▁end｜>";
const separator = "<｜tool▁sep｜>";
export const endOfSentence = "<｜end▁of▁sentence｜>";

function deepseek(call: Call, written: string, between: string): Format {
  const sampleCall = written.replace("{name}", "get_weather").replace("{arguments}", sampleArguments);
  return {
    sample: `${sampleThink}${sectionBegin}${callBegin}${sampleCall}${callEnd}${sectionEnd}${endOfSentence}`,
    specialTokens: [...thinkTokens, sectionBegin, callBegin, separator, callEnd, sectionEnd],
    reasoning: think,
    endOfTurn: [endOfSentence],
    calls: [{ open: sectionBegin, calls: [call], close: sectionEnd }],
    writes: writes({ open: sectionBegin, call: callBegin + written + callEnd, between, close: sectionEnd }),
  };
}

/** DeepSeek V3, R1 and the R1 distills. Source: their chat templates. */
export const deepseekV3: Format = {
  name: "deepseek_v3",
  aliases: ["deepseekv3", "deepseek", "deepseek_r1", "cogito"],
  ...deepseek(
    {
      open: [callBegin, "function", separator, "{bare-name}", "```json"],
      body: { type: "json" },
      close: ["```", callEnd],
    },
    `function${separator}{name}\n\`\`\`json\n{arguments}\n\`\`\``,
    "\n",
  ),
};

/** DeepSeek V3.1 and V3.2-Exp. Source: the V3.1 chat template. */
export const deepseekV31: Format = {
  name: "deepseek_v31",
  aliases: ["deepseekv31", "deepseek3"],
  ...deepseek(
    { open: [callBegin, "{name}", separator], body: { type: "json" }, close: callEnd },
    `{name}${separator}{arguments}`,
    "",
  ),
};
