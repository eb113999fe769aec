/** Checks a parser's options, and puts them in the form that the core takes. */
import { Option } from "../../assembly/abi/options.js";
import { choice, flag, invalidOption, optionalString } from "../shared/checks.js";
import type { CompiledFormat } from "./compiler/index.js";
import type { ParserOptions } from "./options.js";

export function optionBits(options: ParserOptions<unknown>, compiled: CompiledFormat): number {
  const { callsInReasoning = false } = compiled.format;
  return (
    (options.tools ? Option.Tools : 0) |
    (flag("reasoning", options.reasoning, true) ? Option.Reasoning : 0) |
    startBits(options, compiled) |
    (flag("callsInReasoning", options.callsInReasoning, callsInReasoning) ? Option.CallsInReasoning : 0) |
    (flag("callsInFences", options.callsInFences, true) ? Option.CallsInFences : 0) |
    (choice("textAfterCalls", options.textAfterCalls, ["keep", "drop"]) === "drop" ? Option.DropTextAfterCalls : 0) |
    (choice("bareCalls", options.bareCalls, ["line", "segment"]) === "line" ? Option.BareCallsOnLines : 0) |
    (flag("lenient", options.lenient, false) ? Option.Lenient : 0) |
    (flag("coerce", options.coerce, true) ? Option.Coerce : 0) |
    (flag("closeTruncated", options.closeTruncated, false) ? Option.CloseTruncated : 0)
  );
}

/** Whether the output starts inside reasoning, or may. */
function startBits({ prompt, startInReasoning }: ParserOptions<unknown>, compiled: CompiledFormat): number {
  const isGiven = (prompt ?? undefined) !== undefined;
  const start = startInReasoning ?? (isGiven ? false : compiled.startsInReasoning);
  if (typeof start !== "boolean" && start !== "unknown")
    throw invalidOption("startInReasoning", 'true, false or "unknown"', start);
  if (opensReasoning(prompt, compiled) || start === true) return Option.StartInReasoning;
  return start === "unknown" && compiled.reasoningOpeners.length > 0 ? Option.StartUnknown : 0;
}

function opensReasoning(prompt: unknown, compiled: CompiledFormat): boolean {
  const trimmed = optionalString("prompt", prompt)?.trimEnd() ?? "";
  return compiled.reasoningOpeners.some((opener) => trimmed.endsWith(opener));
}

export const PARSER_OPTIONS: Readonly<Record<keyof ParserOptions, true>> = {
  format: true,
  tools: true,
  startInReasoning: true,
  prompt: true,
  reasoning: true,
  toolCalls: true,
  callsInReasoning: true,
  callsInFences: true,
  textAfterCalls: true,
  unknownTools: true,
  coerce: true,
  lenient: true,
  bareCalls: true,
  reasoningFormat: true,
  prefill: true,
  closeTruncated: true,
  partialArguments: true,
  generateId: true,
  limits: true,
  onWarning: true,
  vocabulary: true,
};
