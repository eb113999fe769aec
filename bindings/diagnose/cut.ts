/** Notices an output that ended in a call's opening. No call exists before its name is read, so no status tells of it. */
import type { ParserOptions } from "../parser/options.js";
import { createParser } from "../parser/registry/create-parser.js";
import type { Warning } from "../shared/warnings.js";
import { isLeftAsProse } from "./drafts.js";
import type { Finding } from "./findings.js";
import { formatOf, type Trial } from "./trial.js";

/** A bracket and a little more: a lone `<` or `[` at the end of prose is held too. */
const OPENING = /[<[{].{3}/s;
const MOST_QUOTED = 60;

/** What the parser still holds at the end of the output, and whether that then comes out as text or reasoning. */
function endOf({ output, options }: Trial, change: Partial<ParserOptions>): { held: string; released: boolean } {
  const warnings: Warning[] = [];
  const parser = createParser({ ...options, ...change, onWarning: (warning) => warnings.push(warning) });
  parser.push(output);
  const held = parser.held.trim();
  const earlier = warnings.length;
  const events = parser.finish();
  const last = events.at(-1)?.type;
  // A call with a whole name is held too, while it may still prove a draft or a quotation.
  const hasName = events.some(({ type }) => type === "tool-call-end") || warnings.slice(earlier).some(isLeftAsProse);
  return { held: hasName ? "" : held, released: last === "text" || last === "reasoning" };
}

export function cutBeforeName(trial: Trial): Finding[] {
  const { held, released } = endOf(trial, { unknownTools: "call", textAfterCalls: "keep" });
  if (!OPENING.test(held)) return [];
  // A message's header is markup even when it is cut: `<|channel|>commentary to=functions.get_`.
  const inHeader = formatOf(trial).messages && />./s.test(held);
  // What is also held when calls are off, such as `<|im_e`, is the start of other markup.
  if (!inHeader && (!released || endOf(trial, { toolCalls: false }).held === held)) return [];
  const quoted = JSON.stringify(held.length > MOST_QUOTED ? `${held.slice(0, MOST_QUOTED)}…` : held);
  const message = `The output ends in ${quoted}, which may be a call that was cut before its name was whole. A call exists only once its name is read.`;
  return [{ code: "cut-before-name", message, fixes: [] }];
}
