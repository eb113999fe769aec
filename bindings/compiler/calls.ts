/** The states of a call, from its opener on, and of a section of calls. */
import { Action, Cursor, Gap, On } from "../../assembly/abi/edges.js";
import { WordClass } from "../../assembly/abi/graph.js";
import { Repair } from "../../assembly/abi/outcome.js";
import { listOf, spellings } from "../format/patterns.js";
import type { Call, Pattern, Section } from "../format/types.js";
import { beginBody } from "./bodies.js";
import { Closers, type Surroundings } from "./closers.js";
import { build, peeks } from "./patterns.js";
import {
  amended,
  type Move,
  markers,
  markerTexts,
  move,
  type NameRules,
  otherwise,
  State,
  type Traits,
} from "./states.js";

/** What all the calls of a format share. */
export interface Scope {
  prose: State;
  endOfTurn: readonly string[];
  /** The first markers of the calls and sections that count anywhere. */
  openers: readonly string[];
  reasoningClosers: readonly string[];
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

const UNWRAPPED: Entry = { rules: { listed: true, repairs: Repair.MissingWrapper } };
export const BARE: Entry = { rules: { listed: true, needsArguments: true } };
/** For the markers of a message's header. */
export const HEADER: Traits = { inHeader: true, sureWhenCut: true };

const sameRules = ({ rules: a }: Entry, { rules: b }: Entry): boolean =>
  !a.listed === !b.listed && !a.needsArguments === !b.needsArguments && a.repairs === b.repairs;

const withoutWrapper = (call: Call): Pattern => listOf<Pattern>(call.open).slice(1);
const firstMarkers = (pattern: Pattern): string[] => markerTexts(build(pattern, new State(), { field: "" }).moves);

export function openersOf(entry: Call | Section): string[] {
  if (!("calls" in entry)) {
    const own = entry.open === undefined ? ["{"] : firstMarkers(entry.open);
    return entry.wrapperMissable ? [...own, ...firstMarkers(withoutWrapper(entry))] : own;
  }
  const inner = entry.open === undefined || entry.wrapperMissable ? entry.calls.flatMap(openersOf) : [];
  return [...firstMarkers(entry.open ?? []), ...inner];
}

/** Builds a call's body and end once, and returns a function that puts an opener before them. */
function prepareCall(call: Call, around: Surroundings, field: string): (entry: Entry, open?: Pattern) => Move[] {
  const closers = new Closers(listOf(call.close).map(spellings), around, `${field}.close`);
  const bodies = listOf(call.body);
  const has = (type: string) => bodies.some((body) => body.type === type);
  const begins = bodies
    .flatMap((body, at) =>
      beginBody(body, closers, Array.isArray(call.body) ? `${field}.body[${at}]` : `${field}.body`),
    )
    .filter((each) => !each.weak || bodies.length === 1);
  const malformed = move(On.Malformed, "", closers.rest, { weak: true });
  const body =
    bodies.length > 0 ? new State(has("raw") ? begins : [...begins, ...closers.moves(0)]) : closers.withoutArguments();
  body.exclusive = true;
  const asks = (moves: readonly Move[], to: State, rules: Traits) =>
    new State([...peeks(moves, to, Action.AskName, rules), malformed]);

  return ({ rules, inHeader }, open = call.open ?? []) => {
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
}

export function buildCall(call: Call, entry: Entry, scope: Scope, field: string): Openings {
  const opener = prepareCall(call, { ...scope, after: scope.prose, sectionClosers: [], separators: [] }, field);
  return { outer: opener(entry), inner: call.wrapperMissable ? opener(UNWRAPPED, withoutWrapper(call)) : [] };
}

export function buildSection(section: Section, entry: Entry, scope: Scope, field: string): Openings {
  const { open = [], joiner } = section;
  // Without a closer, nothing but its shape says that a joined object is a call.
  const later = { rules: { needsArguments: section.close === undefined && joiner !== undefined } };
  const first = new State(callRun(section, entry, later, scope, field));
  return {
    outer: build(open, first, { field: `${field}.open` }).moves,
    inner: section.wrapperMissable ? callRun(section, UNWRAPPED, UNWRAPPED, scope, field) : [],
  };
}

/** The moves that open a section's first call. Each call leads on to the others, and to the section's end. */
function callRun(section: Section, first: Entry, later: Entry, scope: Scope, field: string): Move[] {
  const closers = listOf(section.close).map(spellings);
  const separators = spellings(section.separator);
  const joiners = spellings(section.joiner);
  const between = new State();
  const around: Surroundings = {
    ...scope,
    after: between,
    openers: [...section.calls.flatMap(openersOf), ...scope.openers],
    sectionClosers: closers.flat(),
    separators: [...separators, ...joiners],
  };
  const prepared = section.calls.map((call, at) => ({
    call,
    opener: prepareCall(call, around, `${field}.calls[${at}]`),
  }));
  const openCalls = (entry: Entry) =>
    prepared.flatMap(({ call, opener }) => [
      ...opener(entry),
      ...(call.wrapperMissable ? opener(UNWRAPPED, withoutWrapper(call)) : []),
    ]);

  const markup = { commits: true, sureWhenCut: true };
  const toText = otherwise(scope.prose, { cursor: Cursor.Rewind });
  // An outer closer also ends the section when an inner one is missing.
  let ends = [toText];
  for (const texts of [...closers].reverse()) {
    const next = ends.length > 1 ? new State(ends) : scope.prose;
    // A bracket too many is passed over on the way to an outer closer.
    if (next !== scope.prose) next.add(markers(texts, new State(ends), { weak: true }));
    ends = markers(texts, next, { ...markup, field: `${field}.close` }).concat(ends);
  }
  const calls = openCalls(later);
  const nextCall = calls.map((each) => (each.on === On.Marker ? { ...each, commitsGap: true } : each));
  between.add([
    ...(joiners.length > 0 ? [] : nextCall),
    ...markers(separators, new State([...nextCall, ...ends]), { ...markup, field: `${field}.separator` }),
    ...markers(joiners, new State([...calls, toText]), { field: `${field}.joiner` }),
    ...ends,
  ]);
  return sameRules(first, later) ? calls : openCalls(first);
}
