/** The states of a call, from its opener on. */
import { Action, Cursor, Gap, On } from "../../../assembly/abi/edges.js";
import { WordClass } from "../../../assembly/abi/graph.js";
import { Repair } from "../../../assembly/abi/outcome.js";
import { listOf, spellings } from "../../format/patterns.js";
import { isSection, withoutWrapper } from "../../format/syntax.js";
import type { Call, Pattern, Section } from "../../format/types.js";
import { beginBody } from "./bodies.js";
import { Closers, type Surroundings } from "./closers.js";
import { build, firstMarkers, peeks } from "./patterns.js";
import { amended, type Move, markers, move, type NameRules, State, type Traits } from "./states.js";

/** What all the calls of a format share. */
export interface Scope extends Omit<Surroundings, "after" | "sectionClosers" | "separators"> {
  prose: State;
}

/** How sure an opener makes a call. */
export interface Entry {
  /** For the edge that asks for the name. */
  rules: NameRules & Pick<Traits, "repairs">;
  inHeader?: boolean;
}

/** The ways in: by the outermost opener, and with that missing. */
export interface Openings {
  outer: Move[];
  inner: Move[];
}

export const UNWRAPPED: Entry = { rules: { listed: true, repairs: Repair.MissingWrapper } };
/** For the markers of a message's header. */
export const HEADER: Traits = { inHeader: true, sureWhenCut: true };

export function openersOf(entry: Call | Section): string[] {
  if (!isSection(entry)) {
    const own = entry.open === undefined ? ["{"] : firstMarkers(entry.open);
    return entry.wrapperMissable ? [...own, ...firstMarkers(withoutWrapper(entry))] : own;
  }
  const inner = entry.open === undefined || entry.wrapperMissable ? entry.calls.flatMap(openersOf) : [];
  return [...firstMarkers(entry.open ?? []), ...inner];
}

/** Builds a call's body and end once, and returns a function that puts an opener before them. */
export function prepareCall(call: Call, around: Surroundings, field: string): (entry: Entry, open?: Pattern) => Move[] {
  const another = call.wrapperHoldsMany
    ? { markers: firstMarkers(withoutWrapper(call)), opener: new State() }
    : undefined;
  const closers = new Closers(listOf(call.close).map(spellings), { ...around, another }, `${field}.close`);
  const bodies = listOf(call.body);
  const has = (type: string) => bodies.some((body) => body.type === type);
  const begins = bodies
    .flatMap((body, at) =>
      beginBody(body, closers, Array.isArray(call.body) ? `${field}.body[${at}]` : `${field}.body`),
    )
    .filter((each) => !(each.weak && each.action === Action.BeginLiteral) || bodies.length === 1);
  const malformed = move(On.Malformed, "", closers.rest, { weak: true });
  const body = bodies.length > 0 ? new State(begins) : closers.withoutArguments();
  if (bodies.length > 0 && !has("raw")) body.add([...closers.moves(0), ...closers.skipIgnored(body)]);
  body.exclusive = true;
  const asks = (moves: readonly Move[], to: State, rules: Traits) =>
    new State([...peeks(moves, to, Action.AskName, rules), malformed]);

  const opener = ({ rules, inHeader }: Entry, open = call.open ?? []): Move[] => {
    const tentative = bodies.length > 0 && (call.tentative || rules.needsArguments);
    const afterName = (next: State, nameEnds: readonly string[]) => {
      if (tentative) return next;
      const ends = inHeader ? [...nameEnds, " ", "\n", "<"] : nameEnds;
      const others = next.moves.filter(({ text }) => !ends.includes(text.charAt(0)));
      const state = asks([...others, ...markers(ends, next, { gap: Gap.Spaces })], next, rules);
      // Any tag ends a bare name, but an opener that reasoning only mentions must not swallow that reasoning's end.
      const noCall = ends.length > 0 ? around.reasoningClosers : [];
      return state.add(markers(noCall, new State(), { cursor: Cursor.Peek, weak: true }));
    };
    const next = has("call-object")
      ? new State(amended(begins, { ...rules, needsArguments: tentative }))
      : tentative
        ? asks(begins, body, rules)
        : body;
    return build(open, next, {
      field: `${field}.open`,
      traits: { inOpener: true, ...(inHeader && HEADER) },
      name: { wordClass: has("python") ? WordClass.Identifier : WordClass.Name, after: afterName },
      entities: bodies.some((each) => each.type === "tagged" && each.entities),
    }).moves;
  };
  another?.opener.add(opener({ rules: {} }, withoutWrapper(call)));
  return opener;
}

export function buildCall(call: Call, entry: Entry, scope: Scope, field: string): Openings {
  const opener = prepareCall(call, { ...scope, after: scope.prose, sectionClosers: [], separators: [] }, field);
  return { outer: opener(entry), inner: call.wrapperMissable ? opener(UNWRAPPED, withoutWrapper(call)) : [] };
}
