// What the bindings tell the core about a stream: its options at the start, and the finish reason at the end.

/** How the output ended, if it has. */
export const enum Ending {
  None,
  /** With no reason given. */
  Cut,
  Stop,
  /** Cut by the limit on tokens. */
  Length,
}

export const enum Option {
  Tools = 1,
  Reasoning = 2,
  StartInReasoning = 4,
  CallsInReasoning = 8,
  CallsInFences = 16,
  DropTextAfterCalls = 32,
  Coerce = 64,
  CloseTruncated = 128,
  /** Deltas that are given without `Kind.Records` are also gathered, and handed over in bulk. */
  GatherArguments = 256,
  /** A call with no marker may start a line, and not only a segment. */
  BareCallsOnLines = 512,
  /** Strings may hold unescaped quotes, or lack their closing one. */
  Lenient = 1024,
  /** The prompt may have opened reasoning. */
  StartUnknown = 2048,
}
