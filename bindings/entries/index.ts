/** `toolsift`: the parser, with every built-in format. */
import { ByteSteps } from "../parser/batch/bytes.js";
import { StringSteps } from "../parser/batch/strings.js";
import type { Batch, ByteBatch, ByteSink, Sink } from "../parser/batch/types.js";
import { parseWith } from "../parser/fold.js";
import type { ParserOptions } from "../parser/options.js";
import { createParser } from "../parser/registry/create-parser.js";
import { formatWithReasoning } from "../parser/registry/reasoning.js";
import type { Chunk, FinishWord, ParseResult } from "../shared/events.js";

export { detectFormat } from "../format/detect/index.js";
export { formatNames, getFormat } from "../parser/registry/formats.js";
export { reasoningFormatNames } from "../parser/registry/reasoning.js";
export type * from "../parser/types.js";
export { ToolsiftError } from "../shared/errors.js";
export { defaultLimits } from "../shared/limits.js";
export type { Batch, ByteBatch, ByteSink, Sink };
export { createParser };

/** Parses a whole output: `push`, then `finish`. */
export const parse = (output: Chunk | null | undefined, options: ParserOptions, reason?: FinishWord): ParseResult =>
  parseWith(createParser(options), output, reason);

/** Parses many outputs, a step at a time, into `sink`. */
export const createBatch = (sink: Sink): Batch => new StringSteps(sink, formatWithReasoning);

/** As `createBatch`, with UTF-8 in and out. */
export const createByteBatch = (sink: ByteSink): ByteBatch => new ByteSteps(sink, formatWithReasoning);
