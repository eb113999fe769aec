// The layouts of a vocabulary and of a step of token ids, which the core and the bindings share.

/**
 * A vocabulary is one entry for each id, then the tokens' texts, then sets of characters. A text is UTF-16, or UTF-8 if
 * the token holds part of a character. These are an entry's byte offsets; places count from the vocabulary's start.
 */
export const enum Entry {
  /** 32 bits: the place of the text. 0 if no token has this id. */
  Text = 0,
  /** 32 bits: the place of a set that holds at least the text's ASCII units, laid out as a stream's `passStops`. */
  Ascii = 4,
  /** 16 bits each: the text's highest unit, or all ones if it has no units; and its last. */
  HighestUnit = 8,
  LastUnit = 10,
  /** 16 bits each: its length in bytes; and 1 if it is UTF-8. */
  Length = 12,
  IsBytes = 14,
  Size = 16,
}

/** A step's table has these columns of 32-bit words, given as byte offsets. A row is one token for one stream. */
export const enum Column {
  Rows = 512,
  /** The stream's number in its batch. */
  Number = 0,
  Id = 2048,
  /** What `pushUnits` would return, `Slot.Unread`, `Slot.Trapped` or `Row.Elsewhere`. */
  Result = 4096,
  /** Where the row's records end, if it has any. */
  RecordsEnd = 6144,
  Size = 8192,
}

export const enum Row {
  /** As a result: this instance has no stream of that number. */
  Elsewhere = -3,
}
