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
  /** No edge applies, or a word is empty or too long. Without this edge the call fails, or was none. */
  NoMatch,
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
  /** At the start of a segment or a line of text, outside a code fence. */
  LineStart = 262144,
  /** A call has ended reasoning, whose closer has not yet come. */
  OwesCloser = 524288,
  /** No opener of reasoning, or of a call, has come out as text. So a closer in the text belongs to nothing. */
  NoReasoningOpenerInText = 1048576,
  NoCallOpenerInText = 2097152,
  /** The call's name is in `tools`. */
  Listed = 4194304,
  /** A member has joined the arguments after their closing bracket. */
  Reopened = 8388608,
  /** The bare value has held no opener so far. */
  MayPair = 16777216,
  /** Each opener in the bare value has had its closer. */
  AllPaired = 33554432,
  /** No call's opener has stood in a string of this call. */
  NoCallInString = 67108864,
  /** The opening text is held, since the prompt may have opened reasoning. */
  StartUnknown = 134217728,
  /** The answer so far is nothing, or only calls that count as a whole answer. */
  AnswerStart = 268435456,
  /** Inside a code fence around the whole answer. */
  InAnswerFence = 536870912,
  /** The text has no open tag that an end-of-turn token would close, as `</s>` does `<s>`. */
  NoTagOpenInText = 1073741824,
  /** No message's header has come since the last message ended. */
  OutsideMessage = 1 << 31,
}

/** How a marker is recognised, as bits. */
export const enum Matching {
  Plain = 0,
  /** It is markup even when the output ends in the middle of it. */
  SureWhenCut = 1,
  /** It is no marker between two backticks. */
  Quotable = 2,
  /** It counts only as the start of a longer marker in which the output ends. */
  OnlyWhenCut = 4,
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
  OpenAnswerFence,
  CloseAnswerFence,
  /** These four mark a tag that is text where it stands. Their edges are not followed. */
  ReasoningOpenerInText,
  CallOpenerInText,
  OpenTagInText,
  CloseTagInText,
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
  /** After the literal's end and a comma: reads a key, to see whether it is one more argument. */
  ReopenLiteral,
  /** The call fails unless the tool declares the key just read. */
  RequireDeclared,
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
  /** The target counts the openers and closers in the rest of a bare value. */
  BeginPairing,
  OpenPair,
  ClosePair,
  /** The closing tag just read is data unless it is named for the value's key. */
  RequireOwnKey,
  NoteCallInString,
  FailOnText,
  FailWithoutValue,
}

export const enum WordRule {
  None = 0,
  /** `&amp;` and `&quot;` stand for their characters. */
  Entities = 1,
  /** Quotes around the word are markup. The edge that leads to the word has this too. */
  MayBeQuoted = 2,
  /** On the edge that leads to a name: spaces may come first, if the name is in `tools`. */
  MayFollowSpaces = 4,
}

/** What a key of a call object is for. It is the operand of an `On.Word` edge, or of `On.Else` for any other key. */
export const enum MemberRole {
  Other,
  Name,
  /** A name key if its value is in `tools`, such as `tool`. */
  NameAlias,
  Arguments,
  /** An arguments key if it holds an object and the tool does not declare it, such as `args`. */
  ArgumentsAlias,
  Id,
  /** Describes the call, unless the tool declares it, such as `type`. */
  Label,
  /** Shows that a bare object defines a tool, and calls none. */
  Description,
  /** The key is the tool's name, and its value the arguments. */
  NameAndArguments,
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
  /** The call counts only if the answer is nothing but such calls. */
  WholeAnswer = 8,
}

export const enum ValueRule {
  None = 0,
  /** The value is a string wherever one is allowed. */
  PreferString = 1,
  /** The value ends here only if it is no string. */
  TypedOnly = 2,
  /** The value is an element's content. */
  Element = 4,
  /** The value's closer is missing, so a blank value is no value. */
  Unclosed = 8,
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
