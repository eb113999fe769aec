/** `toolsift/diagnose`: finds why an output did not give the call that it seems to hold. */

import { cutBeforeName } from "../diagnose/cut.js";
import { draftsAndQuotations } from "../diagnose/drafts.js";
import type { Finding } from "../diagnose/findings.js";
import { lostCalls } from "../diagnose/lost-calls.js";
import { unopenedReasoning } from "../diagnose/reasoning-start.js";
import { missingSchemas, unclearSchemas } from "../diagnose/schemas.js";
import { resultOf, type Trial } from "../diagnose/trial.js";
import { wrappedOutput } from "../diagnose/wrapped.js";
import type { ParserOptions } from "../parser/options.js";
import { invalidOption } from "../shared/checks.js";
import type { FinishReason, ParseResult } from "../shared/events.js";
import { isObject } from "../shared/json.js";

export type { Finding, FindingCode, Fix } from "../diagnose/findings.js";
export { reasoningStartOf } from "../diagnose/reasoning-start.js";
export { repairDescriptions } from "../diagnose/repairs.js";
export { readCase, type SavedCase } from "../diagnose/saved-case.js";
export { findTools } from "../diagnose/saved-tools.js";

/** Every format writes a call with some bracket, so plain prose is spared a trial of them all. */
const mayHideCall = ({ content, reasoning, toolCalls }: ParseResult): boolean =>
  /[<[{(]/.test(content + reasoning) ||
  toolCalls.some(({ status }) => status !== "complete") ||
  (toolCalls.length === 0 && !content.trim());

function losses(trial: Trial, current: ParseResult): Finding[] {
  const lost = mayHideCall(current) ? lostCalls(trial, current) : [];
  const isTold = lost.some(({ fixes }) => fixes[0]?.options.startInReasoning);
  const unopened = isTold ? [] : unopenedReasoning(trial, current);
  return [...draftsAndQuotations(trial, current), ...lost, ...unopened, ...cutBeforeName(trial)];
}

/**
 * Takes the arguments of `parse`, and says what may have cost the output a call or a value's type. It parses the output
 * in every built-in format, so it is for people and logs. Never run a call that only a fix brings out: it may be a quote.
 */
export function diagnose(output: string, options: ParserOptions, reason?: FinishReason): Finding[] {
  if (typeof output !== "string") throw invalidOption("output", "a string", output);
  if (!isObject(options)) throw invalidOption("options", "an object", options);
  // The caller's functions must not hear of the trials.
  const trial = { output, reason, options: { ...options, generateId: () => "id", onWarning: undefined } };
  const current = resultOf(trial);
  // All else that could be said would be about the wrapping.
  const wrapped = wrappedOutput(trial, current);
  if (wrapped) return [wrapped];
  return [...losses(trial, current), ...missingSchemas(trial, current), ...unclearSchemas(trial, current)];
}
