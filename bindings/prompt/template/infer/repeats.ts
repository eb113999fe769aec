/** Tells what belongs to each item of a run, such as calls or parameters, from what belongs to the whole run. */
import { markerSpans, sharedEnd, sharedStart } from "../markers.js";

export interface Repeat {
  /** What opens and closes each item, and what stands between two. */
  readonly open: string;
  readonly close: string;
  readonly between: string;
}

/**
 * Takes the markup before the first of two items, between them, and after the second. An item's opener ends both
 * `before` and `middle`, and its closer starts both `middle` and `after`. Texts also agree by chance, as `</a>` and
 * `</b>` do in `</`, so each is cut back to whole markers. The opener holds at least `middle` from `opensBy` on.
 */
export function splitRepeat(before: string, middle: string, after: string, opensBy: number): Repeat {
  const spans = markerSpans(middle);
  const earliest = middle.length - sharedEnd(before, middle);
  const latest = sharedStart(middle, after);
  const whole = spans.find(({ start }) => start >= earliest && start <= opensBy)?.start;
  if (whole === undefined && (earliest < opensBy || opensBy < middle.length)) {
    // Markers that no tag or line break sets apart.
    const opens = Math.min(opensBy, earliest < latest ? Math.floor((earliest + latest) / 2) : earliest);
    return cut(middle, Math.min(latest, opens), opens);
  }
  const opens = whole ?? middle.length;
  return cut(middle, spans.findLast(({ end }) => end <= Math.min(latest, opens))?.end ?? 0, opens);
}

const cut = (middle: string, closes: number, opens: number): Repeat => ({
  close: middle.slice(0, closes),
  between: middle.slice(closes, opens),
  open: middle.slice(opens),
});
