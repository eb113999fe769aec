/**
 * Merges paths that share a prefix, by subset construction, so that the core never backtracks: each marker leads to
 * one node. Where two paths would do different things on one marker, the format is ambiguous.
 */
import { On, When } from "../../../assembly/abi/edges.js";
import { Reads, WordClass } from "../../../assembly/abi/graph.js";
import { Repair } from "../../../assembly/abi/outcome.js";
import { formatError } from "../../format/format-error.js";
import { type Move, markerMoves, move, type State } from "./states.js";
import { SWITCHES } from "./switches.js";

export interface Edge extends Omit<Move, "to"> {
  /** An index into the nodes. */
  target: number;
}

export interface Node {
  reads: Reads;
  variant: number;
  /** Markers first, by their first unit, and the edge with more conditions before the one with fewer. */
  edges: Edge[];
}

/** A path's rank counts the whole words that it matched, less one if it yields. The higher one wins a conflict. */
type Ranks = Map<State, number>;

type IndexOf = (ranks: Ranks, field: string) => number;

interface Offer {
  move: Move;
  rank: number;
}

const HIGHEST_RANK = 3;

/** The nodes, of which the first is `prose`. */
export function merge(prose: State): Node[] {
  /** With the field that led to each, for moves that name none. */
  const sets: [Ranks, string][] = [];
  const indexes = new Map<string, number>();
  const indexOf: IndexOf = (ranks, field) => {
    const key = keyOf(ranks);
    if (!indexes.has(key)) indexes.set(key, sets.push([ranks, field]) - 1);
    return indexes.get(key) as number;
  };
  indexOf(new Map([[prose, 0]]), "calls");

  const proseMarkers = markerMoves(prose.moves).filter(
    ({ when, onlyWhenCut }) => (when & ~When.CallsCount) === 0 && !onlyWhenCut,
  );
  const nodes: Node[] = [];
  for (const [ranks, field] of sets) {
    const { reads, variant } = ranks.keys().next().value as State;
    const offers: Offer[] = [];
    for (const [state, rank] of ranks)
      for (const move of state.moves) offers.push({ move, rank: move.yields ? rank - 1 : rank });
    const edges = groupsOf(offers, reads).map((group) => resolve(group, field, indexOf));
    if (reads === Reads.Word) edges.push(...wordEnds(offers, variant === WordClass.Key ? [] : proseMarkers));
    nodes.push({
      reads,
      variant,
      edges: edges.sort((a, b) => a.on - b.on || firstUnit(a) - firstUnit(b) || bitCount(b.when) - bitCount(a.when)),
    });
  }
  return nodes;
}

const firstUnit = ({ on, text }: Edge): number => (on === On.Marker ? text.charCodeAt(0) : 0);

const bitCount = (bits: number): number => (bits ? 1 + bitCount(bits & (bits - 1)) : 0);

/** Also brings the lowest rank to zero, so that loops end. */
function keyOf(ranks: Ranks): string {
  const lowest = Math.min(...ranks.values());
  const parts: string[] = [];
  for (const [state, rank] of ranks) {
    ranks.set(state, Math.min(rank - lowest, HIGHEST_RANK));
    parts.push(`${state.id}:${ranks.get(state)}`);
  }
  return parts.sort().join();
}

/** The offers that apply together: on one marker, under one set of conditions. The first of a group names both. */
function groupsOf(offers: readonly Offer[], reads: Reads): Offer[][] {
  const byMarker = new Map<string, Offer[]>();
  for (const offer of offers) {
    const { on, text } = offer.move;
    const marker = on === On.Marker || on === On.Word ? `${on} ${text}` : `${on}`;
    const group = byMarker.get(marker);
    if (group) group.push(offer);
    else byMarker.set(marker, [offer]);
  }
  const groups: Offer[][] = [];
  for (const same of byMarker.values()) {
    if (reads === Reads.Word && same[0]?.move.on === On.Word) {
      groups.push([...same.map(({ move, rank }) => ({ move, rank: rank + 1 })), ...(byMarker.get(`${On.Else}`) ?? [])]);
    } else if (same.length === 1) groups.push(same);
    else {
      for (const when of new Set(same.map(({ move }) => move.when))) {
        const looser = same.filter(({ move }) => move.when !== when && !(move.when & ~when));
        groups.push([...same.filter(({ move }) => move.when === when), ...looser]);
      }
    }
  }
  return groups;
}

/** Whether two moves do the same, and lead to states that one node can stand for. */
const canMerge = (a: Move, b: Move): boolean =>
  a.action === b.action &&
  a.cursor === b.cursor &&
  a.role === b.role &&
  SWITCHES.every(({ name, merging }) => merging !== "same" || !a[name] === !b[name]) &&
  (a.to === b.to || (a.to.reads === b.to.reads && (a.to.reads === Reads.Markup || a.to.reads === Reads.Word)));

function resolve(group: readonly Offer[], ledBy: string, indexOf: IndexOf): Edge {
  const { on, text, when } = (group[0] as Offer).move;
  const lead = group.reduce((best, each) =>
    (best.move.weak === each.move.weak ? each.rank > best.rank : best.move.weak) ? each : best,
  );
  const field = lead.move.field || ledBy;
  const { to, ...edge } = lead.move;
  const ranks: Ranks = new Map([[to, lead.rank]]);
  for (const { move, rank } of group) {
    if (move === lead.move || move.weak || (rank < lead.rank && to.exclusive)) continue;
    if (!canMerge(move, lead.move)) {
      if (rank < lead.rank) continue;
      const markup = on === On.Marker || on === On.Word ? JSON.stringify(text) : "the same markup";
      const other = move.field && move.field !== field ? `in format.${field}` : "there too";
      throw formatError(move.field || field, `is ambiguous: ${markup} means something else ${other}`);
    }
    edge.gap |= move.gap;
    // A call is repaired only if it is so on every path.
    if (!move.repairs) edge.repairs = Repair.None;
    for (const { name, merging } of SWITCHES)
      edge[name] = merging === "all" ? edge[name] && move[name] : edge[name] || move[name];
    ranks.set(move.to, Math.max(rank, ranks.get(move.to) ?? rank));
  }
  return Object.assign(edge, {
    on,
    text: on === On.Word ? text : edge.text,
    when,
    field,
    target: indexOf(ranks, field),
  });
}

/** A word also ends where a marker begins that may follow it, or that would open something new. */
function wordEnds(offers: readonly Offer[], others: readonly Move[]): Edge[] {
  const ends = new Map<string, Edge>();
  for (const end of [...offers.flatMap(({ move }) => markerMoves(move.to.moves)), ...others]) {
    // No word holds these anyway.
    if (!end.weak && !/^[<\n]/.test(end.text))
      ends.set(end.text, { ...move(On.Marker, end.text, end.to, { gap: end.gap, field: end.field }), target: 0 });
  }
  return [...ends.values()];
}
