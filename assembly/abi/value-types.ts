// The JSON types, as bits, in which the bindings say what a schema allows.

/** The types that a bare value may have. */
export const enum Type {
  String = 1,
  Integer = 2,
  Number = 4,
  Boolean = 8,
  Null = 16,
  Array = 32,
  Object = 64,
  Any = 127,
  /** A string written as a literal, in quotes. */
  Quoted = 128,
  /** Added in answer to `Key.MayWrap`: if the value is an object, its members are the arguments. */
  Wrapper = 256,
}
