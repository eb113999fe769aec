// Finds the longest of a node's markers at the reading position. Its progress is kept between pushes.
import { addressOf, sameUnits, unitAt } from "./characters";
import { Ending } from "./layout";
import { Stream } from "./stream";

export const enum Found {
  None = -1,
  /** The input so far is the start of a marker. */
  Maybe = -2,
}

/** In `cutFlags`: the output ended in the middle of some marker. */
export const CUT_IN_MARKER = 1 << 30;

/** The index of the edge that matches, or a `Found`. There must be a unit to read. */
export function matchMarker(s: Stream, live: i32): i32 {
  const node = s.node;
  const input = s.address(s.pos);
  const available = s.end - s.pos;
  let matched = s.matched;
  let alive = s.alive;
  let best = s.best;
  if (!matched) {
    const first = unitAt(input, 0);
    alive = 0;
    for (let i = 0; i < node.markers; i++) {
      const edge = node.edge(i);
      if (unitAt(edge.text, 0) == first && !(edge.when & ~live) && !(s.gap & ~edge.gap)) alive |= (<u64>1) << i;
    }
    matched = 1;
    best = Found.None;
  }
  let cutFlags = 0;
  for (let rest = alive; rest; rest &= rest - 1) {
    const i = <i32>ctz(rest);
    const edge = node.edge(i);
    const count = min(edge.length, available) - matched;
    const fits = sameUnits(addressOf(edge.text, matched), addressOf(input, matched), count);
    if (fits && edge.length > available) {
      cutFlags |= edge.flags | CUT_IN_MARKER;
      continue;
    }
    alive ^= (<u64>1) << i;
    if (fits && (best < 0 || edge.length > node.edge(best).length)) best = i;
  }
  if (alive && s.endingInView == Ending.None) {
    s.matched = available;
    s.alive = alive;
    s.best = best;
    return Found.Maybe;
  }
  s.matched = 0;
  s.cutFlags = cutFlags;
  return best;
}
