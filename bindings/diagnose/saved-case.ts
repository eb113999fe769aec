/** Reads a saved case: an output with its options, as the gateway saves a broken call. */
import type { ParserOptions } from "../parser/options.js";
import { PARSER_OPTIONS } from "../parser/settings.js";
import { describe, ToolsiftError } from "../shared/errors.js";
import type { FinishReason } from "../shared/events.js";
import { isObject } from "../shared/json.js";
import { startsInReasoning } from "./reasoning-start.js";

export interface SavedCase {
  input: string;
  options: Partial<ParserOptions>;
  finish: FinishReason | undefined;
  /** The options that were left out: version 1 could have some that the parser does not know. */
  ignored: string[];
}

const invalid = (message: string) => new ToolsiftError("invalid-option", message);

/** Version 1 was saved when `coerce` was off, and no output was held to see whether it starts in reasoning. */
function withVersion1Defaults(options: Partial<ParserOptions>): Partial<ParserOptions> {
  const { format = "hermes", reasoningFormat, prompt, startInReasoning, coerce } = options;
  // A prompt settles the start in either version.
  const start = prompt == null && {
    startInReasoning: startInReasoning ?? startsInReasoning({ format, reasoningFormat }),
  };
  return { ...options, ...start, coerce: coerce ?? false };
}

/** Takes the parsed JSON of a case, and gives the arguments with which `parse` reads it as it was meant. */
export function readCase(saved: unknown): SavedCase {
  const { version = 1, input, options = {}, finish } = isObject(saved) ? saved : ({} as Record<string, unknown>);
  if (version !== 1 && version !== 2) throw invalid(`a case's version must be 1 or 2, but is ${describe(version)}`);
  if (typeof input !== "string" || !isObject(options))
    throw invalid('expected a case, such as {"version": 2, "input": "…", "options": {"format": "hermes"}}');
  if (finish !== "stop" && finish !== "length" && finish != null)
    throw invalid(`a case's "finish" must be "stop" or "length"`);
  const read = { input, options, finish: finish ?? undefined, ignored: [] } satisfies SavedCase;
  if (version === 2) return read;
  const ignored = Object.keys(options).filter((name) => !Object.hasOwn(PARSER_OPTIONS, name));
  const known = Object.fromEntries(Object.entries(options).filter(([name]) => !ignored.includes(name)));
  return { ...read, options: withVersion1Defaults(known), ignored };
}
