// The questions that stop the core until the bindings answer. No caller's code ever runs inside a call into the core.
import { NameRule, On, When } from "../abi/edges";
import { Key } from "../abi/questions";
import { Kind } from "../abi/results";
import { Type } from "../abi/value-types";
import { emitSignal } from "../output/records";
import { KeyQuestion } from "../state/call";
import { Node } from "../state/graph";
import { Literal, Member } from "../state/literal";
import { Stream } from "../state/stream";
import { UnitBuffer } from "../text/buffer";

/** Keys wait to be sent until a question needs them, or until there are this many units of them. */
const MOST_UNSENT_UNITS = 256;

function ask(s: Stream, kind: Kind, detail: i32, text: usize, count: i32): void {
  emitSignal(kind, detail, text, count);
  s.asked = kind;
}

/** Asks whether the call's `word` names a call. `source` is the node that read it, and `rules` are `NameRule` bits. */
export function askName(s: Stream, source: Node, rules: i32): void {
  const call = s.call;
  const isAlias = call.hasLiteral && call.literal.member == Member.MaybeName;
  const mustBeListed = (rules & NameRule.Listed) != 0 || call.nameFollowsSpaces || isAlias;
  call.nameRules = rules;
  call.rest = source.required(On.Malformed).target;
  ask(s, Kind.AskName, <i32>mustBeListed, call.word.text, call.word.length);
}

/** Finds the types that the next value may have. */
export function askTypes(s: Stream, key: UnitBuffer, isItem: bool): void {
  const value = s.call.value;
  value.types = Type.Any;
  if (!s.call.has(When.HasSchema) && !value.statesType) return;
  const about =
    (value.statesType ? Key.StatesType : 0) | (isItem ? Key.IsItem : 0) | (mayWrap(s, key) ? Key.MayWrap : 0);
  ask(s, Kind.AskTypes, s.call.writer.depth * Key.Depth + about, key.text, key.length);
  value.statesType = false;
}

/** Whether this is a first key that may only wrap the real arguments, as in `{"input": {"city": "Oslo"}}`. */
export function mayWrap(s: Stream, key: UnitBuffer): bool {
  return s.call.writer.isEmpty && (key.spells("arguments") || key.spells("input") || key.spells("properties"));
}

/** Asks for the `KeyStatus` of a key at the writer's depth. The call must have a schema. */
export function askKey(s: Stream, question: KeyQuestion, text: usize, count: i32): void {
  const call = s.call;
  const isInTag = question == KeyQuestion.EndsValue || question == KeyQuestion.IsParameter;
  if (call.hasLiteral) sendGivenKeys(call.literal);
  call.keyQuestion = question;
  ask(s, Kind.AskKey, (isInTag ? call.writer.depth : 1) * Key.Depth, text, count);
}

/** Notes an argument's key that the bindings have not been asked about. A record for each would slow every call. */
export function noteGivenKey(literal: Literal, key: UnitBuffer): void {
  literal.givenKeys.append(key.text, key.length);
  literal.givenKeys.push(0);
  if (literal.givenKeys.length > MOST_UNSENT_UNITS) sendGivenKeys(literal);
}

function sendGivenKeys(literal: Literal): void {
  const keys = literal.givenKeys;
  if (keys.length) emitSignal(Kind.GivenKeys, 0, keys.text, keys.length);
  keys.length = 0;
}
