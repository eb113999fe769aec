/** Knows the models whose chat templates open the reasoning block, for the paths that never see the prompt. */
import type { ParserOptions } from "../../parser/options.js";
import { formatWithReasoning } from "../../parser/registry/reasoning.js";
import { isObject } from "../../shared/json.js";

/** Matches a name in lower case, with a hyphen for each run of punctuation, and one at each end. */
const named = (...names: string[]) => new RegExp(`-(${names.join("|")})-`);

/**
 * The models, and the template variable with which a request keeps the block from opening. A wrong match costs little:
 * the opening text is held until the model writes an opener of its own, or ends.
 */
const OPENERS: readonly { names: RegExp; offSwitch?: string }[] = [
  {
    names: named(
      "think(ing|er)?|reason(ing|er)|qwq|r1(t2?)?|glm-?z1",
      "minimax-?m2(p\\d)?|nemotron-nano-(\\d+b-)?v2|step(fun)?-?(3(p\\d)?|5)",
      "command-a-plus|north-mini-code|apriel-1-6|exaone-deep|granite-?4-2|k2-horizon",
    ),
  },
  {
    names: named("qwen-?3[-p]?[5-9](?!b)|glm-?(4[-p]?7v?|5(p\\d)?v?)|nemotron-?3|laguna-s|lfm-?3|ling-?3|spark-?2-5"),
    offSwitch: "enable_thinking",
  },
  { names: named("kimi-?k(2[-p][5-9]|3)"), offSwitch: "thinking" },
];

/**
 * Without the prompt, such a model's reasoning would be given as its answer, closer and all. `variables` are the
 * request's for the template. Options that say how the prompt ended are left as they are.
 */
export function withOpenedReasoning(options: ParserOptions, model: unknown, variables?: unknown): ParserOptions {
  const said = options.startInReasoning ?? options.prompt ?? undefined;
  if (said !== undefined || options.reasoning === false) return options;
  const switches = isObject(variables) ? variables : {};
  const name = typeof model === "string" ? `-${model.slice(-256).toLowerCase()}-`.replace(/[^a-z\d]+/g, "-") : "";
  const opener = OPENERS.find(({ names }) => names.test(name));
  // Many more templates, such as DeepSeek V3.1's, open the block when they are asked to.
  const mayOpen = opener || switches.thinking === true || switches.enable_thinking === true;
  if (!mayOpen || formatWithReasoning(options).startsInReasoning !== false) return options;
  const isOff = opener?.offSwitch !== undefined && switches[opener.offSwitch] === false;
  return { ...options, startInReasoning: isOff ? false : "unknown" };
}
