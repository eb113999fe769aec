/** Whether an output starts inside a reasoning block that its prompt opened. */
import { spellings } from "../format/patterns.js";
import type { Format } from "../format/types.js";
import type { ParserOptions } from "../parser/options.js";
import type { Template } from "../prompt/template/types.js";
import { ToolsiftError } from "../shared/errors.js";
import type { ParseResult } from "../shared/events.js";
import type { Finding } from "./findings.js";
import { formatOf, resultOf, type Trial } from "./trial.js";

/** Whether the options say for sure that it does. */
export const startsInReasoning = (options: ParserOptions): boolean =>
  resultOf({ output: "?", options, reason: undefined }).reasoning !== "";

/**
 * The option `startInReasoning` for a reply to a prompt that is not at hand, but whose chat template is. It is
 * `"unknown"` where a request can turn thinking on or off, and `undefined` if the template cannot be rendered.
 */
export function reasoningStartOf(template: Template, format: string | Format): ParserOptions["startInReasoning"] {
  const messages = [{ role: "user", content: "Hi" }];
  try {
    const [usual, ...others] = [{}, template.thinkingVariables(true), template.thinkingVariables(false)].map(
      (variables) =>
        startsInReasoning({ format, prompt: template.render({ messages, ...variables }, { onWarning() {} }) }),
    );
    return others.every((opens) => opens === usual) ? usual : "unknown";
  } catch (error) {
    if (error instanceof ToolsiftError) return undefined;
    throw error;
  }
}

/** The first reasoning closer in the output, if no opener comes before it. */
export function unpairedCloser(trial: Trial): string | undefined {
  const tags = formatOf(trial).reasoning ?? [];
  const closers = tags.flatMap(({ close }) => spellings(close));
  const [first] = [...closers, ...tags.flatMap(({ open }) => spellings(open))]
    .filter((tag) => trial.output.includes(tag))
    .sort((a, b) => trial.output.indexOf(a) - trial.output.indexOf(b));
  return closers.find((closer) => closer === first);
}

/** Reasoning whose opener was in the prompt comes out as text, and a call that it drafts comes out as a call. */
export function unopenedReasoning(trial: Trial, current: ParseResult): Finding[] {
  const closer = current.segments[0]?.type === "text" && unpairedCloser(trial);
  if (!closer || current.toolCalls.some((call) => (call.arguments + (call.raw ?? "")).includes(closer))) return [];
  const options = { startInReasoning: true };
  // The parser knows whether the closer is only quoted.
  const { reasoning } = resultOf(trial, options);
  if (!reasoning || reasoning.includes(closer)) return [];
  const message = `The text has ${closer} with no opener, so the prompt probably opened the reasoning.`;
  return [{ code: "unopened-reasoning", message, fixes: [{ options }] }];
}
