/** Checks a parser's options, and puts them in the form that the core takes. */
import { Option } from "../../assembly/layout.js";
import type { Grammar } from "../compiler/index.js";
import { describe, ToolsiftError } from "../errors.js";
import type { Limits, ParserOptions } from "../options.js";

export const defaultLimits: Readonly<Limits> = /* @__PURE__ */ Object.freeze({
  held: 32 * 1024 * 1024,
  nesting: 512,
  nameLength: 256,
  keyLength: 4096,
  calls: 100_000,
  schemaDepth: 64,
});

/** The least leaves room for the longest marker; the most keeps the core's offsets in 32 bits. */
const LEAST_HELD = 1024;
const MOST = 2 ** 28;
const MOST_SCHEMA_DEPTH = 512;

export const invalidOption = (name: string, expected: string, value: unknown): ToolsiftError =>
  new ToolsiftError("invalid-option", `${name} must be ${expected}, but is ${describe(value)}`);

export function flag(value: unknown, name: string, byDefault: boolean): boolean {
  if (value === undefined || value === null) return byDefault;
  if (typeof value !== "boolean") throw invalidOption(name, "true or false", value);
  return value;
}

/** Whether `value` is `other`, where `usual` is the default. */
export function chooses(value: unknown, name: string, usual: string, other: string): boolean {
  if (value === undefined || value === null || value === usual) return false;
  if (value !== other) throw invalidOption(name, `"${usual}" or "${other}"`, value);
  return true;
}

export function optionBits(options: ParserOptions<unknown>, grammar: Grammar): number {
  const { callsInReasoning = false } = grammar.format;
  const opened = flag(options.startInReasoning, "startInReasoning", false) || opensReasoning(options.prompt, grammar);
  return (
    (options.tools ? Option.Tools : 0) |
    (flag(options.reasoning, "reasoning", true) ? Option.Reasoning : 0) |
    (opened ? Option.StartInReasoning : 0) |
    (flag(options.callsInReasoning, "callsInReasoning", callsInReasoning) ? Option.CallsInReasoning : 0) |
    (flag(options.callsInFences, "callsInFences", true) ? Option.CallsInFences : 0) |
    (chooses(options.textAfterCalls, "textAfterCalls", "keep", "drop") ? Option.DropTextAfterCalls : 0) |
    (flag(options.coerce, "coerce", false) ? Option.Coerce : 0) |
    (flag(options.closeTruncated, "closeTruncated", false) ? Option.CloseTruncated : 0)
  );
}

function opensReasoning(prompt: unknown, grammar: Grammar): boolean {
  if (prompt === undefined || prompt === null) return false;
  if (typeof prompt !== "string") throw invalidOption("prompt", "a string", prompt);
  const trimmed = prompt.trimEnd();
  return grammar.reasoningOpeners.some((opener) => trimmed.endsWith(opener));
}

export function limitsOf(given: unknown): Readonly<Limits> {
  if (given === undefined || given === null) return defaultLimits;
  if (typeof given !== "object") throw invalidOption("limits", "an object", given);
  const limits = { ...defaultLimits };
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(limits, name))
      throw new ToolsiftError(
        "invalid-option",
        `limits.${name} is unknown; the limits are ${Object.keys(limits).join(", ")}`,
      );
    if (value === undefined) continue;
    const least = name === "held" ? LEAST_HELD : 1;
    const most = name === "schemaDepth" ? MOST_SCHEMA_DEPTH : MOST;
    if (!Number.isInteger(value) || value < least || value > most)
      throw invalidOption(`limits.${name}`, `a whole number from ${least} to ${most}`, value);
    limits[name as keyof Limits] = value;
  }
  return limits;
}
