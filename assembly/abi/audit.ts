// The log that the checked build keeps of one stream, so that the fuzzer can account for every input character.
// An entry is three 32-bit words: an `Entry`, and the positions in the whole input at which its span starts and ends.

export const enum Entry {
  // What became of a span. In order, these tile the input.
  Text,
  Reasoning,
  /** Text that an option drops. */
  DroppedText,
  /** Text or reasoning that the prompt already holds. */
  Prefill,
  Raw,
  /** It is markup, or the arguments hold it. The entries below say which. */
  Consumed,

  /** No span: a call has ended. */
  CallEnd,
  /** The input from here on is to be read again, so what was said of it no longer counts. */
  Reread,
  Marker,
  /** The start of a marker or header in which the output ends. */
  CutMarkup,
  Whitespace,
  Name,
  Id,
  StatedType,
  /** A `{skip}` word. */
  SkippedWord,
  /** A key of a call object. */
  MemberKey,
  /** The value of a member that describes the call, such as `type`. */
  SkippedMember,
  /** Brackets, commas, colons, quotes and whitespace in a literal. */
  Punctuation,
  /** The key of an argument, in a literal. */
  Key,
  /** The key of an argument, in a tag; or an element's name in its closing tag. */
  TagKey,
  /** String content with its escapes. */
  Escaped,
  /** String content as it is. */
  Verbatim,
  /** A number, `true`, `false` or `null`. */
  Scalar,
}
