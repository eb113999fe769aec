import { ByteSteps } from "./batch/bytes.js";
import { StringSteps } from "./batch/strings.js";
import type { Batch, ByteBatch, ByteSink, Sink } from "./batch/types.js";
import type { Chunk, FinishReason, ParseResult } from "./events.js";
import { parseWith } from "./fold.js";
import { withPartialArguments } from "./json/partial-arguments.js";
import type { ParserOptions } from "./options.js";
import { type Parser, parserFor } from "./parser.js";
import { grammarFor } from "./registry.js";

export { detectFormat } from "./detect/index.js";
export { defaultLimits } from "./engine/settings.js";
export { ToolsiftError } from "./errors.js";
export { formatNames, getFormat } from "./registry.js";
export type * from "./types.js";

/** Starts parsing one model output. */
export const createParser = (options: ParserOptions): Parser =>
  withPartialArguments(parserFor(grammarFor(options), options), options);

/** Parses a whole output: `push`, then `finish`. */
export const parse = (output: Chunk, options: ParserOptions, reason?: FinishReason): ParseResult =>
  parseWith(createParser(options), output, reason);

/** Parses many outputs, a step at a time, into `sink`. */
export const createBatch = (sink: Sink): Batch => new StringSteps(sink, grammarFor);

/** As `createBatch`, with UTF-8 in and out. */
export const createByteBatch = (sink: ByteSink): ByteBatch => new ByteSteps(sink, grammarFor);
