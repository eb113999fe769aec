// For the checked build: logs what each lexeme of a literal is.
import { Entry } from "../abi/audit";
import { audit } from "../checks/audit";
import { At, Lexeme, Reader } from "../json/reader";
import { Stream } from "../state/stream";

/** `reader` has just read `lexeme`, and any punctuation before it, from `from`. */
export function auditLexeme(s: Stream, reader: Reader, lexeme: Lexeme, from: i32): void {
  const isScalar = lexeme >= Lexeme.Number && lexeme <= Lexeme.Null;
  const inKey = reader.at >= At.InQuotedKey && reader.at <= At.InDelimitedKey;
  let entry = Entry.Punctuation;
  if (lexeme == Lexeme.Span || lexeme == Lexeme.Point) entry = Entry.Escaped;
  else if (isScalar || reader.at == At.InNumber) entry = Entry.Scalar;
  else if (lexeme == Lexeme.Key || inKey || reader.at == At.AfterKey) entry = Entry.Key;
  audit(s, entry, from, reader.pos);
}
