/** The options that prefills and grammars share. */
import type { Format } from "../../format/types.js";
import { formatWithReasoning } from "../../parser/registry/reasoning.js";
import { flag, optionalString } from "../../shared/checks.js";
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

export const PROMPT_OPTIONS = { format: true, reasoningFormat: true, startInReasoning: true, prompt: true };

/** How the reply is written, and whether it starts inside reasoning, as a parser with these options has it. */
export function startOf({ format, reasoningFormat, startInReasoning, prompt }: PromptOptions) {
  const compiled = formatWithReasoning({ format, reasoningFormat });
  const tail = optionalString("prompt", prompt)?.trimEnd();
  const isOpened =
    flag("startInReasoning", startInReasoning, compiled.startsInReasoning === true && tail === undefined) ||
    compiled.reasoningOpeners.some((opener) => tail?.endsWith(opener));
  // A run of messages always starts in a header.
  return { writing: writingOf(compiled.format), startInReasoning: isOpened && !compiled.format.messages };
}
