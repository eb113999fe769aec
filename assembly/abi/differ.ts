// The numbers that the differ and its bindings must agree on.

/** What the differ's exports return: the next thing that happened to the value. */
export const enum Change {
  /** The input is used up. */
  More,
  /** The whole chunk is string content, as it is written. */
  Passed,
  /** Detail: a `Problem`. */
  Failed,
  BeginObject,
  BeginArray,
  /** Of an object or array. */
  End,
  BeginString,
  /** String content. Detail: one more than where it starts in the chunk, or 0 if it is not all there. */
  Text,
  /** High surrogates, which must wait for what follows them. */
  Halves,
  /** Detail: the slot to remember it in, or `KeySlot.None`. */
  Key,
  /** Detail: the slot that it was remembered in. */
  KnownKey,
  // Each change from here on ends a string, number or literal.
  EndString,
  Number,
  True,
  False,
  Null,
}

/** A change is returned with these above it. */
export const enum ChangeBits {
  Mask = 31,
  /** No change follows until there is more input. */
  Last = 32,
  DetailShift = 6,
}

export const enum KeySlot {
  Count = 128,
  None = Count,
}

/** The first 32-bit words of a differ. The checked build asserts that `Differ` has this layout. */
export const enum DifferWord {
  /** The address and length of the latest change's text. */
  Text,
  Length,
  /** Where the input failed or ended, in UTF-16 units. */
  Offset,
  Repaired,
}
