/** The options that prefills and grammars share, and the check that no option is misspelt. */
import type { Format } from "../format/types.js";
import { formatFor } from "../registry/formats.js";
import { flag, invalidOption } from "../shared/checks.js";
import { ToolsiftError } from "../shared/errors.js";
import { isObject } from "../shared/json.js";

export interface PromptOptions {
  /** A built-in format's name or alias, or a format object. */
  format: string | Format;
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

export function startsInReasoning({ format, startInReasoning, prompt }: PromptOptions): boolean {
  if (prompt != null && typeof prompt !== "string") throw invalidOption("prompt", "a string", prompt);
  const tail = prompt?.trimEnd() ?? "";
  const compiled = formatFor({ format });
  const isOpened = compiled.reasoningOpeners.some((opener) => tail.endsWith(opener));
  // A run of messages always starts in a header, for the parser too.
  return (flag("startInReasoning", startInReasoning, false) || isOpened) && !compiled.format.messages;
}
