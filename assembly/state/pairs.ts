// The state of the search for the end of a bare value that holds tags of its own kind. See call/pairs.ts.
import { UnitBuffer } from "../text/buffer";
import { Node } from "./graph";

/** A stack of offsets in rising order, of two units each. */
@unmanaged
class Offsets extends UnitBuffer {
  add(offset: i32): void {
    this.push(offset >>> 16);
    this.push(offset & 0xffff);
  }

  pop(): void {
    if (this.length) this.length -= 2;
  }

  /** Whether one of them is above `least` and at most `most`. */
  hasBetween(least: i32, most: i32): bool {
    let low = 0;
    let high = this.length >> 1;
    while (low < high) {
      const middle = (low + high) >> 1;
      const offset = (this.at(middle << 1) << 16) | this.at((middle << 1) + 1);
      if (offset <= least) low = middle + 1;
      else if (offset > most) high = middle;
      else return true;
    }
    return false;
  }
}

@unmanaged
export class Pairs {
  /** The node that reads the search, and where it began. */
  node: Node = changetype<Node>(0);
  from: i32 = 0;
  /** The openers that await a closer, counted from `from`. */
  open: Offsets = new Offsets();
  /** The same three, for the latest search that reached the end of the output. The window no longer moves by then. */
  private failedNode: Node = changetype<Node>(0);
  private failedFrom: i32 = 0;
  private unpaired: Offsets = new Offsets();

  /** Remembers that the search has failed, so that later values need not repeat it. */
  noteFailure(): void {
    const spare = this.unpaired;
    this.unpaired = this.open;
    this.open = spare;
    this.failedNode = this.node;
    this.failedFrom = this.from;
  }

  /** Whether the search is sure to fail, for a value whose own opener stands between two positions. */
  mustFail(markupStart: i32, valueStart: i32): bool {
    const base = this.failedFrom;
    if (this.node != this.failedNode) return false;
    return this.from == base || this.unpaired.hasBetween(markupStart - base, valueStart - base);
  }

  free(): void {
    this.open.free();
    this.unpaired.free();
    heap.free(changetype<usize>(this));
  }
}
