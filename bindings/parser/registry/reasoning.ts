/** The names that vLLM and SGLang give their reasoning parsers, for the option `reasoningFormat`. */

import type { Format } from "../../format/types.js";
import { describe, ToolsiftError } from "../../shared/errors.js";
import { type CompiledFormat, compileReasoning, type Reasoning } from "../compiler/index.js";
import type { ParserOptions } from "../options.js";
import { formatFor, formatNames } from "./formats.js";

const THINK = "deepseek_v3";

/** Names that mean something other than the built-in format's tags: that of another format, or `null` for no tags. */
const TAGS: Readonly<Record<string, string | null>> = {
  "deepseek-r1": THINK,
  "deepseek-v3": THINK,
  "deepseek-v4": THINK,
  "deepseek-v41": THINK,
  granite_thinking_parser: THINK,
  holo2: THINK,
  nemotron_3: THINK,
  nemotron_v3: THINK,
  "qwen3-thinking": THINK,
  openai_gptoss: "openai",
  // These two leave reasoning in the text.
  "minimax-append-think": null,
  minimax_m2_append_think: null,
};

/** Names that mean the tags of an older model, which the format of that name reads under `lenient`. */
const OLDER_TAGS = ["granite", "kimi"];

/** Parsers that start inside reasoning in every server that has them. Others, such as `qwen3`, differ between servers. */
const STARTS_INSIDE = [
  "deepseek-r1",
  "deepseek_r1",
  "ernie45",
  "glm47",
  "granite_thinking_parser",
  "holo2",
  "minimax",
  "minimax_m2",
  "nemotron_v3",
  "olmo3",
  "qwen3-thinking",
  "seed_oss",
  "step3",
  "step3p5",
];

/** Every name that `reasoningFormat` takes. */
export const reasoningFormatNames: readonly string[] = /* @__PURE__ */ (() =>
  Object.freeze([...new Set([...formatNames, ...Object.keys(TAGS)])].sort()))();

const byName = /* @__PURE__ */ new Map<string, Reasoning>();

function reasoningNamed(name: string): Reasoning {
  let reasoning = byName.get(name);
  if (reasoning) return reasoning;
  if (!reasoningFormatNames.includes(name))
    throw new ToolsiftError(
      "unknown-format",
      `Unknown reasoningFormat ${describe(name)}. See reasoningFormatNames for those that are built in.`,
    );
  const source: Format = TAGS[name] === null ? {} : formatFor({ format: TAGS[name] ?? name }).format;
  reasoning = {
    ...source,
    ...(OLDER_TAGS.includes(name) && source.lenient),
    startsInside: STARTS_INSIDE.includes(name),
  };
  byName.set(name, reasoning);
  return reasoning;
}

/** The format that the options ask for, with the reasoning that they ask for. */
export function formatWithReasoning(options: ParserOptions): CompiledFormat {
  const compiled = formatFor(options);
  const { reasoningFormat } = options;
  if (reasoningFormat === undefined || reasoningFormat === null) return compiled;
  return compiled.withReasoning(
    typeof reasoningFormat === "string" ? reasoningNamed(reasoningFormat) : compileReasoning(reasoningFormat),
  );
}
