/** Call objects in tags, in a turn that ends with `<sep>`. */
import type { Format } from "../types.js";
import { callObject, sampleObject, sampleThink, tags, think, thinkTokens, writes, writtenObject } from "./shared.js";

/** Reka Edge: the calls of `hermes`, in turns that end with `<sep>`. Source: its chat template. */
export const reka: Format = {
  name: "reka",
  sample: `${sampleThink}\n\n<tool_call>\n${sampleObject}\n</tool_call>\n\n<sep>`,
  specialTokens: [...thinkTokens, "<tool_call>", "</tool_call>"],
  reasoning: think,
  endOfTurn: ["<sep>", "<|endoftext|>"],
  calls: [{ ...tags("tool_call"), ...callObject }],
  writes: writes({ call: `<tool_call>\n${writtenObject()}\n</tool_call>` }),
};
