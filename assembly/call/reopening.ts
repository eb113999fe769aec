// Arguments that closed early, as in `f(a=1), b=2)`. After the literal's end and a comma, the reader goes on as if the
// closing bracket had not been there. If no key of one more argument follows, the comma is read again as markup.
import { Dialect } from "../abi/dialect";
import { MemberRole, On, When } from "../abi/edges";
import { Reads } from "../abi/graph";
import { Repair } from "../abi/outcome";
import { At, Lexeme } from "../json/reader";
import { KeyQuestion, Progress } from "../state/call";
import { Member } from "../state/literal";
import { Stream } from "../state/stream";
import { beginMember, join, mayJoin, roleOfKey } from "./call-object";
import { askKey } from "./questions";

/** Whether the literal has ended, and the key that may reopen it is being read. */
export function isAfterEnd(s: Stream): bool {
  return s.node.readsLiteral && s.call.literal.member == Member.AfterEnd;
}

export function reopenLiteral(s: Stream): void {
  const literal = s.call.literal;
  literal.member = Member.AfterEnd;
  if (literal.isObject) literal.reader.reopen();
  else stayClosed(s);
}

/** The first lexeme after the comma. Any keyword of Python joins; elsewhere, only a key that the tool awaits. */
export function takeAfterEnd(s: Stream, lexeme: Lexeme): void {
  const literal = s.call.literal;
  const reader = literal.reader;
  const isKeywords = (reader.dialect & (Dialect.Keywords | Dialect.Delimited)) == Dialect.Keywords;
  const role = s.node.reads == Reads.CallObject ? roleOfKey(s) : MemberRole.Other;
  if (lexeme != Lexeme.Key) stayClosed(s);
  else if (isKeywords) answerJoins(s, reader.at == At.Value);
  else if (role == MemberRole.Arguments && !literal.metArguments) {
    s.call.progress = Progress.Unfinished;
    s.call.repairs |= Repair.ExtraBracket;
    beginMember(s);
  } else if (mayJoin(role)) askKey(s, KeyQuestion.Joins, reader.key.text, reader.key.length);
  else stayClosed(s);
}

export function answerJoins(s: Stream, joins: bool): void {
  if (!joins) {
    stayClosed(s);
    return;
  }
  s.call.state |= When.Reopened;
  s.call.literal.inBraces = s.node.reads == Reads.Arguments;
  join(s);
}

export function stayClosed(s: Stream): void {
  const literal = s.call.literal;
  literal.member = Member.Skipped;
  literal.reader.reset(literal.reader.dialect, s.hold);
  s.moveTo(s.hold);
  s.node = s.node.required(On.NoMatch).target;
}
