/**
 * What free text must not hold: whatever the parser would read there as markup. A marker in a value would end it
 * early, and an opener in prose would start a call that no rule constrains.
 */

import { listOf, PLACEHOLDER, spellings, stringsOf } from "../../../format/patterns.js";
import { callsIn, isBracket, keysOf, literalStart, type Opening, openingsOf, pathsOf } from "../../../format/syntax.js";
import type { Body, CallObjectBody, Format } from "../../../format/types.js";
import { pairedTags } from "../../../parser/compiler/tagged-bodies.js";
import type { Layout } from "../../write/layout.js";
import { atEnd, type Ban, exactly, markerBan, type Step, WORD } from "./free-text.js";

/** Without repeats, and without a marker that holds another. */
const shortest = (markers: readonly string[]): string[] =>
  [...new Set(markers)].filter(
    (marker) => marker && !markers.some((part) => part && part !== marker && marker.includes(part)),
  );

const firstMarker = ({ path: [first = "{"] }: Opening): string => literalStart(first);

/** The markers that open a call in running text. */
export function callOpeners({ calls = [] }: Format): string[] {
  const counts = (opening: Opening) =>
    opening.isSure &&
    (opening.where === "anywhere" || (opening.where === "message" && !isBracket(firstMarker(opening))));
  return shortest(calls.flatMap(openingsOf).filter(counts).map(firstMarker));
}

/** The markers that end a bare value: its closer, and those at which the parser takes that closer to be missing. */
export function valueEnders(layout: Layout): string[] {
  const { format, syntax } = layout;
  const calls = (format.calls ?? []).flatMap(callsIn);
  const owners = calls.filter(({ body }) => listOf(body).some((each) => each === syntax));
  const closers = owners.flatMap(({ close }) => listOf(close).map(spellings));
  if (syntax?.type === "raw") return shortest([...closers.flat(), ...(format.endOfTurn ?? [])]);
  // It takes a call's whole closing sequence to end a value, so one closer of it is enough to ban.
  const last = closers.filter((markers) => !markers.every(isBracket)).at(-1) ?? closers.at(-1) ?? [];
  if (syntax?.type === "elements") return shortest([...[syntax.open, syntax.close].map(literalStart), ...last]);
  if (syntax?.type !== "tagged") return [...last];
  const openers = [...pathsOf(syntax.open), ...pathsOf(syntax.declaredOpen)].map(([first = ""]) => literalStart(first));
  return shortest([...spellings(syntax.close), ...openers, ...pairOpeners(layout), ...last]);
}

/** The markers in a bare value that would claim its closer for themselves. */
export function pairOpeners({ syntax }: Layout): string[] {
  if (syntax?.type !== "tagged") return [];
  const { openers, tagStarts = [] } = pairedTags(syntax);
  return [...openers, ...tagStarts];
}

const SPACE: Step = { among: " \t\r\n", repeats: true };
const QUOTE: Step = { among: "\"'" };
const IDENTIFIER: Ban = [{ among: `${WORD}.-` }, { among: `${WORD}.-`, repeats: true }];
const IN_NAME: Step = { among: " \t\r\n<>{}", negated: true };
const QUOTES: Step = { ...QUOTE, repeats: true };
/** The parser takes nearly any word that touches a marker for a name, such as `([`; after spaces, only a tool's. */
const NAMES_AFTER_MARKER: readonly Ban[] = [
  [IN_NAME, { ...IN_NAME, repeats: true }],
  [{ among: " \t", repeats: true }, QUOTES, ...IDENTIFIER, QUOTES],
];

const spaced = (...parts: readonly Ban[]): Ban => parts.flatMap((part, at) => (at > 0 ? [SPACE, ...part] : part));
const quoted = (inner: Ban): Ban => [QUOTE, ...inner, QUOTE];

/**
 * A name, then an arguments key: `"name": "f", "arguments"`. That is how models write a call object with no opener.
 * Other JSON stays free, such as `{"name": "Ada"}`, or a tool's definition with its `description` in between.
 */
function namedObjectBans(body: CallObjectBody): Ban[] {
  const holdsObject = (key: string) => spaced(quoted(exactly(key)), exactly(":"), exactly("{"));
  const { name, nameAlias, arguments: own, argumentsAlias } = keysOf(body);
  const keys = [...own.map((key) => quoted(exactly(key))), ...argumentsAlias.map(holdsObject)];
  return [...name, ...nameAlias].flatMap((nameKey) =>
    keys.map((key) => spaced(quoted(exactly(nameKey)), exactly(":"), quoted(IDENTIFIER), exactly(","), key)),
  );
}

/**
 * In every format, an answer that is nothing but call objects or a Python list is those calls, in a code fence too. So
 * text cannot start as one does.
 */
function wholeAnswerBans({ lenient }: Format): Ban[] {
  const body: CallObjectBody = { type: "call-object" };
  const object: Ban = [{ among: "[", repeats: true }, SPACE, ...exactly("{")];
  const isFunction = spaced(quoted(exactly("type")), exactly(":"), quoted(exactly("function")));
  const firstKeys = [isFunction, ...keysOf(body).arguments.map((key) => quoted(exactly(key)))];
  const starts: Ban[] = [
    ...[...namedObjectBans(body), ...firstKeys].map((ban) => spaced(object, ban)),
    [...exactly("["), SPACE, ...IDENTIFIER, ...exactly("(")],
    // A call with no opener would go on from there, as a list that is never closed.
    atEnd([...exactly("["), SPACE]),
  ];
  // The parser takes any label, but banning them all doubles the time to compile a grammar.
  const fence: Ban = [...exactly("```"), { among: `${WORD}.-+#/`, repeats: true }, SPACE];
  const own = (lenient?.calls ?? []).filter(({ wholeAnswer }) => wholeAnswer).flatMap(openingsOf);
  return [...starts.flatMap((start) => [start, [...fence, ...start]]), ...own.flatMap(unsureBans)];
}

/** What shows, after an opener that is common in prose, that a call has begun. */
function bodyStarts(body: Body, isBare: boolean): Ban[] {
  switch (body.type) {
    case "call-object": {
      if (!isBare) return [spaced(exactly("{"), [QUOTE])];
      // `namedObjectBans` has the objects whose name comes first.
      const keys = body.nameIsKey ? [IDENTIFIER] : keysOf(body).arguments.map(exactly);
      return keys.map((key) => spaced(exactly("{"), quoted(key)));
    }
    case "tagged":
    case "elements":
      return pathsOf(body.open).map(([first = ""]) => markerBan(literalStart(first)));
    default:
      return [exactly({ python: "(", json: "{", delimited: "{", raw: "" }[body.type])];
  }
}

/** The whole of an opener that is common in prose, such as `[name(`. */
const unsureBans = (opening: Opening): Ban[] =>
  (opening.call.tentative ? NAMES_AFTER_MARKER : [IDENTIFIER]).flatMap((name) => openerBans(opening, name));

function openerBans({ path, call, where }: Opening, name: Ban): Ban[] {
  const bodies = listOf(call.body);
  const ofString = (text: string) =>
    text.split(PLACEHOLDER).flatMap((part, at) => (at % 3 === 0 ? markerBan(part) : at % 3 === 1 ? name : []));
  const opener = path.map(ofString);
  if (bodies.length === 0) return [spaced(...opener)];
  return bodies.flatMap((body) =>
    // Python's parenthesis touches the name.
    bodyStarts(body, where !== "anywhere").map((start) =>
      body.type === "python" ? [...spaced(...opener), ...start] : spaced(...opener, start),
    ),
  );
}

/** A server compiles a rule for each character of a ban, and no prose holds even the start of `<|endoftext|>`. */
const telling = (marker: string): string => /^<\/?[|｜].{4}/u.exec(marker)?.[0] ?? marker;

export interface Hazards {
  /** Markers that count anywhere. */
  readonly markers: readonly string[];
  readonly bans: readonly Ban[];
  readonly openingBans: readonly Ban[];
}

/** The markers that end reasoning or text, whatever the kind of segment. */
function segmentEnders({ endOfTurn = [], ignore = [], messages }: Format): string[] {
  const ignored = ignore.filter(({ where = "anywhere" }) => where === "anywhere");
  return [...endOfTurn, ...ignored.flatMap(({ marker }) => spellings(marker)), ...spellings(messages?.start)];
}

function hazards(markers: readonly string[], bans: readonly Ban[], openingBans: readonly Ban[]): Hazards {
  const distinct = shortest(markers.map(telling));
  return { markers: distinct, bans: [...distinct.map(markerBan), ...bans], openingBans };
}

const unsureAnywhere = (openings: readonly Opening[]): Ban[] =>
  openings.filter((opening) => opening.where === "anywhere" && !opening.isSure).flatMap(unsureBans);

export function reasoningHazards(format: Format): Hazards {
  const { reasoning = [], callsInReasoning, calls = [] } = format;
  const enders = [...reasoning.flatMap(({ close }) => spellings(close)), ...segmentEnders(format)];
  if (!callsInReasoning) return hazards(enders, [], []);
  return hazards([...enders, ...callOpeners(format)], unsureAnywhere(calls.flatMap(openingsOf)), []);
}

export function textHazards(format: Format): Hazards {
  const { reasoning = [], wrappers = [], ignore = [], messages, calls = [] } = format;
  const openings = calls.flatMap(openingsOf);
  const placed = (places: RegExp) => openings.filter(({ where = "" }) => places.test(where));
  const headers = [
    ...(messages?.headers ?? []).map(({ header }) => header),
    ...calls.flatMap(({ where, open }) => (where === "header" ? [open ?? []] : [])),
  ];
  // A header's markers are banned anywhere, and its words, such as `to=`, where one can start.
  const headerParts = headers.flatMap(stringsOf).map(literalStart);
  const atSegmentStart = [
    ...[...reasoning, ...wrappers].flatMap(({ open }) => spellings(open)),
    ...reasoning.flatMap(({ close }) => spellings(close)),
    ...ignore.flatMap(({ marker, where = "anywhere" }) => (/segment|output/.test(where) ? spellings(marker) : [])),
    ...headerParts.filter((part) => /^\w/.test(part)),
    ...placed(/^(segment|line)$/).map(firstMarker),
  ];
  const atLineStart = [
    ...placed(/^line$/)
      .map(firstMarker)
      .map(markerBan),
    ...placed(/^bare$|fence/).flatMap(unsureBans),
  ];
  return hazards(
    [
      ...callOpeners(format),
      ...segmentEnders(format),
      ...reasoning.flatMap(({ open, anywhere }) => (anywhere ? spellings(open) : [])),
      ...wrappers.flatMap(({ close }) => spellings(close)),
      ...headerParts.filter((part) => /^\W/.test(part)),
    ],
    [
      ...unsureAnywhere(openings),
      ...placed(/^bare|fence/)
        .flatMap(({ call }) => listOf(call.body))
        .flatMap((body) => (body.type === "call-object" ? namedObjectBans(body) : [])),
      ...atLineStart.map((ban) => [...exactly("\n"), SPACE, ...ban]),
    ],
    [
      ...shortest(atSegmentStart.map(telling)).map(markerBan),
      ...placed(/^bare|fence/).flatMap(unsureBans),
      ...(calls.length > 0 ? wholeAnswerBans(format) : []),
    ].map((ban) => [SPACE, ...ban]),
  );
}

/** Text after calls must not be read as a stray bracket, a separator or a repeated closer. */
export const AFTER_CALLS: Ban = [SPACE, { among: "<>[]{}(),;" }];

/** A start that is blank, or might be more of a call's markup. */
export const NO_WORD: Ban = [{ among: "<>[]{}(),;` \t\r\n" }];
