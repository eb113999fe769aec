// What the core asks about a call's name and keys, and the answers. Only the bindings know the tools.

/** The detail of a question about a key. */
export const enum Key {
  IsItem = 1,
  /** The latest `Kind.StatedType` is this key's. */
  StatesType = 2,
  /** It is the first key, and one such as `arguments` that models put around all the others. */
  MayWrap = 4,
  /** Times the depth, which is 1 among the arguments themselves. */
  Depth = 8,
}

export const enum KeyStatus {
  Undeclared,
  /** The tool declares it, and the call has given it. */
  Given,
  /** The tool declares it, and the call has not yet given it. */
  Awaited,
}

/** The answer about a name, as bits. */
export const enum Verdict {
  /** No call: what was held is text. */
  Refused = 0,
  /** A call that is read to its end, and comes out as text. */
  AsText = 1,
  Call = 2,
  /** The name is in `tools`. */
  Listed = 4,
  HasSchema = 8,
  /** The name is a listed one, spelled in another way. */
  Respelt = 16,
}

/**
 * Under `coerce`, a top-level value's types are asked for only where they may change it, since a question costs as much
 * as several tokens. So above its `Verdict`, the answer about a name has two filters of keys. A key's bit is the sum of its
 * length and its first and last units, modulo `Bits`.
 */
export const enum KeyFilter {
  Bits = 13,
  All = 8191,
  /** The shift of the keys that may allow no string, and of those that may allow nothing else. */
  NoString = 5,
  OnlyString = 18,
}
