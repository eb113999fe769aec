/** The `vocabulary` option. A vocabulary brings its own code, so a bundle without one has none of it. */
import { invalidOption } from "../shared/checks.js";
import type { Event } from "../shared/events.js";
import type { Parser } from "./interface.js";

/** An array or a typed array. */
export type TokenIds = ArrayLike<number> | ArrayLike<bigint>;

/** What `createVocabulary` in `toolsift/tokens` returns. One serves any number of parsers. */
export interface Vocabulary {
  /** One more than the highest id. */
  readonly size: number;
  /** @internal */
  attach(parser: Parser): TokenParser;
}

/** A parser that was given a `vocabulary`. */
export interface TokenParser extends Parser {
  /** Takes the next token ids, and returns the events that their text settles. */
  pushTokens(ids: TokenIds): Event[];
  /** How many of the tokens so far have come out as reasoning. */
  readonly reasoningTokens: number;
}

/** The `pushTokens` of a parser that has no vocabulary, for callers without types. */
export function refuseTokens(): never {
  throw invalidOption("vocabulary", "given to a parser that takes token ids", undefined);
}

export function withVocabulary(parser: Parser, vocabulary: Vocabulary | null | undefined): Parser {
  if (vocabulary === undefined || vocabulary === null) return parser;
  if (typeof vocabulary.attach === "function") return vocabulary.attach(parser);
  parser.dispose();
  throw invalidOption("vocabulary", "what createVocabulary returns", vocabulary);
}
