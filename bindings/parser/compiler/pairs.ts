/** The states that count the openers and closers in a bare value, so that it ends only at a closer of its own. */
import { Action, Cursor, When } from "../../../assembly/abi/edges.js";
import { Reads } from "../../../assembly/abi/graph.js";
import { amended, type Move, markers, State } from "./states.js";

export interface PairedTags {
  openers: readonly string[];
  /** Starts of an XML tag, which is an opener unless it closes itself: `<parameter name="a"/>`. */
  tagStarts?: readonly string[];
  closers: readonly string[];
}

/** Returns a function that gives the moves on which counting begins. `ends` are tried where every opener is closed. */
export function pairing({ openers, tagStarts = [], closers }: PairedTags, ends: readonly Move[]) {
  const counting = new State([], Reads.Value);
  const opens = { action: Action.OpenPair };
  const inTag = new State(
    [
      ...markers([">"], counting, opens),
      ...markers(["/>"], counting),
      ...markers(["<", "\n<"], counting, { cursor: Cursor.Peek }),
    ],
    Reads.Value,
  );
  counting.add([
    ...markers(openers, counting, opens),
    ...markers(tagStarts, inTag),
    ...markers(closers, counting, { action: Action.ClosePair, weak: true }),
    ...amended(ends, { when: When.AllPaired }),
  ]);
  // Of two edges on one marker, with as many conditions, the first wins. So these go before a value's other moves.
  return (texts: readonly string[]): Move[] =>
    markers([...new Set(texts)], counting, { action: Action.BeginPairing, when: When.MayPair, weak: true });
}
