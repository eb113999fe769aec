// How the core returns results: as a `Kind` where that says it all, else as records in a buffer.

/** What `push` returns for a chunk that passes whole, and the kind of each record that it writes otherwise. */
export const enum Kind {
  /** The chunk is dropped. */
  None,
  Text,
  Reasoning,
  Delta,
  /** Part of a cut or malformed call that its arguments do not hold. */
  Raw,
  /** Calls that were in doubt come next, as text or reasoning. Detail: an `About`. */
  LeftAsProse,
  Id,
  StatedType,
  Start,
  /** Keys of arguments that have been written since the last such record, each followed by a zero. */
  GivenKeys,
  /** The key of a call object's member that is left out of the arguments. Detail: its `MemberRole`. */
  LeftOut,
  /** A limit has struck, and no call ends for it. Detail: a `Problem`. */
  Limit,
  /** Comes before the end of a repaired call. Detail: `Repair` bits. */
  Repairs,
  /** Detail: an `Outcome`, and a `Problem` above it. */
  End,
  // A question is always the last record. The core waits for `answer`.
  /** Detail: 1 if the name must be in `tools`. Answer: `Verdict` bits. */
  AskName,
  /** Detail: `Key` bits. Answer: `Type` bits. */
  AskTypes,
  /** Detail: as `AskTypes`. Answer: a `KeyStatus`. */
  AskKey,
  /** Never a record: what an export returns when there are records to read. */
  Records,
  /** Added to the kind of a short chunk's only record, in place of `Records`. */
  Alone = 32,
  /** No record: the chunk gives one delta, at `Mailbox.Rewritten`. Its length is above `Record.DetailShift`. */
  Rewritten = 64,
}

/** A record is three 32-bit words, then its text if that is not a span of the chunk. */
export const enum Record {
  /** The kind, with any detail above `DetailShift`. */
  Head,
  /** Where the text starts in the chunk, or `Inline`. */
  Start,
  Length,
  Words,
  DetailShift = 8,
  Inline = -1,
}

/** The words at the address that `mailbox` returns. */
export const enum Mailbox {
  /** The address of the record buffer. */
  Buffer,
  /** The byte offsets of the latest records. The bindings raise `From` over records that they are still reading. */
  From,
  To,
  /** The address and length of the arguments that the core has gathered, which come before those records. */
  Gathered,
  GatheredLength,
  /** Text starts here. */
  Rewritten,
}

/** The words of one chunk's entry in a batch's table. The chunks lie one after another in the input buffer. */
export const enum Slot {
  Stream,
  Length,
  /** What `pushUnits` would return. If there are records, `Length` becomes the offset of their end. */
  Result,
  Words,
  /** As a result: the chunk was not read, since its stream awaits an answer. */
  Unread = -1,
  /** As a result: the core ran out of memory in this chunk. */
  Trapped = -2,
}

export const enum Size {
  /** Bytes in the shared input buffer. */
  Input = 49152,
  /** Units in a chunk that counts as a token. Up to here, a `charCodeAt` loop is the quickest way in. */
  Short = 32,
}
