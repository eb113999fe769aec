/** Counts the tokens whose text came out as reasoning. Markers, and whitespace that is dropped, do not count. */
import type { Piece } from "./spelling.js";

/** Far more than the parser still holds once it has given something out. */
const MOST_WAITING = 512;

/** The UTF-16 units that start in a piece: one for each lead byte, and two for that of a four-byte character. */
const lengthOf = (piece: Piece): number =>
  typeof piece === "string"
    ? piece.length
    : piece.reduce((units, byte) => units + (byte >= 0xf0 ? 2 : (byte & 0xc0) === 0x80 ? 0 : 1), 0);

export class ReasoningCount {
  /** A token that comes out whole, as reasoning, may be added here at once, without `read` and `gave`. */
  tokens = 0;
  /** The lengths of the latest tokens that are not counted, any of which the parser may be holding. */
  private waiting: number[] = [];
  /** How much of the counted tokens' text has not come out, such as the `<` of `a<`. */
  private owed = 0;
  private hasNewToken = false;

  /** Notes a token, before the events that it settles. */
  read(piece: Piece): void {
    this.waiting.push(lengthOf(piece));
    this.hasNewToken = true;
  }

  /** Forgets tokens that the parser can no longer be holding, once it has given something out. */
  forgetOld(): void {
    if (this.waiting.length > 2 * MOST_WAITING) this.waiting = this.waiting.slice(-MOST_WAITING);
  }

  /** Counts the latest tokens that add up to this text. If `<` was held, and `3` then gives `<3`, that is two. */
  gave(reasoning: string): void {
    let left = reasoning.length - this.owed;
    for (; (left > 0 || this.hasNewToken) && this.waiting.length > 0; this.tokens++) {
      left -= this.waiting.pop() as number;
      this.hasNewToken = false;
    }
    this.owed = Math.max(0, -left);
  }
}
