/** `toolsift/tokens`: token ids as input, for one parser or for a batch. */
import type { Sink } from "../parser/batch/types.js";
import { type TokenBatch, TokenSteps } from "../parser/tokens/batch.js";
import { piecesOf } from "../parser/tokens/tokenizer.js";
import { ModelVocabulary } from "../parser/tokens/vocabulary.js";
import type { Vocabulary } from "../parser/vocabulary.js";
import { invalidOption } from "../shared/checks.js";

export type { TokenIds, TokenParser } from "../parser/vocabulary.js";
export type { TokenBatch, Vocabulary };

/** Reads a parsed `tokenizer.json`, of a byte-level or byte-fallback tokenizer. Make one for each model, and keep it. */
export const createVocabulary = (tokenizer: object): Vocabulary => new ModelVocabulary(piecesOf(tokenizer));

/** As `createBatch`, for steps of one id a stream. */
export function createTokenBatch(sink: Sink, vocabulary: Vocabulary): TokenBatch {
  if (!(vocabulary instanceof ModelVocabulary))
    throw invalidOption("vocabulary", "what createVocabulary returns", vocabulary);
  return new TokenSteps(sink, vocabulary);
}
