// For the checked build: logs what each lexeme of a literal is.

import { Entry } from "../abi/audit";
import { Reads } from "../abi/graph";
import { audit } from "../checks/audit";
import { At, Lexeme, Reader } from "../json/reader";
import { Member } from "../state/literal";
import { Stream } from "../state/stream";

/** `reader` has just read `lexeme`, and any punctuation before it, from `from`. It is part of `member`. */
export function auditLexeme(s: Stream, reader: Reader, lexeme: Lexeme, from: i32, member: Member): void {
  const isScalar = (lexeme >= Lexeme.Number && lexeme <= Lexeme.Null) || reader.at == At.InNumber;
  const inKey = lexeme == Lexeme.Key || reader.at == At.AfterKey || (reader.at >= At.InQuotedKey && !isScalar);
  const isContent = lexeme == Lexeme.Span || lexeme == Lexeme.Point;
  let entry = Entry.Punctuation;
  if (inKey && s.node.reads == Reads.CallObject && reader.depth == 1) entry = Entry.MemberKey;
  else if (!inKey && !isScalar && !isContent) entry = Entry.Punctuation;
  else if (member == Member.Name || member == Member.MaybeName) entry = Entry.Name;
  else if (member == Member.Id) entry = Entry.Id;
  else if (member == Member.Skipped) entry = Entry.SkippedMember;
  else entry = inKey ? Entry.Key : isScalar ? Entry.Scalar : Entry.Escaped;
  audit(s, entry, from, reader.pos);
}
