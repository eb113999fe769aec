/** Tests a key against a pattern of `patternProperties`, unless backtracking could make that slow. */

const MOST_TRIES = 2 ** 20;

/** A repeated group, as in `(a+)+`, or a back-reference: no simple bound holds for these. */
const UNBOUNDED = /\)[*+{]|\\[1-9k]/;

/** The returned test gives `undefined` for "cannot tell": the pattern is invalid, or too costly for this key. */
export function keyPattern(source: string): (key: string) => boolean | undefined {
  const repeats = source.split(/[*+{]/).length - 1;
  const choices = source.split(/[?|]/).length - 1;
  try {
    const pattern = new RegExp(source, /\\[pP]\{/.test(source) ? "u" : "");
    if (UNBOUNDED.test(source)) return () => undefined;
    // The match may start anywhere in the key, and each repeat may end anywhere.
    return (key) => ((key.length + 1) ** (repeats + 1) * 2 ** choices > MOST_TRIES ? undefined : pattern.test(key));
  } catch {
    return () => undefined;
  }
}
