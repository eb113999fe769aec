// The layouts of a vocabulary and of a step of token ids, which the core and the bindings share.

/**
 * A vocabulary is one entry for each id, then the tokens' texts. A text is UTF-16, or UTF-8 if the token holds part of
 * a character. These are an entry's byte offsets.
 */
export const enum Entry {
  /** 32 bits: where the text starts, counted from the vocabulary's start. 0 if no token has this id. */
  Text = 0,
  /** 16 bits: its length in bytes. */
  Length = 4,
  /** 16 bits: 1 if it is UTF-8. */
  IsBytes = 6,
  Size = 8,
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
