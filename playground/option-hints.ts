/** What each option means, in a line under its field. */
import type { OptionName } from "./state.js";

export const optionHints: Readonly<Record<OptionName, string>> = {
  finishReason: "Why the output ended",
  lenient: "Read slips that are only likely",
  reasoningFormat: "Whose reasoning tags to read",
  startInReasoning: "The prompt opened reasoning",
  reasoning: "Read reasoning tags",
  toolCalls: "Read calls",
  callsInReasoning: "A call inside reasoning may be real",
  callsInFences: "A call in a code fence may be real",
  textAfterCalls: "Text after the first call",
  unknownTools: "A name that the tools lack",
  bareCalls: "Where a call needs no marker",
  coerce: "Fit quoted values to the schema",
  closeTruncated: "Close a cut call's arguments",
};
