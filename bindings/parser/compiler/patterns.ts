/** Turns a `Pattern` into states. */
import { Action, Cursor, Gap, On } from "../../../assembly/abi/edges.js";
import { Reads, WordClass } from "../../../assembly/abi/graph.js";
import { Repair } from "../../../assembly/abi/outcome.js";
import { PLACEHOLDER } from "../../format/patterns.js";
import type { Pattern } from "../../format/types.js";
import { amended, type Move, markerMoves, markers, markerTexts, move, State, type Traits } from "./states.js";

export interface Context {
  field: string;
  /** For every marker. */
  traits?: Traits;
  /** Absent where a name is only skipped. */
  name?: {
    wordClass: WordClass;
    /** The state between the name and `next`. `ends` are further markers at which it is read in full. */
    after: (next: State, ends: readonly string[]) => State;
  };
  /** For every state after the first: where reading goes on if the pattern turns out not to fit. */
  fallback?: readonly Move[];
  entities?: boolean;
  statedTypes?: Move["statedTypes"];
}

/** The state that reads `pattern`, then goes on as `next`. */
export function build(pattern: Pattern, next: State, context: Context): State {
  if (typeof pattern === "string") return buildString(pattern, next, context);
  if (isSequence(pattern)) return pattern.reduceRight<State>((rest, item) => build(item, rest, context), next);
  const state = new State();
  const include = (other: State, repairs = Repair.None) => {
    state.add(repairs ? amended(other.moves, { repairs }) : other.moves).awaitsId ||= other.awaitsId;
  };
  if ("oneOf" in pattern) {
    for (const each of pattern.oneOf) include(build(each, next, context));
    return state;
  }
  if ("anyOf" in pattern) for (const each of pattern.anyOf) include(build(each, state, context));
  else include(build("optional" in pattern ? pattern.optional : pattern.missable, next, context));
  include(next, "missable" in pattern ? Repair.MissingTag : Repair.None);
  return state;
}

const isSequence = (pattern: Pattern): pattern is readonly Pattern[] => Array.isArray(pattern);

function buildString(text: string, next: State, context: Context): State {
  // Literal text, a placeholder's kind, its word, literal text, and so on.
  const parts: (string | undefined)[] = text.split(PLACEHOLDER);
  let state = next;
  const prepend = (first: Move, isId = false) => {
    const awaitsId = isId || state.awaitsId;
    state = new State(context.fallback ? [first, ...context.fallback] : [first]);
    state.awaitsId = awaitsId;
  };
  const prependLiteral = (literal: string, gap: Gap) => {
    if (literal) prepend(move(On.Marker, literal, state, { ...context.traits, gap, field: context.field }));
  };
  for (let at = parts.length - 1; at > 0; at -= 3) {
    const kind = parts[at - 2] ?? "";
    const literal = parts[at] ?? "";
    // A name is read in full at its closing quote, whatever follows.
    const quote = kind === "name" && /^["']/.test(literal) ? 1 : literal.length;
    prependLiteral(literal.slice(quote), Gap.None);
    prependLiteral(literal.slice(0, quote), Gap.None);
    const gap = kind === "bare-name" ? Gap.Breaks : at === 3 && !parts[0] ? Gap.Any : Gap.None;
    // In a tag, models put quotes around a name or key, and spaces before a name: `<function= "f">`.
    const before = parts[at - 3] ?? "";
    const inTag = before !== "" && !parts[at - 1];
    const isName = inTag && kind.endsWith("name") && context.name?.wordClass === WordClass.Name;
    const mayBeQuoted = (isName || (inTag && kind === "key")) && !/["']$/.test(before);
    const reader = word(kind, parts[at - 1], state, context, mayBeQuoted);
    const traits = { gap, mayBeQuoted, mayFollowSpaces: isName, field: context.field };
    prepend(move(On.Capture, "", reader, traits), kind === "id");
  }
  prependLiteral(parts[0] ?? "", Gap.Any);
  return state;
}

function word(kind: string, only: string | undefined, next: State, context: Context, mayBeQuoted: boolean): State {
  let to = next;
  let action = Action.None;
  let wordClass = WordClass.Name;
  if (kind === "key" || kind === "type") {
    action = kind === "key" ? Action.KeepKey : Action.NoteType;
    wordClass = WordClass.Key;
  } else if (kind === "id") {
    action = Action.NoteId;
    to = new State(peeks(next.moves, next, Action.StartCall));
  } else if (kind !== "skip" && context.name) {
    action = Action.KeepName;
    wordClass = context.name.wordClass;
    to = context.name.after(next, kind === "bare-name" ? ["<", "\n", "\r"] : []);
  }
  const { entities, statedTypes, field, fallback = [] } = context;
  const traits = { action, inOpener: context.traits?.inOpener, entities, mayBeQuoted, statedTypes, field };
  return new State([move(only ? On.Word : On.Else, only ?? "", to, traits), ...fallback], Reads.Word, wordClass);
}

/** The markers with which a pattern may begin. */
export const firstMarkers = (pattern: Pattern): string[] =>
  markerTexts(build(pattern, new State(), { field: "" }).moves);

/** A `Context.fallback` that gives up on the pattern, and lets `to` read its markup again. */
export const rewindTo = (to: State): Move[] =>
  [On.NoMatch, On.End].map((on) => move(on, "", to, { cursor: Cursor.Rewind }));

/** Moves that act on seeing one of the markers of `moves`, and leave it for `to` to read. */
export function peeks(moves: readonly Move[], to: State, action: Action, traits?: Traits): Move[] {
  return markerMoves(moves)
    .filter((each) => !each.weak)
    .flatMap(({ text, gap, field, to: { awaitsId } }) =>
      markers([text], to, { ...traits, gap, field, action, cursor: Cursor.Peek, awaitsId }),
    );
}
