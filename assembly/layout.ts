// Every number that the core and the bindings must agree on. Both import this file.

/** What `push` returns for a chunk that passes whole, and the kind of each record that it writes otherwise. */
export const enum Kind {
  /** The chunk is dropped. */
  None,
  Text,
  Reasoning,
  Delta,
  /** Part of a cut or malformed call that its arguments do not hold. */
  Raw,
  Id,
  StatedType,
  Start,
  /** Detail: an `Outcome`, and a `Problem` above it. */
  End,
  // An ask is always the last record. The core waits for `answer`.
  /** Detail: 1 if the name must be in `tools`. Answer: a `Verdict`. */
  AskName,
  /** Detail: `Key` bits. Answer: `Type` bits. */
  AskTypes,
  /** Is the key declared, and not yet given? Detail: as `AskTypes`. Answer: 0 or 1. */
  AskDeclared,
  /** Never a record: what an export returns when there are records to read. */
  Records,
  /** Added to the kind of a short chunk's only record, in place of `Records`. */
  Alone = 16,
  /** No record: the chunk gives one delta, at `Mailbox.Rewritten`. Its length is above `Record.DetailShift`. */
  Rewritten = 32,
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
  /** The address and length of arguments that the core had kept, which come before those records. */
  Kept,
  KeptLength,
  /** Text starts here. */
  Rewritten,
}

/** The words of one chunk's entry in a step's table. The chunks lie one after another in the input buffer. */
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

export const enum Outcome {
  Complete,
  Truncated,
  Malformed,
  StatusMask,
  Repaired,
  ProblemShift,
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
}

/** What an ask says of a key. */
export const enum Key {
  IsItem = 1,
  /** The latest `Kind.StatedType` is this key's. */
  StatesType = 2,
  /** Times the depth, which is 1 among the arguments themselves. */
  Depth = 4,
}

export const enum Verdict {
  /** No call: what was held is text. */
  Refused,
  /** A call that is read to its end, and comes out as text. */
  Echo,
  Call,
  CallWithSchema,
}

/** How the output ended, if it has. */
export const enum Ending {
  None,
  Cut,
  Stop,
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
  /** Deltas that are given without `Kind.Records` are also kept, and handed over in bulk. */
  KeepArguments = 256,
}

/** What the literal reader accepts beyond strict JSON. */
export const enum Syntax {
  Json = 0,
  /** The slips that count as repairs. */
  Repairs = 1,
  /** Python's quotes, escapes, keywords, numbers, tuples and trailing commas. */
  Python = 2,
  /** `\/` stays a backslash and a slash. */
  NoSlashEscape = 4,
  /** The outermost brackets may be `(key=value)`. */
  Keywords = 8,
  /** Bare keys and values, and strings between two tokens. */
  Delimited = 16,
}

// A compiled format is a graph. A node says how input is read there; its edges say where each marker leads.

export const enum Reads {
  /** Text or reasoning, up to a marker. `variant` holds `Trait` bits. */
  Prose,
  /** Whitespace, then one token. */
  Markup,
  /** A name, id, key or type. `variant` is a `WordClass`. */
  Word,
  /** A bare value, up to a marker. */
  Value,
  /** The rest of a malformed call, up to a marker. */
  Rest,
  /** Arguments as one literal. `variant` holds `Syntax` bits. */
  Arguments,
  /** A JSON object with the name in it. `variant` as for `Arguments`. */
  CallObject,
}

export const enum Trait {
  Messages = 1,
  /** A call may start at the start of a line. */
  LineCalls = 2,
  /** A code fence may hold calls. */
  FenceCalls = 4,
}

export const enum WordClass {
  Name,
  Identifier,
  Key,
}

/** What makes an edge apply. */
export const enum On {
  /** Its text comes next. The longest wins. */
  Marker,
  /** A word comes next, which the target reads. */
  Capture,
  /** Its text is the word, or the key, just read. */
  Word,
  /** Nothing else applies. */
  Else,
  /** The output has ended. */
  End,
  /** Not followed: its target's stops are the units that matter at the start of a line. */
  LineStart,
  /** The call that is named here turns out malformed. */
  Malformed,
  /** The literal has closed. */
  Closed,
  /** The literal stops right after one of its own values. */
  Unclosed,
  /** A string opens with the edge's text, or a value with no quotes. */
  DelimitedValue,
  BareValue,
}

/** The whitespace that may stand before an edge. */
export const enum Gap {
  None,
  Spaces,
  Breaks,
  Any,
}

/** An edge is live while all of its conditions hold. */
export const enum When {
  Always = 0,
  Tools = 1,
  ReasoningTags = 2,
  InReasoning = 4,
  InText = 8,
  SegmentStart = 16,
  OutputStart = 32,
  HeaderStart = 64,
  InWrapper = 128,
  InCallMessage = 256,
  CallsCount = 512,
  BareCallsCount = 1024,
  FenceCallsCount = 2048,
  /** No array or object is open inside the arguments. */
  TopLevel = 4096,
  /** One brace would close the literal. */
  OneBraceOpen = 8192,
  HasSchema = 16384,
  /** The call came without its wrapper. */
  Unwrapped = 32768,
  CleanStop = 65536,
  InParens = 131072,
}

export const enum Flag {
  None = 0,
  /** Only looks: reading goes on after the last token. */
  Peek = 1,
  /** Reading goes on where the hold began. */
  Unread = 2,
  /** All that was read is markup, and is held no longer. */
  Commit = 4,
  /** So is the whitespace before this token. */
  CommitGap = 8,
  Repair = 16,
  EndArguments = 32,
  EndCall = 64,
  /** Markup even when the output ends in the middle of it. */
  SureWhenCut = 128,
  Header = 256,
  /** Not a marker between two backticks. */
  Quotable = 512,
  /** Opens a parameter. */
  Parameter = 1024,
  /** With `tools`, the name must be in it. */
  Listed = 2048,
  /** A call object is no call without its arguments key. */
  NeedsArguments = 4096,
  /** An id may still come, so the call does not start yet. */
  AwaitsId = 8192,
  Entities = 16384,
  /** The value is a string wherever one is allowed. */
  PreferString = 32768,
  /** The value ends here only if it is no string. */
  TypedOnly = 65536,
  /** The value is an element's content. */
  Element = 131072,
  /** Part of a call's opener: markup once the call exists. */
  Opener = 262144,
}

export const enum Action {
  None,
  OpenReasoning,
  CloseReasoning,
  EndTurn,
  OpenWrapper,
  CloseWrapper,
  TextMessage,
  ReasoningMessage,
  CallMessage,
  KeepName,
  KeepKey,
  NoteId,
  NoteType,
  AskName,
  /** Each action from here on also starts the call, if that was waiting for an id. */
  StartCall,
  BeginLiteral,
  /** The members of a call object. `KeepName` and `NoteId` serve there too. */
  ArgumentsMember,
  BeginParameter,
  BeginValue,
  /** The edge's text is the key. */
  BeginRawValue,
  EndValue,
  EndValueIfDeclared,
  /** The edge's text is the element name of an array's items. */
  OpenElement,
  CloseElement,
  CheckElement,
}

/** The 32-bit words of a node, which its edges follow. `Node` in program.ts has the same order. */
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
  MostMarkers = 64,
}

/** The 32-bit words of an edge. `Edge` in program.ts has the same order. */
export const enum EdgeWord {
  On,
  Gap,
  When,
  Action,
  Flags,
  Target,
  Text,
  Length,
  Words,
}
