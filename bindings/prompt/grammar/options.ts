/** The options that prefills and grammars share, and the check that no option is misspelt. */
import type { Format } from "../../format/types.js";
import { formatWithReasoning } from "../../parser/registry/reasoning.js";
import { flag, invalidOption, optionalString } from "../../shared/checks.js";
import { ToolsiftError } from "../../shared/errors.js";
import { isObject } from "../../shared/json.js";
import { writingOf } from "../write/writing.js";

export interface PromptOptions {
  /** A built-in format's name or alias, or a format object. */
  format: string | Format;
  /** As for a parser: its reasoning tags replace the format's. */
  reasoningFormat?: string | Format | undefined;
  /** The prompt already opened the reasoning block. */
  startInReasoning?: boolean | undefined;
  /** The rendered prompt, or its tail. One that ends in a reasoning opener implies `startInReasoning`. */
  prompt?: string | undefined;
}

export function checkOptions(options: unknown, known: readonly string[]): void {
  if (!isObject(options)) throw invalidOption("options", "an object", options);
  const unknown = Object.keys(options).find((name) => options[name] !== undefined && !known.includes(name));
  if (unknown !== undefined)
    throw new ToolsiftError("invalid-option", `${unknown} is unknown; the options are ${known.join(", ")}`);
}

export const PROMPT_OPTIONS = ["format", "reasoningFormat", "startInReasoning", "prompt"] as const;

/** How the reply is written, and whether it starts inside reasoning, as a parser with these options has it. */
export function startOf({ format, reasoningFormat, startInReasoning, prompt }: PromptOptions) {
  const compiled = formatWithReasoning({ format, reasoningFormat });
  const tail = optionalString("prompt", prompt)?.trimEnd();
  const isOpened =
    flag("startInReasoning", startInReasoning, compiled.startsInReasoning && tail === undefined) ||
    compiled.reasoningOpeners.some((opener) => tail?.endsWith(opener));
  // A run of messages always starts in a header.
  return { writing: writingOf(compiled.format), startInReasoning: isOpened && !compiled.format.messages };
}
