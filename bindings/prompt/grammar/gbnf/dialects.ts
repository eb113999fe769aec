/** How strings, keys and constants are spelled in JSON, in Python and between a format's own quotes. */

import { isBareKey, pythonConstant, pythonString } from "../../write/literals.js";
import type { Lengths } from "../schema/shapes.js";
import { type Ban, exactly, freeText, markerBan, roughly, WORD } from "./free-text.js";
import { characters, choice, type Expression, type Rules, repeat, sequence, text } from "./rules.js";

export interface Dialect {
  /** Equal for dialects that spell everything alike. */
  readonly id: string;
  string(lengths: Lengths): Expression;
  /** The spellings of one string or key: none, if it would be read as markup. */
  constant(value: string): string[];
  key(key: string): string[];
  /** Any key but these. */
  otherKey(declared: readonly string[]): Expression;
  keyword(value: boolean | null): string[];
}

const CONTROLS = Array.from({ length: 32 }, (_, code) => String.fromCharCode(code)).join("");
const HEX = "[0-9a-fA-F]";

/** A surrogate comes only in a pair, so that one escape is one character. */
const UNICODE_ESCAPE =
  `"u" ([0-9a-ce-fA-CE-F] ${HEX}{3} | [dD] [0-7] ${HEX}{2} | ` +
  `[dD] [89abAB] ${HEX}{2} "\\\\u" [dD] [c-fC-F] ${HEX}{2})`;
const JSON_ESCAPE = `"\\\\" (["\\\\/bfnrt] | ${UNICODE_ESCAPE})`;
const PYTHON_ESCAPE = `"\\\\" (["'\\\\bfnrt] | "x" ${HEX}{2} | ${UNICODE_ESCAPE})`;

/** Whether text can stand as it is where `markers` would end it. A grammar can hold no NUL, and no lone surrogate. */
export const isPlain = (value: string, markers: readonly string[]): boolean =>
  !/[\0\p{Cs}]/u.test(value) && !markers.some((marker) => value.includes(marker));

const initials = (words: readonly string[]): string[] => words.map(([first = ""]) => first);

interface Run {
  /** The text holds none of these. */
  readonly markers: readonly string[];
  readonly followers: readonly string[];
  /** Characters that must be escaped. */
  readonly special?: string;
  readonly escape?: Expression;
  /** The text starts with none of these. */
  readonly notFirst?: readonly string[];
}

/** The characters of a string, between whatever delimits it. */
export function run(rules: Rules, { least, most }: Lengths, description: Run): Expression {
  const { markers, followers, special = "", notFirst = [] } = description;
  const escapes = description.escape ? [rules.named("escape", description.escape)] : [];
  // To count characters and also follow markers would take a rule for each pair of a count and a state. So a counted
  // character is never one that starts a marker.
  const counted = (banned: readonly string[]) =>
    rules.named(
      "character",
      choice([characters([...new Set([...special, ...initials([...markers, ...banned])])], true), ...escapes]),
    );
  const countedRun = (from: number, to: number) => {
    if (to === 0) return "";
    if (notFirst.length === 0) return repeat(counted([]), from, to);
    return choice([
      ...(from ? [] : [""]),
      sequence(counted(notFirst), repeat(counted([]), Math.max(from - 1, 0), to - 1)),
    ]);
  };
  if (most < Infinity) return countedRun(least, most);

  const lead = Math.max(least - 1, 0);
  const rest = freeText(rules, "text", {
    bans: [...markers.map(markerBan), ...(special ? [[{ among: special }]] : [])],
    openingBans: lead === 0 ? notFirst.map(exactly) : [],
    followers,
    nonEmpty: least > 0,
    ...(escapes[0] && { escape: escapes[0] }),
  });
  return sequence(countedRun(lead, lead), rest);
}

/** Any key but `declared`, of the characters that `bans` leave. */
function keyText(rules: Rules, declared: readonly string[], bans: readonly Ban[], openingBans: readonly Ban[] = []) {
  // No key holds a line break, so one stands for the key's end.
  const equal = declared.map((key) => roughly(`${key}\n`));
  return freeText(rules, "key", { bans, openingBans: [...equal, ...openingBans], followers: ["\n"], nonEmpty: true });
}

/** A key with no quotes: a letter, then letters, digits and any of `punctuation`. */
export function bareKey(rules: Rules, declared: readonly string[], punctuation: string): Expression {
  const others = [{ among: WORD + punctuation, negated: true }];
  return keyText(rules, declared, [others], [[{ among: `0123456789${punctuation}` }]]);
}

/** `markers` are those that a string must not hold, because whatever is around the literal would end there. */
function quotedDialect(rules: Rules, markers: readonly string[], isPython: boolean): Dialect {
  const quotes = isPython ? ['"', "'"] : ['"'];
  const between = (inner: (quote: string, special: string) => Expression) =>
    choice(quotes.map((quote) => sequence(text(quote), inner(quote, `${quote}\\${CONTROLS}`), text(quote))));
  const constant = (value: string) =>
    [JSON.stringify(value), ...(isPython ? [pythonString(value)] : [])].filter((each) => isPlain(each, markers));
  const escapeRule = isPython ? PYTHON_ESCAPE : JSON_ESCAPE;
  return {
    id: JSON.stringify([isPython, markers]),
    string: (lengths) =>
      between((quote, special) => run(rules, lengths, { markers, followers: [quote], special, escape: escapeRule })),
    constant,
    key: constant,
    // It has no escapes, since one could spell a declared key.
    otherKey: (declared) =>
      between((_, special) => keyText(rules, declared, [[{ among: special + initials(markers).join("") }]])),
    keyword: (value) => [String(value), ...(isPython ? [pythonConstant(value)] : [])],
  };
}

export const jsonDialect = (rules: Rules, markers: readonly string[] = []) => quotedDialect(rules, markers, false);

/** It also takes JSON's double quotes and `true`, as the parser does. */
export const pythonDialect = (rules: Rules, markers: readonly string[] = []) => quotedDialect(rules, markers, true);

/** Raw strings between two `quote` markers. A string also ends at one of `closers`, if its quote is missing. */
export function delimitedDialect(rules: Rules, quote: string, closers: readonly string[]): Dialect {
  const markers = [quote, ...closers];
  const constant = (value: string) =>
    isPlain(value, markers) && (value + quote).indexOf(quote) === value.length ? [quote + value + quote] : [];
  return {
    id: JSON.stringify(markers),
    string: (lengths) => sequence(text(quote), run(rules, lengths, { markers, followers: [quote] }), text(quote)),
    constant,
    key: (key) => (isBareKey(key) ? [key] : constant(key)),
    otherKey: (declared) => bareKey(rules, declared, "-."),
    keyword: (value) => [String(value), pythonConstant(value)],
  };
}
