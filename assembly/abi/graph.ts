// A compiled format is a graph. A node says how input is read there; its edges say where each marker leads.

export const enum Reads {
  /** Text or reasoning, up to a marker. `variant` holds `Trait` bits. */
  Prose,
  /** Whitespace, then one marker. */
  Markup,
  /** A name, id, key or type. `variant` is a `WordClass`. */
  Word,
  /** A bare value, up to a marker. */
  Value,
  /** The rest of a malformed call, up to a marker. With an `On.Closed` edge, also to where its brackets balance. */
  Rest,
  /** Arguments as one literal. `variant` holds `Dialect` bits. */
  Arguments,
  /** A JSON object with the name in it. `variant` as for `Arguments`. */
  CallObject,
}

export const enum Trait {
  Messages = 1,
  /** A call may start at the start of a line. */
  LineCalls = 2,
}

export const enum WordClass {
  Name,
  Identifier,
  Key,
}

/** The 32-bit words of a node, which its edges follow. The checked build asserts that `Node` has this layout. */
export const enum NodeWord {
  Stops = 0,
  WideFrom = 4,
  WideSpan,
  Reads,
  Variant,
  Gap,
  Markers,
  Edges,
  /** Two words, with bit `unit & 63` set for each unit that may follow a stop in a marker. */
  Seconds,
  Words = 13,
  /** With one first unit. */
  MostMarkers = 64,
}

/** A noncharacter, for where a unit is needed and there is none. */
export const NO_UNIT = 0xffff;
