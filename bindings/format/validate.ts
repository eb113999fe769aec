/** Checks a format object from a user, and names the field that is wrong. */

import { describe } from "../shared/errors.js";
import { isObject } from "../shared/json.js";
import { formatError } from "./format-error.js";
import { misspeltPlaceholder } from "./misspellings.js";
import { listOf, PLACEHOLDER, stringsOf, WRITTEN_PLACEHOLDER } from "./patterns.js";
import type { Call, Format, Pattern } from "./types.js";

type Check = (value: unknown, field: string) => void;
type Fields = Readonly<Record<string, Check>>;

const LONGEST_MARKER = 256;
const PATTERN_PLACEHOLDERS = ["name", "bare-name", "id", "key", "type", "skip"];

const wrong = (value: unknown, field: string, expected: string) =>
  formatError(field, `must be ${expected}, but is ${value === undefined ? "missing" : describe(value)}`);

const is =
  (expected: string, test: (value: unknown) => boolean): Check =>
  (value, field) => {
    if (!test(value)) throw wrong(value, field, expected);
  };

const among = (...choices: unknown[]): Check =>
  is(choices.map((choice) => JSON.stringify(choice)).join(" or "), (value) => choices.includes(value));

const list =
  (item: Check, least = 0): Check =>
  (value, field) => {
    if (!Array.isArray(value) || value.length < least)
      throw wrong(value, field, least ? "a list with an item" : "a list");
    for (let at = 0; at < value.length; at++) item(value[at], `${field}[${at}]`);
  };

const oneOrList =
  (item: Check): Check =>
  (value, field) =>
    (Array.isArray(value) ? list(item) : item)(value, field);

const object =
  (required: Fields, optional: Fields = {}): Check =>
  (value, field) => {
    if (!isObject(value)) throw wrong(value, field, "an object");
    const fields = { ...required, ...optional };
    const path = (key: string) => (field ? `${field}.${key}` : key);
    for (const key of Object.keys(value)) {
      if (value[key] !== undefined && !Object.hasOwn(fields, key))
        throw formatError(path(key), `is unknown; the fields here are ${Object.keys(fields).join(", ")}`);
    }
    for (const [key, check] of Object.entries(fields))
      if (value[key] !== undefined || key in required) check(value[key], path(key));
  };

const string = is("a string", (value) => typeof value === "string");
const flag = is("true or false", (value) => typeof value === "boolean");
const token = is(
  `1 to ${LONGEST_MARKER} characters of well-formed text`,
  (value) => typeof value === "string" && value !== "" && value.length <= LONGEST_MARKER && !/\p{Cs}/u.test(value),
);
const wholeNumber = (most: number) =>
  is(`a whole number from 1 to ${most}`, (n) => Number.isInteger(n) && Number(n) >= 1 && Number(n) <= most);
const tokens = list(token);
const marker: Check = (value, field) => (isObject(value) ? object({ oneOf: list(token, 1) }) : token)(value, field);
const tags = list(object({ open: marker, close: marker }));

const pattern: Check = (value, field) => {
  if (Array.isArray(value)) list(pattern, 1)(value, field);
  else if (!isObject(value)) token(value, field);
  else {
    object({}, { oneOf: list(pattern, 1), optional: pattern, missable: pattern, anyOf: list(token, 1) })(value, field);
    if (Object.keys(value).length !== 1)
      throw formatError(field, "must have one of oneOf, optional, missable and anyOf");
  }
};

function checkSpelling(text: string, field: string, placeholders: readonly string[]): void {
  const slip = misspeltPlaceholder(text, placeholders);
  if (slip) throw formatError(field, `holds ${slip.written}, which is no placeholder; did you mean {${slip.meant}}?`);
}

const kindsIn = (text: string): string[] =>
  [...text.matchAll(new RegExp(PLACEHOLDER, "g"))].map((match) => (match[1] as string).replace("bare-", ""));

/** The least and the most placeholders of a kind on any path through a pattern. */
function count(value: Pattern, kind: string): [number, number] {
  if (typeof value === "string") {
    const found = kindsIn(value).filter((each) => each === kind).length;
    return [found, found];
  }
  if (Array.isArray(value)) {
    const counts = value.map((item: Pattern) => count(item, kind));
    return counts.reduce(([least, most], each) => [least + each[0], most + each[1]], [0, 0]);
  }
  const counts = Object.values<Pattern>(value).flatMap((inner) =>
    "oneOf" in value ? listOf<Pattern>(inner).flatMap((item) => count(item, kind)) : count(inner, kind),
  );
  return ["oneOf" in value ? Math.min(...counts) : 0, Math.max(...counts) * ("anyOf" in value ? 2 : 1)];
}

/** Whether a path through the pattern reads nothing. */
const mayBeEmpty = (value: Pattern): boolean =>
  typeof value !== "string" &&
  ("oneOf" in value ? value.oneOf.some(mayBeEmpty) : !Array.isArray(value) || value.every(mayBeEmpty));

/** A pattern that holds the placeholder `needed` once, and may hold `allowed` ones. */
const holding =
  (needed: string | undefined, ...allowed: string[]): Check =>
  (value, field) => {
    pattern(value, field);
    const checked = value as Pattern;
    for (const text of stringsOf(checked))
      checkSpelling(text.replace(new RegExp(PLACEHOLDER, "g"), " "), field, PATTERN_PLACEHOLDERS);
    if (mayBeEmpty(checked)) throw formatError(field, "must hold markup that is not optional");
    if (needed && count(checked, needed).join() !== "1,1")
      throw formatError(field, `must hold {${needed}} exactly once`);
    for (const text of stringsOf(checked)) {
      const stray = kindsIn(text).find((kind) => kind !== needed && kind !== "skip" && !allowed.includes(kind));
      if (stray) throw formatError(field, `cannot hold {${stray}}`);
    }
  };

const keyTag =
  (...allowed: string[]): Check =>
  (value, field) => {
    holding("key", ...allowed)(value, field);
    const edges = stringsOf(value as Pattern).filter((text) => text.includes("{key}"));
    if (edges.some((text) => text.startsWith("{key}") || text.endsWith("{key}")))
      throw formatError(field, "must have literal markup on each side of {key}");
  };

const BODIES: Readonly<Record<string, [Fields, Fields?]>> = {
  json: [{}],
  "call-object": [{}, { nameKeys: list(token, 1), argumentKeys: list(token, 1), idKeys: tokens, nameIsKey: flag }],
  python: [{}],
  delimited: [{ quote: token }],
  tagged: [
    { open: keyTag("type"), close: marker },
    {
      needsSchema: flag,
      declaredOpen: keyTag(),
      lenientOpen: keyTag(),
      valueOpen: marker,
      padded: flag,
      verbatim: object({ open: token, close: token }),
      statedTypes: object({ string: tokens }, { none: tokens }),
      entities: flag,
    },
  ],
  elements: [{ open: keyTag(), close: keyTag(), item: token }],
  raw: [{ key: token }],
};

const body: Check = (value, field) => {
  if (!isObject(value)) throw wrong(value, field, "an object");
  among(...Object.keys(BODIES))(value.type, `${field}.type`);
  const [required, optional] = BODIES[value.type as string] as [Fields, Fields?];
  object({ type: string, ...required }, optional)(value, field);
};

const PLACED = {
  where: among("anywhere", "segment", "line", "bare", "bare-segment", "bare-output", "fence", "header", "message"),
  needsTools: flag,
  wholeAnswer: flag,
};

const call =
  (placed: Fields): Check =>
  (value, field) => {
    const fields = { open: pattern, body: oneOrList(body), close: oneOrList(marker), wrapperMissable: flag };
    object({}, { ...fields, tentative: flag, wrapperHoldsMany: flag, tolerated: flag, ...placed })(value, field);
    const { open, body: bodies, wrapperMissable, wrapperHoldsMany } = value as Call;
    const objects = listOf(bodies).filter(({ type }) => type === "call-object").length;
    if (objects > 0 && listOf(bodies).length > 1)
      throw formatError(`${field}.body`, "cannot mix a call object with other bodies; add a second call");
    const opener = holding(objects ? undefined : "name", "id");
    if (open !== undefined || !objects) opener(open, `${field}.open`);
    if (!wrapperMissable && !wrapperHoldsMany) return;
    if (!Array.isArray(open) || open.length < 2)
      throw formatError(
        `${field}.open`,
        `must list the wrapper and then the inner opener, for ${wrapperMissable ? "wrapperMissable" : "wrapperHoldsMany"}`,
      );
    opener(open.slice(1), `${field}.open`);
  };

const section = object(
  { calls: list(call({}), 1) },
  {
    open: holding(undefined),
    separator: marker,
    joiner: marker,
    close: oneOrList(marker),
    wrapperMissable: flag,
    tolerated: flag,
    ...PLACED,
  },
);

/** Text of a written form, which holds each of the `needed` placeholders and may hold `allowed` ones. */
const written =
  (needed: readonly string[] = [], allowed: readonly string[] = []): Check =>
  (value, field) => {
    string(value, field);
    const known = [...needed, ...allowed];
    const parts = (value as string).split(WRITTEN_PLACEHOLDER);
    const held = parts.filter((_, at) => at % 2 === 1);
    checkSpelling(parts.filter((_, at) => at % 2 === 0).join(" "), field, known);
    const stray = held.find((kind) => !known.includes(kind));
    if (stray) throw formatError(field, `cannot hold {${stray}}`);
    const missing = needed.find((kind) => !held.includes(kind));
    if (missing) throw formatError(field, `must hold {${missing}}`);
  };

const callLayout = object(
  { call: written(["name"], ["arguments", "id", "index", "number"]) },
  {
    open: written(),
    between: written(),
    close: written(),
    body: among(...Object.keys(BODIES)),
    parameter: written(["key", "value"], ["type"]),
    betweenParameters: written(),
    otherType: token,
    compact: flag,
    indent: wholeNumber(8),
    sortKeys: flag,
    python: list(among("booleans", "null", "strings", "lists", "objects")),
  },
);

const writes = object(
  { calls: list(callLayout) },
  { messages: object({ text: string, between: token }, { reasoning: token, preamble: string }), end: token },
);

const MARKUP = {
  reasoning: list(object({ open: marker, close: marker }, { anywhere: flag })),
  ignore: list(object({ marker }, { where: among("anywhere", "segment", "output", "cut"), startsAnswer: flag })),
  calls: list((value, field) => (isObject(value) && "calls" in value ? section : call(PLACED))(value, field)),
};

const format = object(
  {},
  {
    version: among(1),
    name: string,
    aliases: list(string),
    sample: string,
    specialTokens: list(string),
    callsInReasoning: flag,
    startInReasoning: among("unknown"),
    endOfTurn: tokens,
    wrappers: tags,
    messages: object(
      {
        start: marker,
        headers: list(object({ header: holding(undefined), holds: among("text", "reasoning", "calls") })),
      },
      { lateStart: marker, filler: marker },
    ),
    ...MARKUP,
    lenient: object({}, MARKUP),
    nameAffixes: list(object({}, { prefix: token, counter: token })),
    nameSlips: list(among("doubled", "unpunctuated")),
    nameTails: tokens,
    nameIsId: flag,
    generatedId: object({
      prefix: string,
      length: wholeNumber(256),
    }),
    writes,
  },
);

export function validate(value: unknown): asserts value is Format {
  if (isObject(value) && value.version !== undefined) among(1)(value.version, "version");
  format(value, "");
  const { calls = [], lenient, messages } = value as Format;
  [...calls, ...(lenient?.calls ?? [])].forEach(({ where, open }, at) => {
    const field = at < calls.length ? `calls[${at}]` : `lenient.calls[${at - calls.length}]`;
    if (!messages && (where === "header" || where === "message"))
      throw formatError(`${field}.where`, `is ${JSON.stringify(where)}, which needs format.messages`);
    if (where === "header" && open === undefined) throw wrong(open, `${field}.open`, "the header's pattern");
  });
}
