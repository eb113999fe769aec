// How a call ended: its status, what was wrong with it, and what was repaired.

export const enum Outcome {
  Complete,
  Truncated,
  Malformed,
  StatusMask,
  /**
   * Beside `Complete`: an argument, or a call object's name or arguments, may have been given twice. The bindings compare
   * the values, and send the last brace.
   */
  MayRepeatKey = 4,
  MayRepeatMember = 8,
  ProblemShift = 5,
}

export const enum Problem {
  None,
  ExpectedValue,
  ExpectedKey,
  ExpectedColon,
  ExpectedComma,
  ExpectedEnd,
  BadNumber,
  BadEscape,
  ControlCharacter,
  NotAnObject,
  UnexpectedText,
  Unfinished,
  HeldLimit,
  NestingLimit,
  KeyLimit,
  NameLimit,
  MissingValue,
  NoArguments,
  AmbiguousEscape,
  UnknownMember,
  Repeated,
}

/** The slips that were mended in a call, as bits. */
export const enum Repair {
  None = 0,
  ControlCharacter = 1,
  InvalidEscape = 2,
  SingleQuotes = 4,
  PythonKeyword = 8,
  TrailingComma = 16,
  UnquotedKey = 32,
  MissingBracket = 64,
  ExtraBracket = 128,
  MissingQuote = 256,
  MissingValueCloser = 512,
  MissingTag = 1024,
  StrayTag = 2048,
  MissingCloser = 4096,
  MissingWrapper = 8192,
  Tuple = 16384,
  KeyAlias = 32768,
  JoinedMember = 65536,
  WrappedArguments = 131072,
  RespeltName = 262144,
  UnmarkedCall = 524288,
  UnescapedQuote = 1048576,
  LeftOutMember = 2097152,
  /** No repair: a string's backslashes have no one reading, so its call is malformed. */
  AmbiguousEscape = 4194304,
}
