// The members of a call object, such as `{"name": "f", "arguments": {}}`. The node's edges give each key's role.
//
// Until the call exists, members are only passed over. If any was, the object is read again from its start, so that
// `{"city": "Oslo", "name": "f"}` loses nothing. That happens at most twice: at the name, and at a bare object's
// arguments key.
import { Entry } from "../abi/audit";
import { MemberRole, NameRule, When } from "../abi/edges";
import { Reads } from "../abi/graph";
import { Problem, Repair } from "../abi/outcome";
import { KeyStatus } from "../abi/questions";
import { Kind } from "../abi/results";
import { audit } from "../checks/audit";
import { At, Lexeme } from "../json/reader";
import { emitSignal } from "../output/records";
import { KeyQuestion, Phase, Progress } from "../state/call";
import { Member } from "../state/literal";
import { Stream } from "../state/stream";
import { Char, isSpace } from "../text/characters";
import { abandonCall, abandonObject, giveAsRaw } from "./held";
import { failCall, noteId, openCall, startCall } from "./lifecycle";
import { beginLiteral, beginQuoted, takeArgument, takeArguments } from "./literal";
import { askKey, askName, noteGivenKey } from "./questions";

/** A lexeme of the call object itself, or of a member other than the arguments. */
export function takeMember(s: Stream, lexeme: Lexeme): void {
  const literal = s.call.literal;
  const reader = literal.reader;
  const member = literal.member;
  if (lexeme == Lexeme.Key && reader.depth == 1) beginMember(s);
  else if (member == Member.MaybeArguments) takeMaybeArguments(s, lexeme);
  else if (member == Member.MaybeLabel) takeMaybeLabel(s, lexeme);
  else if (member == Member.Joined || member == Member.LeftOut) {
    if (member == Member.Joined) takeArgument(s, reader, lexeme, s.text);
    else giveAsRaw(s, s.pos);
    if (reader.depth == 1 && reader.at == At.AfterValue) endMember(s);
  } else if (member != Member.Skipped) takeWord(s, lexeme);
}

function endMember(s: Stream): void {
  const literal = s.call.literal;
  if (literal.member == Member.Joined)
    s.call.progress = literal.metArguments ? Progress.ArgumentsEnded : Progress.AfterValue;
  literal.member = Member.Skipped;
}

export function roleOfKey(s: Stream): MemberRole {
  const key = s.call.literal.reader.key;
  const edge = s.node.findWord(key.text, key.length);
  return edge ? edge.operand : MemberRole.Other;
}

export function beginMember(s: Stream): void {
  const call = s.call;
  const literal = call.literal;
  const key = literal.reader.key;
  const role = (literal.role = roleOfKey(s));
  literal.member = Member.Skipped;
  if (++literal.memberNumber == literal.nameNumber) return;
  if (
    role == MemberRole.Description &&
    call.nameRules & NameRule.NeedsArguments &&
    !literal.metArguments &&
    !call.exists
  )
    abandonCall(s);
  else if (call.phase == Phase.Held) beginMemberBeforeName(s, role);
  else if (role == MemberRole.NameAndArguments) failCall(s, Problem.UnexpectedText);
  else if (role == MemberRole.Arguments && !literal.metArguments) beginArguments(s);
  else if (call.has(When.HasSchema)) askKey(s, KeyQuestion.IsMember, key.text, key.length);
  else placeMember(s, KeyStatus.Undeclared);
}

function beginMemberBeforeName(s: Stream, role: MemberRole): void {
  const call = s.call;
  const literal = call.literal;
  if (role == MemberRole.Name) literal.member = Member.Name;
  else if (role == MemberRole.NameAlias && s.is(When.Tools)) literal.member = Member.MaybeName;
  else if (role == MemberRole.NameAndArguments) {
    call.word.assign(literal.reader.key.text, literal.reader.key.length);
    literal.member = Member.Arguments;
    literal.metArguments = true;
    askName(s, s.node, call.nameRules);
  } else {
    literal.passedOver = true;
    if (role == MemberRole.Id && !literal.metArguments) literal.member = Member.Id;
    if (role == MemberRole.Arguments || role == MemberRole.ArgumentsAlias) literal.metArguments = true;
  }
}

/** Decides what becomes of a member that is not plainly the name or the arguments, from what the tool says of its key. */
export function placeMember(s: Stream, status: KeyStatus): void {
  const call = s.call;
  const literal = call.literal;
  const role = literal.role;
  const takesAliases = !(call.nameRules & NameRule.NeedsArguments) || call.has(When.Listed);
  const isDeclared = status != KeyStatus.Undeclared;
  if (role == MemberRole.Id) {
    if (!literal.metArguments && call.phase != Phase.Started) literal.member = Member.Id;
    if (isDeclared) literal.leftOut = true;
  } else if (role == MemberRole.Label && status != KeyStatus.Awaited) return;
  else if (!isDeclared && role == MemberRole.ArgumentsAlias && takesAliases && !literal.metArguments)
    literal.member = Member.MaybeArguments;
  else if (call.exists && isDeclared && mayJoin(role)) join(s);
  else leaveOut(s);
}

export function mayJoin(role: MemberRole): bool {
  return role != MemberRole.Name && role != MemberRole.Arguments && role != MemberRole.Id;
}

/** Makes the key just read an argument's. */
export function join(s: Stream): void {
  const literal = s.call.literal;
  if (s.node.reads == Reads.CallObject && literal.reader.key.spells("type")) {
    literal.member = Member.MaybeLabel;
    literal.valueStart = s.pos;
  } else {
    beginJoined(s);
    takeArgument(s, literal.reader, Lexeme.Key, s.text);
  }
}

function beginJoined(s: Stream): void {
  const call = s.call;
  startCall(s);
  call.literal.member = s.node.reads == Reads.CallObject ? Member.Joined : Member.Arguments;
  call.progress = Progress.Unfinished;
  call.repairs |= Repair.JoinedMember;
}

/** The value of a `type` that the tool declares. It joins unless it is `"function"`, so a string is gathered first. */
function takeMaybeLabel(s: Stream, lexeme: Lexeme): void {
  const call = s.call;
  const literal = call.literal;
  const reader = literal.reader;
  if (gatherWord(s, lexeme, i32.MAX_VALUE)) return;
  if (lexeme == Lexeme.EndString && call.word.spells("function")) {
    literal.member = Member.Skipped;
    literal.leftOut = true;
    audit(s, Entry.SkippedMember, literal.valueStart, s.pos);
    return;
  }
  beginJoined(s);
  call.writer.setKey(reader.key.text, reader.key.length);
  noteGivenKey(literal, reader.key);
  if (lexeme != Lexeme.EndString) takeMember(s, lexeme);
  else {
    call.writer.string(call.word);
    endMember(s);
  }
}

/** The key just read is no argument's. */
export function leaveOut(s: Stream): void {
  const call = s.call;
  const literal = call.literal;
  const role = literal.role;
  literal.member = call.exists ? Member.LeftOut : Member.Skipped;
  if (!call.exists) {
    literal.passedOver = true;
    return;
  }
  literal.leftOut = true;
  call.repairs |= Repair.LeftOutMember;
  if (role >= MemberRole.Name && role <= MemberRole.ArgumentsAlias) call.mayRepeatMember = true;
  if (role != MemberRole.Name && role != MemberRole.Arguments && !call.has(When.HasSchema))
    call.hasUnknownMember = true;
  if (s.givesCall) emitSignal(Kind.LeftOut, role, literal.reader.key.text, literal.reader.key.length);
}

/** Returns false if the object must first be read again. */
function beginArguments(s: Stream): bool {
  const literal = s.call.literal;
  if (s.call.exists) startCall(s);
  else {
    const readsAgain = literal.passedOver;
    if (readsAgain) readAgain(s);
    openCall(s, true);
    if (readsAgain) return false;
  }
  literal.member = Member.Arguments;
  literal.metArguments = true;
  return true;
}

/** The first lexemes of a value such as that of `args`: an object, or a string that starts as one, is the arguments. */
function takeMaybeArguments(s: Stream, lexeme: Lexeme): void {
  const literal = s.call.literal;
  const reader = literal.reader;
  const inString = lexeme == Lexeme.Point;
  reader.decodes = reader.perCodePoint = lexeme == Lexeme.BeginString || (inString && isSpace(reader.point));
  if (reader.decodes) return;
  if (lexeme != Lexeme.BeginObject && !(inString && reader.point == Char.OpenBrace)) {
    leaveOut(s);
    takeMember(s, lexeme);
  } else if (beginArguments(s)) {
    s.call.repairs |= Repair.KeyAlias;
    if (inString) beginQuoted(s.call);
    takeArguments(s, lexeme);
  }
}

/** Gathers up to `most` units of a string in the call's `word`. Returns false at its end, or for any other value. */
function gatherWord(s: Stream, lexeme: Lexeme, most: i32): bool {
  const reader = s.call.literal.reader;
  const word = s.call.word;
  const room = most - word.length;
  reader.decodes = lexeme >= Lexeme.BeginString && lexeme <= Lexeme.Point;
  if (lexeme == Lexeme.BeginString) word.length = 0;
  else if (lexeme == Lexeme.Point && room > 0) word.push(reader.point);
  else if (lexeme == Lexeme.Span && room > 0) word.append(s.address(reader.from), min(reader.pos - reader.from, room));
  return reader.decodes;
}

/** The value of a name or id key. */
function takeWord(s: Stream, lexeme: Lexeme): void {
  const call = s.call;
  const literal = call.literal;
  const reader = literal.reader;
  const word = call.word;
  // One unit past the longest name is enough to show that a word is too long.
  if (gatherWord(s, lexeme, (s.nameLimit << 1) + 1)) return;
  if (literal.member != Member.Id) {
    if (lexeme == Lexeme.EndString) askName(s, s.node, call.nameRules);
    else refuseNameInObject(s);
    return;
  }
  literal.member = Member.Skipped;
  if (lexeme == Lexeme.Number) noteId(s, s.address(reader.from), reader.pos - reader.from);
  else if (lexeme == Lexeme.EndString && word.length <= s.nameLimit << 1) noteId(s, word.text, word.length);
  call.nameRules &= ~NameRule.AwaitsId;
  startCall(s);
}

/** A key such as `tool` that names no tool is an ordinary member. */
export function refuseNameInObject(s: Stream): void {
  if (s.call.literal.member == Member.MaybeName) leaveOut(s);
  else abandonObject(s);
}

export function acceptNameInObject(s: Stream): void {
  const call = s.call;
  const literal = call.literal;
  if (literal.member == Member.Arguments) {
    openCall(s, true);
    return;
  }
  const metArguments = literal.metArguments;
  if (literal.member == Member.MaybeName) call.repairs |= Repair.KeyAlias;
  literal.member = Member.Skipped;
  literal.nameNumber = literal.memberNumber;
  if (literal.passedOver) readAgain(s);
  if (!(call.nameRules & NameRule.NeedsArguments)) openCall(s, metArguments || !(call.nameRules & NameRule.AwaitsId));
}

function readAgain(s: Stream): void {
  s.moveTo(s.call.literal.start);
  beginLiteral(s, s.call.nameRules);
}
