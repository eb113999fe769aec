// Reads a literal, lexeme by lexeme: the arguments alone, or a call object that also holds the name.

import { Entry } from "../abi/audit";
import { On, ValueRule, When } from "../abi/edges";
import { Ending, Option } from "../abi/options";
import { Kind } from "../abi/results";
import { auditLexeme } from "../call/audit";
import { takeMember } from "../call/call-object";
import { abandonCall, abandonObject, consume, reportIfLimit } from "../call/held";
import { failCall, startCall } from "../call/lifecycle";
import { consumeIfWritten, readQuoted, settleLiteral, takeArguments } from "../call/literal";
import { takeAfterEnd } from "../call/reopening";
import { forgetLookAhead, isDelimited, searchStringEnd } from "../call/string-end";
import { endValue, takeData } from "../call/value";
import { audit, CHECKED } from "../checks/audit";
import { follow } from "../edges/follow";
import { At, Lexeme } from "../json/reader";
import { Member } from "../state/literal";
import { Stream } from "../state/stream";
import { NOWHERE } from "../state/string-end";

export function readLiteral(s: Stream): bool {
  const literal = s.call.literal;
  const node = s.node;
  const reader = literal.reader;
  // `closeTruncated` keeps a number that the cut may have shortened, as it does a string.
  const ending = s.endingInView && s.has(Option.CloseTruncated) ? Ending.Stop : s.endingInView;
  while (s.node == node && s.asked == Kind.None) {
    if (literal.isQuoted && readQuoted(s)) continue;
    if (literal.inLenientString) {
      searchStringEnd(s);
      if (s.asked) break;
      if (isDelimited(s)) return readLenientDelimited(s);
    }
    reader.pos = s.pos;
    const lexeme = literal.inLenientString ? nextInLenientString(s) : reader.next(s.text, s.end, ending);
    if (CHECKED) auditLexeme(s, reader, lexeme, s.pos, literal.member);
    s.accepted = s.pos = reader.pos;
    if (lexeme == Lexeme.More) return false;
    if (literal.member == Member.AfterEnd) takeAfterEnd(s, lexeme);
    else if (lexeme == Lexeme.Failed) failLiteral(s);
    else if (literal.member == Member.Arguments) takeArguments(s, lexeme);
    else takeMember(s, lexeme);
    if (s.node != node) break;
    if (!literal.isQuoted) consumeIfWritten(s, lexeme, s.pos);
    if (reader.done) closeLiteral(s);
  }
  return true;
}

function nextInLenientString(s: Stream): Lexeme {
  const literal = s.call.literal;
  const search = literal.stringEnd;
  if (s.pos == search.end) {
    literal.inLenientString = false;
    return literal.reader.endString(search.quoteLength);
  }
  const lexeme = literal.reader.next(s.text, search.contentEnd, Ending.None);
  // Only the unit after the content shows that an escape such as `\u12` is invalid.
  const awaitsEscape = lexeme == Lexeme.More && search.end != NOWHERE;
  return awaitsEscape ? literal.reader.next(s.text, search.end + 1, Ending.None) : lexeme;
}

function readLenientDelimited(s: Stream): bool {
  const literal = s.call.literal;
  const search = literal.stringEnd;
  s.accepted = s.pos = search.contentEnd;
  takeData(s, s.pos);
  if (search.end == NOWHERE) return false;
  literal.inLenientString = false;
  endValue(s, search.quoteLength ? ValueRule.None : ValueRule.Unclosed);
  if (s.call.problem) return true;
  audit(s, Entry.Marker, s.pos, s.pos + search.quoteLength);
  s.moveTo(s.pos + search.quoteLength);
  consume(s, s.pos);
  return true;
}

function closeLiteral(s: Stream): void {
  s.call.repairs |= s.call.literal.reader.repairs;
  if (!s.call.exists) {
    abandonCall(s);
    return;
  }
  startCall(s);
  follow(s, s.node.required(On.Closed));
}

/** A literal that stops after one of its own values, as in `{"a": 1</tool_call>`, may only lack its last bracket. */
function failLiteral(s: Stream): void {
  const call = s.call;
  const reader = call.literal.reader;
  const isNested = (reader.depth > 1 && call.literal.member != Member.Arguments) || !call.writer.atTopLevel;
  if (call.literal.inLenientString) forgetLookAhead(s);
  if (!call.exists) {
    reportIfLimit(s, reader.problem);
    abandonObject(s);
  } else if (reader.at != At.AfterValue || isNested) failCall(s, reader.problem);
  else {
    startCall(s);
    settleLiteral(s);
    if (reader.depth == 1) call.state |= When.OneBraceOpen;
    follow(s, s.node.required(On.Unclosed));
  }
}
