/** Formats that are another one with a different name, tag or end of turn. */

import type { Format } from "../types.js";
import { deepseekV4 } from "./dsml.js";
import { glm47, poolsideV1 } from "./glm.js";
import { hermes } from "./hermes.js";
import { minimaxM2 } from "./invoke.js";
import { qwen3Coder } from "./qwen-coder.js";

/** `base` under a new name, with each key of `spellings` replaced by its value in the markup and the sample. */
function derive(base: Format, name: string, spellings: Readonly<Record<string, string>> = {}): Format {
  const { aliases: _, ...markup } = base;
  const respell = (text: string) => Object.entries(spellings).reduce((t, [from, to]) => t.replaceAll(from, to), text);
  return JSON.parse(JSON.stringify({ ...markup, name }), (_key, value: unknown) =>
    typeof value === "string" ? respell(value) : value,
  );
}

/** Qwen2.5 and Qwen3, Ripple, Trinity. Source: vLLM's and SGLang's parsers, which read `hermes`' markup. */
export const qwen3Json: Format = { ...derive(hermes, "qwen3_json"), aliases: ["ripple", "trinity"] };

/** Granite 4.2. Source: vLLM's parser. */
export const graniteToolcallParser: Format = derive(qwen3Coder, "granite_toolcall_parser");

/** Nanbeige 4.2, whose template writes tags or a call object, and Raon 1. Source: that template and vLLM's parser. */
export const nanbeige: Format = {
  ...derive(qwen3Coder, "nanbeige"),
  aliases: ["raon_1"],
};

/** Zyphra ZAYA1. Source: vLLM's parser. */
export const zaya: Format = {
  ...derive(qwen3Coder, "zaya", { "tool_call>": "zyphra_tool_call>" }),
  aliases: ["zaya_xml"],
};

/** Flint. Source: its chat template. */
export const flint: Format = derive(glm47, "flint", { "<|endoftext|>": "<|end_of_text|>" });

/** Spark 2.5. Source: its chat template. */
export const spark25: Format = {
  ...derive(glm47, "spark25", { "<|observation|>": "<｜end▁of▁sentence｜>" }),
  endOfTurn: ["<｜end▁of▁sentence｜>"],
};

/** IQuest Q1. Source: SGLang's parser, which leaves a call in open reasoning as reasoning. */
export const iquestQ1: Format = {
  ...derive(glm47, "iquest_q1", { "tool_call>": "iquest_tool_call>", "<|observation|>": "<|iquest_end|>" }),
  callsInReasoning: false,
  endOfTurn: ["<|iquest_end|>"],
};

/** Xing 4.0, which like Laguna at times writes JSON after the name or in place of it. Source: SGLang's parser. */
export const xing40: Format = {
  ...derive(poolsideV1, "xing4_0", { arg_key: "param_key", arg_value: "param_value", "</assistant>": "<_end>" }),
  endOfTurn: ["<_end>"],
};

/** ERNIE 5.5. Source: SGLang's parser, and ports of the model's renderer. */
export const ernie55: Format = derive(minimaxM2, "ernie55", {
  "minimax:": "ernie:",
  "think>": "ernie:think>",
  "[e~[": "<|ernie:im_end|>",
});

/** GigaChat 3.5 and 4, whose GCML is DSML renamed. Source: the GigaChat 4 chat template and vLLM's parser. */
export const gigachat4: Format = {
  ...derive(deepseekV4, "gigachat4", { DSML: "GCML", "<｜end▁of▁sentence｜>": "<|message_sep|>" }),
  aliases: ["gigachat35"],
  callsInReasoning: false,
  endOfTurn: ["<|message_sep|>", "</s>"],
};
