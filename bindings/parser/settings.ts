/** Checks a parser's options, and puts them in the form that the core takes. */
import { Option } from "../../assembly/abi/options.js";
import type { CompiledFormat } from "../compiler/index.js";
import { choice, flag, invalidOption } from "../shared/checks.js";
import type { ParserOptions } from "./options.js";

export function optionBits(options: ParserOptions<unknown>, compiled: CompiledFormat): number {
  const { callsInReasoning = false } = compiled.format;
  const opened = flag("startInReasoning", options.startInReasoning, false) || opensReasoning(options.prompt, compiled);
  return (
    (options.tools ? Option.Tools : 0) |
    (flag("reasoning", options.reasoning, true) ? Option.Reasoning : 0) |
    (opened ? Option.StartInReasoning : 0) |
    (flag("callsInReasoning", options.callsInReasoning, callsInReasoning) ? Option.CallsInReasoning : 0) |
    (flag("callsInFences", options.callsInFences, true) ? Option.CallsInFences : 0) |
    (choice("textAfterCalls", options.textAfterCalls, ["keep", "drop"]) === "drop" ? Option.DropTextAfterCalls : 0) |
    (flag("coerce", options.coerce, false) ? Option.Coerce : 0) |
    (flag("closeTruncated", options.closeTruncated, false) ? Option.CloseTruncated : 0)
  );
}

function opensReasoning(prompt: unknown, compiled: CompiledFormat): boolean {
  if (prompt === undefined || prompt === null) return false;
  if (typeof prompt !== "string") throw invalidOption("prompt", "a string", prompt);
  const trimmed = prompt.trimEnd();
  return compiled.reasoningOpeners.some((opener) => trimmed.endsWith(opener));
}
