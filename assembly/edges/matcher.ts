// Finds the longest of a node's markers at the reading position. Its progress is kept between pushes.
import { Effect, Matching, On } from "../abi/edges";
import { Ending } from "../abi/options";
import { Edge, Node } from "../state/graph";
import { Cut, Stream } from "../state/stream";
import { addressOf, fitsWord, gapOf, sameUnits, unitAt } from "../text/characters";

export const enum Found {
  None = -1,
  /** The input so far is the start of a marker. */
  Maybe = -2,
}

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
  for (let rest = alive; rest; rest &= rest - 1) {
    const i = <i32>ctz(rest);
    const edge = node.edge(i);
    const count = min(edge.length, available) - matched;
    const fits = sameUnits(addressOf(edge.text, matched), addressOf(input, matched), count);
    if (fits && edge.length > available) continue;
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
  s.cut = alive ? describeCut(node, alive) : Cut.None;
  return best;
}

/** `Cut` bits for the markers in `alive`. */
function describeCut(node: Node, alive: u64): i32 {
  let cut = Cut.InMarker;
  for (let rest = alive; rest; rest &= rest - 1) {
    const edge = node.edge(<i32>ctz(rest));
    if (edge.matching & Matching.SureWhenCut) cut |= Cut.InMarkup;
    if (edge.has(Effect.InHeader)) cut |= Cut.InHeader;
    if (edge.has(Effect.InParameter)) cut |= Cut.InParameter;
  }
  return cut;
}

/** The edge that reads a word starting with `unit`. */
export function captureAt(s: Stream, unit: i32, live: i32): Edge | null {
  const edge = s.node.find(On.Capture, live);
  return edge && !(s.gap & ~edge.gap) && !gapOf(unit) && fitsWord(edge.target.variant, unit) ? edge : null;
}
