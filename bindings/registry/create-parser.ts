/** The parser that knows the built-in formats by name. */
import type { ParserOptions } from "../parser/options.js";
import { type Parser, parserFor } from "../parser/parser.js";
import { withPartialArguments } from "../parser/partial-arguments.js";
import { formatFor } from "./formats.js";

/** Starts parsing one model output. */
export const createParser = (options: ParserOptions): Parser =>
  withPartialArguments(parserFor(formatFor(options), options), options);
