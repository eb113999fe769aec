/** IBM Granite before 4.0, whose calls have an opener and no closer. */

import type { Format } from "../types.js";
import {
  callObject,
  list,
  sampleObject,
  sampleThink,
  tags,
  think,
  writes,
  writtenLines,
  writtenObject,
} from "./shared.js";

/** Granite 3.0 to 3.3. Source: the 3.3 chat template and vLLM's parser. */
export const granite: Format = {
  name: "granite",
  aliases: ["granite3"],
  sample: `${sampleThink}<|tool_call|>${JSON.stringify([JSON.parse(sampleObject)], null, 4)}<|end_of_text|>`,
  specialTokens: ["<|tool_call|>"],
  reasoning: think,
  endOfTurn: ["<|end_of_text|>"],
  wrappers: [tags("response")],
  // Granite 3.2 marks its reasoning in words.
  lenient: {
    reasoning: [
      {
        open: { oneOf: ["Here is my thought process:", "Here's my thought process:"] },
        close: { oneOf: ["Here is my response:", "Here's my response:"] },
      },
    ],
  },
  calls: [
    // Granite 3.1 writes the opener without bars.
    list(callObject, { oneOf: ["<|tool_call|>", "<tool_call>"] }),
    // The opener is a special token, so servers often strip it.
    { where: "bare", ...list(callObject), tolerated: true },
  ],
  writes: writes(
    ...["<|tool_call|>", "<tool_call>"].map((opener) => ({
      ...writtenLines(opener, "", '{\n        "name": "{name}",\n        "arguments": {arguments}\n    }'),
      indent: 4,
    })),
  ),
};

/** granite-20b-functioncalling. Source: vLLM's template. */
export const granite20bFc: Format = {
  name: "granite-20b-fc",
  sample: `<function_call> ${sampleObject}<|endoftext|>`,
  specialTokens: [],
  reasoning: think,
  endOfTurn: ["<|endoftext|>"],
  calls: [{ open: "<function_call>", ...callObject }],
  writes: writes({ call: `<function_call> ${writtenObject()}`, between: "\n" }),
};
