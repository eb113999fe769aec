/** Splits markup into markers, knowing nothing of any model: by line breaks, and by what looks like a tag. */

const SIGN = /[^\p{L}\p{N}\s\p{Ps}\p{Pe}<>"'`_:=,./\\▁-]/u.source;
const TAG = new RegExp(
  [
    /<{1,4}[^<>[\]\n]{1,99}>{1,4}/,
    /\[{1,4}[^<>[\]{}"\n]{1,99}\]{1,4}/,
    // Any other brackets or quotation marks, but not those of JSON and Python.
    /[^\P{Ps}[({]{1,4}[^\p{Ps}\p{Pe}\n]{1,99}[^\P{Pe}\])}]{1,4}/u,
    /\p{Pi}[^\p{Pi}\p{Pf}\n]{1,99}\p{Pf}/u,
    // A word between two equal runs of a sign, or between any two signs.
    { source: `(?<fence>(?<sign>${SIGN})\\k<sign>{1,3})(?:(?!\\k<sign>)[^\\n<>]){1,60}\\k<fence>` },
    { source: `${SIGN}[\\p{L}\\p{N}_:/▁-]{1,60}${SIGN}` },
  ]
    .map(({ source }) => source)
    .join("|"),
  "gu",
);

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Such as `<|end|>`, `[ARGS]`, `⟦call⟧` or `@@call@@`. */
export function tagSpans(markup: string): Span[] {
  const tags = [...markup.matchAll(TAG)].filter(([text]) => /[\p{L}\p{N}]/u.test(text));
  return tags.map(({ 0: text, index }) => ({ start: index, end: index + text.length }));
}

export const tagsIn = (markup: string): string[] => tagSpans(markup).map(({ start, end }) => markup.slice(start, end));

/**
 * A marker ends at a line break, and at a tag's end unless a word follows: `<|start|>assistant` is one marker, and
 * `]</calls><|end|>` three. No marker starts or ends with whitespace.
 */
export function markerSpans(markup: string): Span[] {
  const cuts = new Set([0, markup.length]);
  const afterBracket = /^[\s,]*[\])]/.exec(markup)?.[0].length;
  for (const { index } of markup.matchAll(/\n/g)) cuts.add(index);
  for (const { start, end } of tagSpans(markup)) {
    if (!/[\p{L}\p{N}]/u.test(markup.charAt(end))) cuts.add(end);
    if (start === afterBracket || /[\s,]/.test(markup.charAt(start - 1))) cuts.add(start);
  }
  const sorted = [...cuts].sort((a, b) => a - b);
  return sorted.slice(1).flatMap((end, at) => {
    const text = markup.slice(sorted[at], end);
    const start = end - text.trimStart().length;
    return text.trim() ? [{ start, end: start + text.trim().length }] : [];
  });
}

export const markersIn = (markup: string): string[] =>
  markerSpans(markup).map(({ start, end }) => markup.slice(start, end));

export function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

export function sharedEnd(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a.at(-1 - length) === b.at(-1 - length)) length++;
  return length;
}

/** The text before the first `mark`, and after it. */
export function around(text: string, mark: string): [before: string, after: string] {
  const at = text.indexOf(mark);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + mark.length)];
}

/** `replace` for a global pattern. That finds every match before it calls `change`, so a throw would not stop it early. */
export function replaceEach(text: string, pattern: RegExp, change: (found: string) => string): string {
  let [result, from] = ["", 0];
  pattern.lastIndex = 0;
  for (let found = pattern.exec(text); found; found = pattern.exec(text)) {
    result += text.slice(from, found.index) + change(found[0]);
    from = pattern.lastIndex;
  }
  return result + text.slice(from);
}

export const unique = <T>(items: readonly T[]): T[] => [...new Set(items)];
