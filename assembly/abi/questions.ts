// What the core asks about a call's name and keys, and the answers. Only the bindings know the tools.

/** The detail of a question about a key. */
export const enum Key {
  IsItem = 1,
  /** The latest `Kind.StatedType` is this key's. */
  StatesType = 2,
  /** Times the depth, which is 1 among the arguments themselves. */
  Depth = 4,
}

/** The answer about a name. */
export const enum Verdict {
  /** No call: what was held is text. */
  Refused,
  /** A call that is read to its end, and comes out as text. */
  AsText,
  Call,
  CallWithSchema,
}
