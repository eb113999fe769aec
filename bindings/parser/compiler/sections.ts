/** The states of a section or list of calls, and of one that is empty. */
import { Cursor, On, When } from "../../../assembly/abi/edges.js";
import { listOf, PLACEHOLDER, spellings, stringsOf } from "../../format/patterns.js";
import { isBracket, withoutWrapper } from "../../format/syntax.js";
import type { Call, Pattern, Section } from "../../format/types.js";
import { type Entry, type Openings, openersOf, prepareCall, type Scope, UNWRAPPED } from "./calls.js";
import { CLOSING_BRACKETS, type Surroundings, startingWith } from "./closers.js";
import { build } from "./patterns.js";
import { amended, type Move, markers, otherwise, State } from "./states.js";

const sameRules = ({ rules: a }: Entry, { rules: b }: Entry): boolean =>
  !a.listed === !b.listed && !a.needsArguments === !b.needsArguments && !a.repairs === !b.repairs;

export function buildSection(section: Section, entry: Entry, scope: Scope, field: string): Openings {
  const { open = [], joiner } = section;
  // Without a closer, nothing but its shape says that a joined object is a call.
  const needsArguments = section.close === undefined && joiner !== undefined;
  // Where the first call is a repair, so is each.
  const later = entry.rules.repairs ? entry : { rules: { needsArguments } };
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
    inSection: true,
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
  const holdsPython = section.calls.some(({ body }) => listOf(body).some(({ type }) => type === "python"));
  for (const texts of [...closers].reverse()) {
    const endsPythonList = holdsPython && texts.includes("]");
    const next = ends.length > 1 || endsPythonList ? new State(ends) : scope.prose;
    // A bracket too many is markup after a Python list, and elsewhere on the way to an outer closer.
    if (endsPythonList) {
      const own = startingWith(CLOSING_BRACKETS, [...scope.endOfTurn, ...scope.ignored]);
      next.add(markers(own, scope.prose, { cursor: Cursor.Rewind }));
      next.add(markers(CLOSING_BRACKETS, next, { commits: true, weak: true }));
    } else if (next !== scope.prose) next.add(markers(texts, new State(ends), { weak: true }));
    ends = markers(texts, next, { ...markup, field: `${field}.close` }).concat(ends);
  }
  const calls = openCalls(later);
  const nextCall = calls.map((each) => (each.on === On.Marker ? { ...each, commitsGap: true } : each));
  between.add([
    ...(joiners.length > 0 ? [] : nextCall),
    ...markers(separators, new State([...nextCall, ...ends]), { ...markup, field: `${field}.separator` }),
    ...markers(joiners, new State([...calls, toText]), { field: `${field}.joiner` }),
    ...markers(scope.ignored, between, { commits: true, weak: true }),
    ...ends,
  ]);
  return sameRules(first, later) ? calls : openCalls(first);
}

/** The moves that drop a wrapper with no call in it, such as `<tool_call></tool_call>` or `<TOOLCALL>[]</TOOLCALL>`. */
export function emptyWrapper({ open = [], close }: Call | Section, prose: State): Move[] {
  const closers = listOf(close);
  const last = spellings(closers.at(-1));
  const isLiteral = (pattern: Pattern) => !stringsOf(pattern).some((text) => PLACEHOLDER.test(text));
  const [outermost] = listOf<Pattern>(open);
  const first = typeof outermost === "string" ? outermost.replace(/\{bare-name\}$/, "") : outermost;
  if (!first || last.length === 0 || !isLiteral(first) || stringsOf(first).some(isBracket)) return [];
  const patterns: Pattern[] = isLiteral(open) ? [[open, ...closers.slice(0, -1)]] : [];
  if (!last.some(isBracket)) patterns.push([first, { optional: ["[", "]"] }]);
  const end = new State(markers(last, prose, { commits: true, quotable: true, when: When.InText }));
  return amended(build({ oneOf: patterns }, end, { field: "" }).moves, { yields: true });
}
