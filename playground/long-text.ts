/**
 * Shows text of any length, in pieces that the browser lays out only while they are in view. As one paragraph, 200 KB
 * that mixes scripts and emoji takes a second to lay out, and again whenever a character is added.
 */
import { element, setChildren } from "./dom.js";

const LONGEST_PIECE = 2000;

const shown = new WeakMap<HTMLElement, { text: string; node: HTMLElement }[]>();

/** Cuts after a line or a word where it can. Adding to the text changes only the last piece. */
function piecesOf(text: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  while (text.length - start > LONGEST_PIECE) {
    const most = text.slice(start, start + LONGEST_PIECE).replace(/[\ud800-\udbff]$/, "");
    const length = most.lastIndexOf("\n") + 1 || most.lastIndexOf(" ") + 1 || most.length;
    pieces.push(most.slice(0, length));
    start += length;
  }
  return [...pieces, text.slice(start)];
}

/** Returns `target`, in which the pieces that have not changed stay as they are. */
export function showText(target: HTMLElement, text: string): HTMLElement {
  const before = shown.get(target) ?? [];
  const pieces = piecesOf(text).map((piece, at) =>
    before[at]?.text === piece ? before[at] : { text: piece, node: element("span", "piece", piece) },
  );
  shown.set(target, pieces);
  target.classList.toggle("long", pieces.length > 1);
  // A long text scrolls, which the keyboard must be able to do too.
  if (pieces.length > 1) target.tabIndex = 0;
  setChildren(
    target,
    pieces.map(({ node }) => node),
  );
  return target;
}
