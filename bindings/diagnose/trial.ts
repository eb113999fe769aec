/** Parses an output under other options, and judges whether that reads more of its calls. */
import { parseWith } from "../parser/fold.js";
import type { ParserOptions } from "../parser/options.js";
import { createParser } from "../registry/create-parser.js";
import type { FinishReason, ParseResult, ToolCall } from "../shared/events.js";

/** An output, and how it is parsed. */
export interface Trial {
  output: string;
  options: ParserOptions;
  reason: FinishReason | undefined;
}

export const resultOf = ({ output, options, reason }: Trial, change: Partial<ParserOptions> = {}): ParseResult =>
  parseWith(createParser({ ...options, ...change }), output, reason);

/** Among so many formats, one takes `Result:` before a JSON object for a name. Real tools are named like this. */
const USUAL_NAME = /^[\p{L}_](?:[\p{L}\d_./:-]*[\p{L}\d_])?$/u;

/** The prose `a <tool_call> tag` reads as a broken call too, so such a call must have reached an argument. */
function isConvincing({ name, status, arguments: json, raw }: ToolCall): boolean {
  const reachedArgument = json.includes(":") || (status === "truncated" && Boolean(raw));
  return USUAL_NAME.test(name) && (status === "complete" || reachedArgument);
}

export const convincingCalls = (result: ParseResult): ToolCall[] => result.toolCalls.filter(isConvincing);

/** A complete call is worth two cut ones, and a cut one two malformed ones. */
export const worth = (calls: readonly ToolCall[]): number =>
  calls.reduce((sum, { status }) => sum + { complete: 4, truncated: 2, malformed: 1 }[status], 0);

/** The length of the text and reasoning. The right reading leaves no markup there. */
export const leftOver = ({ content, reasoning }: ParseResult): number =>
  (content + reasoning).replace(/\s+/g, "").length;

export const readsMore = (result: ParseResult, than: ParseResult): boolean =>
  worth(convincingCalls(result)) > worth(than.toolCalls);
