/**
 * Reads a Python regular expression that is plain enough to be markup: literals, alternatives, optional whitespace,
 * and named groups that match a word or a value. The expression is never run.
 */

/** Stands where whitespace may. */
export const GAP = "\n";
const MOST_SPELLINGS = 32;

/** Optional whitespace, or the further attributes that a tag might have, which are not read. */
const GAPS = /^(?:\\s[*+?]?|(?:\\n|\n)[*+?]?| [*+?]|\[\^>\]\*)\??/;
const NAMED_GROUP = /^\(\?P?<(\w+)>(?:\\[wS]|\.|\[(?:\\.|[^\]\\])+\])(?:[*+]\??|\{\d+(?:,\d*)?\})\)/;
const LITERAL = /^(?:\\[^a-zA-Z\d]|[^\\.^$*+?()[\]{}|])/u;
const NOTHING = /^(?:\\b|\\Z|\$)/;

/** Each spelling that it matches, with `{x}` for the group `x`. Throws if the expression is not plain. */
export function spellingsOf(expression: string): string[] {
  let rest = expression;
  const take = (pattern: RegExp) => {
    const found = pattern.exec(rest);
    if (found) rest = rest.slice(found[0].length);
    return found;
  };
  const refuse = (): never => {
    throw new Error(`its pattern ${JSON.stringify(expression)} is not plain at ${JSON.stringify(rest.slice(0, 12))}`);
  };

  function item(): string[] {
    if (take(GAPS)) return [GAP];
    if (take(NOTHING)) return [""];
    const group = take(NAMED_GROUP);
    if (group) return [`{${group[1]}}`];
    let spellings: string[];
    if (take(/^\((?:\?:|(?!\?))/)) {
      spellings = alternatives();
      if (!take(/^\)/)) refuse();
    } else spellings = [take(LITERAL)?.[0].replace(/^\\/, "") ?? refuse()];
    return take(/^\?/) ? [...spellings, ""] : spellings;
  }

  function alternatives(): string[] {
    let spellings = [""];
    while (!/^(?:[|)]|$)/.test(rest)) {
      const endings = item();
      spellings = spellings.flatMap((start) => endings.map((ending) => start + ending));
      if (spellings.length > MOST_SPELLINGS) refuse();
    }
    return take(/^\|/) ? [...spellings, ...alternatives()] : spellings;
  }

  const spellings = alternatives();
  return rest ? refuse() : spellings;
}
