/** The parser that knows the built-in formats by name. */

import type { Parser } from "../interface.js";
import type { ParserOptions } from "../options.js";
import { parserFor } from "../parser.js";
import { withPartialArguments } from "../partial-arguments.js";
import { type TokenParser, type Vocabulary, withVocabulary } from "../vocabulary.js";
import { formatWithReasoning } from "./reasoning.js";

/** Starts parsing one model output. */
export function createParser(options: ParserOptions & { vocabulary: Vocabulary }): TokenParser;
export function createParser(options: ParserOptions): Parser;
export function createParser(options: ParserOptions): Parser {
  return withVocabulary(
    withPartialArguments(parserFor(formatWithReasoning(options), options), options),
    options.vocabulary,
  );
}
