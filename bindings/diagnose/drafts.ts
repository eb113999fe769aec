/** Says which calls the parser read and then left as prose, because the model only drafted or quoted them. */
import type { ParseResult } from "../shared/events.js";
import type { Warning } from "../shared/warnings.js";
import type { Finding } from "./findings.js";
import { callsInWords, readsMore, resultOf, type Trial } from "./trial.js";

export const isLeftAsProse = (warning: Warning): warning is Warning<"draft-call" | "quoted-call"> =>
  warning.code === "draft-call" || warning.code === "quoted-call";

/** A pasted output has no finish reason, so reasoning that never closes counts as cut, and a call in it as a draft. */
function needsStop(trial: Trial, current: ParseResult): Finding[] {
  if (trial.reason !== undefined) return [];
  const stopped = resultOf({ ...trial, reason: "stop" });
  if (stopped.toolCalls.length === current.toolCalls.length || !readsMore(stopped, current)) return [];
  const message = `If the model stopped by itself and was not cut, the output holds ${callsInWords(stopped, current)}.`;
  return [{ code: "other-options", message, fixes: [{ options: {}, reason: "stop" }] }];
}

export function draftsAndQuotations(trial: Trial, current: ParseResult): Finding[] {
  const byMessage = new Map<string, Finding>();
  resultOf(trial, {
    onWarning(warning) {
      if (isLeftAsProse(warning)) byMessage.set(warning.message, { ...warning, fixes: [] });
    },
  });
  return byMessage.size > 0 ? [...byMessage.values(), ...needsStop(trial, current)] : [];
}
