/** Knows the models whose chat templates open the reasoning block, for the paths that never see the prompt. */
import type { ParserOptions } from "../../parser/options.js";
import { formatWithReasoning } from "../../parser/registry/reasoning.js";

/**
 * Matches a name in lower case, with a hyphen for each run of punctuation, and one at each end. A wrong match costs
 * little: the opening text is held until the model writes an opener of its own, or ends.
 */
const OPENS_REASONING = new RegExp(
  `-(${[
    "think(ing|er)?|reason(ing|er)",
    "qwq|qwen-?3[-p]?[5-9](?!b)",
    "r1(t2?)?",
    "glm-?(4[-p]?7v?|5(p\\d)?v?|z1)",
    "minimax-?m2(p\\d)?",
    "kimi-?k(2[-p][5-9]|3)",
    "nemotron-?3|nemotron-nano-(\\d+b-)?v2",
    "step(fun)?-?(3(p\\d)?|5)",
    "command-a-plus|north-mini-code",
    "apriel-1-6|exaone-deep|granite-?4-2|k2-horizon|laguna-s|lfm-?3|ling-?3|spark-?2-5",
  ].join("|")})-`,
);

/**
 * Without the prompt, such a model's reasoning would be given as its answer, closer and all. Options that say how the
 * prompt ended are left as they are.
 */
export function withOpenedReasoning(options: ParserOptions, model: unknown): ParserOptions {
  const said = options.startInReasoning ?? options.prompt ?? undefined;
  if (said !== undefined || options.reasoning === false || typeof model !== "string") return options;
  const name = `-${model.slice(-256).toLowerCase()}-`.replace(/[^a-z\d]+/g, "-");
  const isInDoubt = OPENS_REASONING.test(name) && formatWithReasoning(options).startsInReasoning === false;
  return isInDoubt ? { ...options, startInReasoning: "unknown" } : options;
}
