/** Tells a misspelt placeholder, such as `{ID}`, from braces that are a format's own markup, such as `{call}`. */

const lettersOf = (word: string): string => word.toLowerCase().replace(/[^a-z]/g, "");

/** Whether one letter added, dropped or changed, or two swapped, turns one word into the other. */
function isOneSlipApart(a: string, b: string): boolean {
  let start = 0;
  while (start < a.length && a[start] === b[start]) start++;
  const [x, y] = [a.slice(start), b.slice(start)];
  const swapped = x.charAt(1) + x.charAt(0) + x.slice(2);
  return x.slice(1) === y || x === y.slice(1) || x.slice(1) === y.slice(1) || swapped === y;
}

/** Too many ordinary words are one slip away from a shorter one: `{if}` is no misspelling of `{id}`. */
const SHORTEST_GUESSED = 4;

/** The first word in braces that is nearly one of `placeholders`. `text` holds none that is spelled right. */
export function misspeltPlaceholder(
  text: string,
  placeholders: readonly string[],
): { written: string; meant: string } | undefined {
  for (const [written, word = ""] of text.matchAll(/\{ *([\w-]+) *(?:=[^{}]*)?\}/g)) {
    // `{call_id}` and `{toolName}` say whose it is.
    const letters = lettersOf(word).replace(/^(?:tool|call|function)+(?=id$|name$)/, "");
    const meant = placeholders.find((placeholder) => {
      const right = lettersOf(placeholder);
      return letters === right || (right.length >= SHORTEST_GUESSED && isOneSlipApart(letters, right));
    });
    if (meant) return { written, meant };
  }
  return undefined;
}
