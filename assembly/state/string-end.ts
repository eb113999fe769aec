// The search for the end of a string under `lenient`, which call/string-end.ts carries on from push to push.
import { KeyStatus } from "../abi/questions";

/** For a position that has not been found. */
export const NOWHERE = i32.MAX_VALUE;

@unmanaged
export class StringEnd {
  /** The next unit to look at. */
  at: i32 = 0;
  /** Where the content ends, once that is known, and the length of the closing quote there; 0 if it is missing. */
  end: i32 = NOWHERE;
  quoteLength: i32 = 0;
  /** A quote has come that the string cannot end at. */
  isBroken: bool = false;
  /** The unit before `at`, if that is content. */
  previous: i32 = 0;
  /** The last quote stood after an opening bracket, as in `"print("`, so the next one is its partner. */
  awaitsPartner: bool = false;
  /** The first comma before an awaited key. */
  comma: i32 = NOWHERE;
  /** The start of the closing brackets and markers that reach up to `at`, and of the first marker among them. */
  tail: i32 = NOWHERE;
  tailMarkup: i32 = NOWHERE;
  /** The last of those markers is the call's closer. */
  tailClosesCall: bool = false;
  /** The first opener of a call that the search met, unless an earlier string of this call held one. */
  opener: i32 = NOWHERE;
  /** The position of the key that the bindings were last asked about, and their answer. */
  askedAt: i32 = NOWHERE;
  keyStatus: KeyStatus = KeyStatus.Undeclared;

  start(at: i32): void {
    this.at = at;
    this.end = this.comma = this.opener = this.askedAt = NOWHERE;
    this.isBroken = this.awaitsPartner = false;
    this.previous = 0;
    this.dropTail();
  }

  dropTail(): void {
    this.tail = this.tailMarkup = NOWHERE;
    this.tailClosesCall = false;
  }

  /** The input before this is content, wherever the string ends. */
  get contentEnd(): i32 {
    return this.end != NOWHERE ? this.end : min(this.at, min(this.comma, this.tail));
  }

  /** The window has lost its first `count` units. */
  shift(count: i32): void {
    this.at -= count;
    this.end = shifted(this.end, count);
    this.comma = shifted(this.comma, count);
    this.tail = shifted(this.tail, count);
    this.tailMarkup = shifted(this.tailMarkup, count);
    this.opener = shifted(this.opener, count);
    this.askedAt = shifted(this.askedAt, count);
  }
}

function shifted(position: i32, count: i32): i32 {
  return position == NOWHERE ? position : position - count;
}
