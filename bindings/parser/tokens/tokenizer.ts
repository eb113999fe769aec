/** Reads what each id stands for from a `tokenizer.json`. */
import { describe } from "../../shared/errors.js";
import { isObject } from "../../shared/json.js";
import { decodeFor, invalidVocabulary, type Piece } from "./spelling.js";

/** The largest vocabularies in use have about 262,000. */
const MOST_IDS = 2 ** 21;
const LONGEST_SPELLING = 2 ** 14;

/** By id. An id that the tokenizer skips has `undefined`. */
export function piecesOf(tokenizer: unknown): (Piece | undefined)[] {
  if (!isObject(tokenizer) || ArrayBuffer.isView(tokenizer))
    throw invalidVocabulary("it must be an object, as JSON.parse makes of tokenizer.json");
  const vocab = isObject(tokenizer.model) ? tokenizer.model.vocab : undefined;
  if (typeof vocab !== "object" || vocab === null)
    throw invalidVocabulary("it has no model.vocab. Give tokenizer.json, not tokenizer_config.json or vocab.json");
  const added = tokenizer.added_tokens ?? [];
  if (!Array.isArray(added)) throw invalidVocabulary(`added_tokens must be a list, but is ${describe(added)}`);

  const decode = decodeFor(tokenizer.decoder);
  const pieces: (Piece | undefined)[] = [];
  const add = (id: unknown, spelling: unknown, isAdded: boolean): void => {
    if (typeof id !== "number" || id >>> 0 !== id || id >= MOST_IDS)
      throw invalidVocabulary(
        `the id of ${describe(spelling)} must be a whole number below ${MOST_IDS}, but is ${describe(id)}`,
      );
    if (typeof spelling !== "string" || spelling.length > LONGEST_SPELLING)
      throw invalidVocabulary(
        `token ${id} must be a string of at most ${LONGEST_SPELLING} characters, but is ${describe(spelling)}`,
      );
    // Ids come in any order, and an array with gaps is slow to read.
    while (pieces.length <= id) pieces.push(undefined);
    pieces[id] = decode(spelling, isAdded);
  };

  // A Unigram model lists `[spelling, score]` by id; a BPE model maps each spelling to its id.
  if (Array.isArray(vocab))
    for (const [id, entry] of vocab.entries()) add(id, Array.isArray(entry) ? entry[0] : entry, false);
  else for (const [spelling, id] of Object.entries(vocab)) add(id, spelling, false);
  for (const token of added) add(token?.id, token?.content, true);
  return pieces;
}
