// The members of a call object, such as `{"name": "f", "arguments": {}}`. The node's edges say what each key is for.
import { Action, NameRule, On } from "../abi/edges";
import { Problem } from "../abi/outcome";
import { Lexeme } from "../json/reader";
import { Phase } from "../state/call";
import { Member } from "../state/literal";
import { Stream } from "../state/stream";
import { abandonCall } from "./held";
import { askName, failCall, noteId, openCall, startCall } from "./lifecycle";
import { beginLiteral } from "./literal";

/** A lexeme of the call object itself, or of a member other than the arguments. */
export function takeMember(s: Stream, lexeme: Lexeme): void {
  const literal = s.call.literal;
  if (lexeme == Lexeme.Key) {
    if (literal.reader.depth == 1) beginMember(s);
  } else if (literal.member != Member.Skipped) takeWord(s, lexeme);
}

function beginMember(s: Stream): void {
  const call = s.call;
  const literal = call.literal;
  const key = literal.reader.key;
  let edge = s.node.findWord(key.text, key.length);
  if (!edge) edge = s.node.find(On.Else, -1);
  literal.member = Member.Skipped;
  if (!edge) return;
  if (edge.action == Action.NoteId) {
    if (!literal.metArguments && call.phase != Phase.Started) literal.member = Member.Id;
  } else if (edge.action == Action.KeepName) {
    if (call.phase == Phase.Held) literal.member = Member.Name;
  } else if (!literal.metArguments) {
    if (edge.action == Action.AskName && call.phase == Phase.Held) {
      call.word.assign(key.text, key.length);
      literal.member = Member.Arguments;
      askName(s, s.node, call.nameRules);
    } else if (call.phase != Phase.Held) {
      literal.member = Member.Arguments;
      if (call.phase == Phase.Named) openCall(s, true);
      else startCall(s);
    }
    literal.metArguments = true;
  } else if (edge.action == Action.AskName) failCall(s, Problem.UnexpectedText);
}

/** The value of a name or id key. */
function takeWord(s: Stream, lexeme: Lexeme): void {
  const call = s.call;
  const reader = call.literal.reader;
  const word = call.word;
  const isName = call.literal.member == Member.Name;
  if (lexeme == Lexeme.BeginString) {
    word.length = 0;
    reader.decodes = reader.perCodePoint = true;
    return;
  }
  if (lexeme == Lexeme.Point) {
    if (word.length <= s.nameLimit << 1) word.push(reader.point);
    return;
  }
  reader.decodes = reader.perCodePoint = false;
  call.literal.member = Member.Skipped;
  if (isName) {
    if (lexeme == Lexeme.EndString) askName(s, s.node, call.nameRules);
    else abandonCall(s);
    return;
  }
  if (lexeme == Lexeme.Number) noteId(s, s.address(reader.from), reader.pos - reader.from);
  else if (lexeme == Lexeme.EndString && word.length <= s.nameLimit << 1) noteId(s, word.text, word.length);
  call.nameRules &= ~NameRule.AwaitsId;
  startCall(s);
}

export function nameAcceptedInObject(s: Stream): void {
  const call = s.call;
  if (call.literal.member == Member.Arguments) openCall(s, true);
  else if (call.literal.metArguments) {
    // The arguments came first, and were only held. The object is read again, once.
    s.moveTo(call.literal.start);
    beginLiteral(s, call.nameRules);
    openCall(s, true);
  } else if (!(call.nameRules & NameRule.NeedsArguments)) openCall(s, !(call.nameRules & NameRule.AwaitsId));
}
