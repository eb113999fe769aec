// A compiled format: the nodes and edges that the bindings lay out in memory. The core only reads them.
import { Action, Cursor, EdgeWord, Effect, Gap, On } from "../abi/edges";
import { NodeWord, Reads } from "../abi/graph";
import { sameUnits, unitAt } from "../text/characters";
import { findStop, Stops } from "../text/scan";

@unmanaged
export class Edge {
  on: On;
  gap: Gap;
  when: i32;
  matching: i32;
  cursor: Cursor;
  effects: i32;
  repairs: i32;
  action: Action;
  operand: i32;
  target: Node;
  text: usize;
  length: i32;

  @inline has(effect: Effect): bool {
    return (this.effects & effect) != 0;
  }
}

/** Its stops hold the first unit of each marker that running input may meet. */
@unmanaged
export class Node extends Stops {
  reads: Reads;
  variant: i32;
  gap: Gap;
  /** The marker edges come first, in the order of their first units. */
  markers: i32;
  edges: i32;

  @inline get readsLiteral(): bool {
    return this.reads >= Reads.Arguments;
  }

  /** False only if no marker goes on with this unit after its first. */
  @inline maySecond(unit: i32): bool {
    return ((load<u64>(changetype<usize>(this), NodeWord.Seconds << 2) >> <u64>unit) & 1) != 0;
  }

  /** The next position at which a marker may begin, or `extra` stands. */
  findCandidate(extra: i32, text: usize, from: i32, end: i32): i32 {
    let at = findStop(this, extra, text, from, end);
    while (at + 1 < end && unitAt(text, at) != extra && !this.maySecond(unitAt(text, at + 1)))
      at = findStop(this, extra, text, at + 1, end);
    return at;
  }

  @inline edge(index: i32): Edge {
    assert(<u32>index < <u32>this.edges);
    return changetype<Edge>(changetype<usize>(this) + ((NodeWord.Words + index * EdgeWord.Words) << 2));
  }

  /** Whether a marker whose conditions are all in `live` begins with this unit, and goes on after it. */
  beginsMarker(unit: i32, live: i32): bool {
    for (let i = 0; i < this.markers; i++) {
      const edge = this.edge(i);
      if (unitAt(edge.text, 0) == unit && edge.length > 1 && !(edge.when & ~live)) return true;
    }
    return false;
  }

  /** The first edge of a kind whose conditions are all in `live`. */
  find(on: On, live: i32): Edge | null {
    for (let i = this.markers; i < this.edges; i++) {
      const edge = this.edge(i);
      if (edge.on == on && !(edge.when & ~live)) return edge;
    }
    return null;
  }

  /** An edge that the compiler gives every node of this kind. */
  @inline required(on: On): Edge {
    return this.find(on, -1)!;
  }

  /** The `On.Word` edge for this word, or else the `On.Else` edge. */
  findWord(text: usize, length: i32): Edge | null {
    for (let i = this.markers; i < this.edges; i++) {
      const edge = this.edge(i);
      if (edge.on == On.Word && edge.length == length && sameUnits(edge.text, text, length)) return edge;
    }
    return this.find(On.Else, -1);
  }
}

/** In place of the index of a marker's edge. */
export const enum Found {
  None = -1,
  /** The input so far is the start of a marker. */
  Maybe = -2,
}
