/** `toolsift/core`: the parser without the built-in formats, for bundles that need only one. */

import type { Format } from "../format/types.js";
import { ByteSteps } from "../parser/batch/bytes.js";
import { StringSteps } from "../parser/batch/strings.js";
import type { Batch, ByteBatch, ByteSink, Sink } from "../parser/batch/types.js";
import { type CompiledFormat, compileFormat, compileReasoning } from "../parser/compiler/index.js";
import { parseWith } from "../parser/fold.js";
import type { Parser } from "../parser/interface.js";
import type { ParserOptions } from "../parser/options.js";
import { parserFor } from "../parser/parser.js";
import { withPartialArguments } from "../parser/partial-arguments.js";
import { type TokenParser, type Vocabulary, withVocabulary } from "../parser/vocabulary.js";
import { invalidOption } from "../shared/checks.js";
import { ToolsiftError } from "../shared/errors.js";
import type { Chunk, FinishWord, ParseResult } from "../shared/events.js";

export type * from "../parser/types.js";
export { defaultLimits } from "../shared/limits.js";
export type { Batch, ByteBatch, ByteSink, Sink };
export { ToolsiftError };

function formatFor(options: ParserOptions<Format>): CompiledFormat {
  if (typeof options !== "object" || options === null) throw invalidOption("options", "an object", options);
  if (typeof options.format === "string" || typeof options.reasoningFormat === "string")
    throw new ToolsiftError(
      "unknown-format",
      "toolsift/core takes a format object, such as one from toolsift/formats.",
    );
  const compiled = compileFormat(options.format);
  return options.reasoningFormat ? compiled.withReasoning(compileReasoning(options.reasoningFormat)) : compiled;
}

/** Starts parsing one model output. */
export function createParser(options: ParserOptions<Format> & { vocabulary: Vocabulary }): TokenParser;
export function createParser(options: ParserOptions<Format>): Parser;
export function createParser(options: ParserOptions<Format>): Parser {
  return withVocabulary(withPartialArguments(parserFor(formatFor(options), options), options), options.vocabulary);
}

/** Parses a whole output: `push`, then `finish`. */
export const parse = (
  output: Chunk | null | undefined,
  options: ParserOptions<Format>,
  reason?: FinishWord,
): ParseResult => parseWith(createParser(options), output, reason);

/** Parses many outputs, a step at a time, into `sink`. */
export const createBatch = (sink: Sink): Batch<Format> => new StringSteps(sink, formatFor);

/** As `createBatch`, with UTF-8 in and out. */
export const createByteBatch = (sink: ByteSink): ByteBatch<Format> => new ByteSteps(sink, formatFor);
