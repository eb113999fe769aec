// The fields of an edge in a compiled format: when it applies, and what following it does.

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

/** How a marker is recognised, as bits. */
export const enum Matching {
  Plain = 0,
  /** It is markup even when the output ends in the middle of it. */
  SureWhenCut = 1,
  /** It is no marker between two backticks. */
  Quotable = 2,
}

/** Where reading goes on after an edge. */
export const enum Cursor {
  /** After the marker. */
  Advance,
  /** Before the marker and the whitespace ahead of it, which the target reads again. */
  Peek,
  /** At the start of the held input. */
  Rewind,
}

/** What an edge changes besides its action, as bits. */
export const enum Effect {
  None = 0,
  /** All that was read is markup, and is held no longer. */
  Commit = 1,
  /** So is the whitespace before this marker, but not yet the marker. */
  CommitGap = 2,
  EndArguments = 4,
  EndCall = 8,
  /** The marker is part of a message's header. */
  InHeader = 16,
  /** The marker opens a parameter. */
  InParameter = 32,
  /** The marker is part of a call's opener, and so is markup once the call exists. */
  InOpener = 64,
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
  /** The operand of these two holds `WordRule` bits. */
  KeepName,
  KeepKey,
  NoteId,
  /** The operand tells the bindings which body states the type. */
  NoteType,
  /** The operand holds `NameRule` bits, as does that of `BeginLiteral`. */
  AskName,
  // The rest belong to a call's arguments. See `needsStartedCall`.
  StartCall,
  BeginLiteral,
  /** Marks a call object's arguments key. `KeepName` and `NoteId` mark its other keys. */
  ArgumentsMember,
  BeginParameter,
  /** The operand of this and the two that end a value holds `ValueRule` bits. */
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

export const enum WordRule {
  None = 0,
  /** `&amp;` and `&quot;` stand for their characters. */
  Entities = 1,
}

/** What a name needs before it makes a call. */
export const enum NameRule {
  None = 0,
  /** With `tools`, it must be one of them. */
  Listed = 1,
  /** A call object is no call without its arguments key. */
  NeedsArguments = 2,
  /** An id may still come, so the call does not start yet. */
  AwaitsId = 4,
}

export const enum ValueRule {
  None = 0,
  /** The value is a string wherever one is allowed. */
  PreferString = 1,
  /** The value ends here only if it is no string. */
  TypedOnly = 2,
  /** The value is an element's content. */
  Element = 4,
}

/** The 32-bit words of an edge. The checked build asserts that `Edge` has this layout. */
export const enum EdgeWord {
  On,
  Gap,
  When,
  Matching,
  Cursor,
  Effects,
  Repairs,
  Action,
  Operand,
  Target,
  Text,
  Length,
  Words,
}
