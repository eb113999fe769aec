// A compiled format, as the bindings lay it out. The core only reads it.
import { sameUnits } from "./characters";
import { Action, EdgeWord, Gap, NodeWord, On, Reads } from "./layout";
import { Stops } from "./stops";

@unmanaged
export class Edge {
  on: On;
  gap: Gap;
  when: i32;
  action: Action;
  flags: i32;
  target: Node;
  text: usize;
  length: i32;
}

/** Its stops hold the first unit of each marker that running input may meet. */
@unmanaged
export class Node extends Stops {
  reads: Reads;
  variant: i32;
  gap: Gap;
  /** The marker edges come first. */
  markers: i32;
  edges: i32;

  @inline edge(index: i32): Edge {
    assert(<u32>index < <u32>this.edges);
    return changetype<Edge>(changetype<usize>(this) + ((NodeWord.Words + index * EdgeWord.Words) << 2));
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

  /** The `On.Word` edge for this word. */
  findWord(text: usize, length: i32): Edge | null {
    for (let i = this.markers; i < this.edges; i++) {
      const edge = this.edge(i);
      if (edge.on == On.Word && edge.length == length && sameUnits(edge.text, text, length)) return edge;
    }
    return null;
  }
}
