// Finds the longest of a node's markers at the reading position. Its progress is kept between pushes.
import { Effect, Gap, Matching, When, WordRule } from "../abi/edges";
import { Ending } from "../abi/options";
import { Edge, Found, Node } from "../state/graph";
import { Cut, Stream } from "../state/stream";
import { addressOf, Char, fitsWord, gapOf, isQuote, sameUnits, unitAt } from "../text/characters";

/** The index of the edge that matches, or a `Found`. There must be a unit to read. */
export function matchMarker(s: Stream, live: i32): i32 {
  const node = s.node;
  const input = s.address(s.pos);
  const available = s.end - s.pos;
  let matched = s.matched;
  let alive = s.alive;
  let best = s.best;
  let base = s.firstAlive;
  if (!matched) {
    const first = unitAt(input, 0);
    alive = 0;
    for (let i = 0; i < node.markers; i++) {
      const edge = node.edge(i);
      const unit = unitAt(edge.text, 0);
      if (unit > first) break;
      if (unit < first || edge.when & ~live || s.gap & ~edge.gap) continue;
      if (!alive) base = i;
      alive |= (<u64>1) << (i - base);
    }
    matched = 1;
    best = Found.None;
  }
  for (let rest = alive; rest; rest &= rest - 1) {
    const i = base + <i32>ctz(rest);
    const edge = node.edge(i);
    const count = min(edge.length, available) - matched;
    const fits = sameUnits(addressOf(edge.text, matched), addressOf(input, matched), count);
    if (fits && edge.length > available) continue;
    alive ^= (<u64>1) << (i - base);
    if (fits && (best < 0 || edge.length > node.edge(best).length)) best = i;
  }
  if (alive && s.endingInView == Ending.None) {
    s.matched = available;
    s.alive = alive;
    s.best = best;
    s.firstAlive = base;
    return Found.Maybe;
  }
  s.matched = 0;
  s.cut = alive ? describeCut(node, base, alive) : Cut.None;
  return best;
}

/** `Cut` bits for the markers in `alive`, whose bits count from `base`. */
function describeCut(node: Node, base: i32, alive: u64): i32 {
  let cut = Cut.InMarker;
  for (let rest = alive; rest; rest &= rest - 1) {
    const edge = node.edge(base + <i32>ctz(rest));
    if (edge.matching & Matching.SureWhenCut) cut |= Cut.InMarkup;
    if (edge.has(Effect.InHeader)) cut |= Cut.InHeader;
    if (edge.has(Effect.InParameter)) cut |= Cut.InParameter;
  }
  return cut;
}

/** As `matchMarker`, but a marker that backticks quote, as in `` `</think>` ``, is none. */
export function matchUnquoted(s: Stream, live: i32): i32 {
  const found = matchMarker(s, live);
  if (found < 0) return found;
  const edge = s.node.edge(found);
  if (edge.matching & Matching.OnlyWhenCut && !s.cut) return Found.None;
  if (!(edge.matching & Matching.Quotable) || s.lastUnit != Char.Backtick) return found;
  const after = s.pos + edge.length;
  if (after == s.end) return s.endingInView == Ending.None ? Found.Maybe : found;
  return s.at(after) == Char.Backtick ? Found.None : found;
}

/** The whitespace that may stand before the word that `capture` leads to. */
export function gapBefore(s: Stream, capture: Edge): Gap {
  return capture.gap | (capture.operand & WordRule.MayFollowSpaces && s.is(When.Tools) ? Gap.Spaces : Gap.None);
}

/** Whether `capture` leads to a word that starts with `unit`. */
export function startsWord(s: Stream, capture: Edge, unit: i32): bool {
  if (s.gap & ~gapBefore(s, capture) || gapOf(unit)) return false;
  return fitsWord(capture.target.variant, unit) || (isQuote(unit) && (capture.operand & WordRule.MayBeQuoted) != 0);
}
