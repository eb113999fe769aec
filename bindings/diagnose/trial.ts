/** Parses an output under other options, and judges whether that reads more of its calls. */

import type { Format } from "../format/types.js";
import { parseWith } from "../parser/fold.js";
import type { ParserOptions } from "../parser/options.js";
import { createParser } from "../parser/registry/create-parser.js";
import { getFormat } from "../parser/registry/formats.js";
import type { FinishReason, ParseResult, ToolCall } from "../shared/events.js";
import { type Fix, inWords } from "./findings.js";

/** An output, and how it is parsed. */
export interface Trial {
  output: string;
  options: ParserOptions;
  reason: FinishReason | undefined;
}

export const resultOf = ({ output, options, reason }: Trial, change: Partial<ParserOptions> = {}): ParseResult =>
  parseWith(createParser({ ...options, ...change }), output, reason);

export const formatOf = ({ options: { format } }: Trial): Format =>
  typeof format === "string" ? getFormat(format) : format;

/** A change of options, with what it reads. */
export interface Reading {
  options: Fix["options"];
  result: ParseResult;
}

export const readingOf = (trial: Trial, options: Fix["options"]): Reading => ({
  options,
  result: resultOf(trial, options),
});

/** Among so many formats, one takes `Result:` before a JSON object for a name. Real tools are named like this. */
const USUAL_NAME = /^[\p{L}_](?:[\p{L}\d_./:-]*[\p{L}\d_])?$/u;

/** The prose `a <tool_call> tag` reads as a broken call too, so such a call must have reached an argument. */
function isConvincing({ name, status, arguments: json, raw }: ToolCall): boolean {
  const reachedArgument = json.includes(":") || (status === "truncated" && Boolean(raw));
  return USUAL_NAME.test(name) && (status === "complete" || reachedArgument);
}

export const convincingCalls = (result: ParseResult): ToolCall[] => result.toolCalls.filter(isConvincing);

/** "a call to f", or "calls to f and g". With `current`, those that it lacks. */
export function callsInWords(result: ParseResult, current?: ParseResult): string {
  const had = new Set(current?.toolCalls.map((call) => call.name + call.arguments));
  const calls = convincingCalls(result);
  const gained = calls.filter((call) => !had.has(call.name + call.arguments));
  const names = (gained.length > 0 ? gained : calls).map(({ name }) => name);
  return `${names.length > 1 ? "calls" : "a call"} to ${inWords(names)}`;
}

/** A complete call is worth two broken ones. */
export const worth = (calls: readonly ToolCall[]): number =>
  calls.reduce((sum, { status }) => sum + (status === "complete" ? 2 : 1), 0);

/** The length of the text and reasoning. The right reading leaves no markup there. */
export const leftOver = ({ content, reasoning }: ParseResult): number =>
  (content + reasoning).replace(/\s+/g, "").length;

export const readsMore = (result: ParseResult, than: ParseResult): boolean =>
  worth(convincingCalls(result)) > worth(than.toolCalls);
