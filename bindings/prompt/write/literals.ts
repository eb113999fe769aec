/** Values written as JSON, Python or delimited literals, the way chat templates print them. */
import type { CallLayout, PythonSpelling } from "../../format/written-form.js";
import { BRACKET, ESCAPE } from "../../parser/unescape.js";
import { isObject, type JsonObject } from "../../shared/json.js";

/** The layout's spacing and key order, with the spelling of each part of a value. */
export interface Notation extends Pick<CallLayout, "compact" | "indent" | "sortKeys"> {
  string(text: string): string;
  key(key: string): string;
  constant(value: boolean | null): string;
}

const PYTHON_ESCAPES: Readonly<Record<string, string>> = {
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "\\": "\\\\",
  "'": "\\'",
};

function codeEscape(code: number): string {
  const [letter, digits] = code < 0x100 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
  return `\\${letter}${code.toString(16).padStart(digits, "0")}`;
}

/** What Python does not print. The space that escapes a control token is left, since the parser must find it. */
const UNPRINTABLE = `(?!(?<=${BRACKET})${ESCAPE}| )[\\p{C}\\p{Z}]`;

const IN_DOUBLE_QUOTES = /* @__PURE__ */ new RegExp(`\\\\|${UNPRINTABLE}`, "gu");
const IN_SINGLE_QUOTES = /* @__PURE__ */ new RegExp(`[\\\\']|${UNPRINTABLE}`, "gu");

type Replace = (text: string, pattern: RegExp, change: (found: string) => string) => string;

/** As Python's `repr` writes it: in single quotes, unless double ones save an escape. */
export function pythonString(
  text: string,
  replace: Replace = (all, pattern, change) => all.replace(pattern, change),
): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const spelt = (character: string) => PYTHON_ESCAPES[character] ?? codeEscape(character.codePointAt(0) as number);
  return quote + replace(text, quote === '"' ? IN_DOUBLE_QUOTES : IN_SINGLE_QUOTES, spelt) + quote;
}

export const pythonConstant = (value: boolean | null): string => (value === null ? "None" : value ? "True" : "False");

export const jsonNotation = (layout: CallLayout): Notation => ({
  ...layout,
  string: JSON.stringify,
  key: JSON.stringify,
  constant: String,
});

const pythonNotation = (layout: CallLayout): Notation => ({
  ...layout,
  string: pythonString,
  key: pythonString,
  constant: pythonConstant,
});

function spellingOf(value: unknown): PythonSpelling {
  if (typeof value === "string") return "strings";
  if (typeof value === "boolean") return "booleans";
  return value === null ? "null" : Array.isArray(value) ? "lists" : "objects";
}

/** The notation of one argument outside JSON. A list or an object is Python or JSON throughout. */
export const notationFor = (value: unknown, layout: CallLayout): Notation =>
  layout.python?.includes(spellingOf(value)) ? pythonNotation(layout) : jsonNotation(layout);

/** A key of a delimited body that needs no quotes. */
export const isBareKey = (key: string): boolean => /^[\p{L}\p{N}_$@][\p{L}\p{N}_$@.-]*$/u.test(key);

export function delimitedNotation(layout: CallLayout, quote: string): Notation {
  const string = (text: string) => quote + text + quote;
  return {
    ...layout,
    string,
    key: (key) => (isBareKey(key) ? key : string(key)),
    constant: (value) => notationFor(value, layout).constant(value),
  };
}

/** Jinja's `dictsort` ignores case. */
export function compareKeys(a: string, b: string): number {
  const [x, y] = [a.toLowerCase(), b.toLowerCase()];
  return x < y ? -1 : Number(x > y);
}

export function membersOf(object: JsonObject, { sortKeys }: Pick<CallLayout, "sortKeys">): [string, unknown][] {
  const members = Object.entries(object);
  return sortKeys ? members.sort(([a], [b]) => compareKeys(a, b)) : members;
}

/** `margin` is the indentation of the line on which the value starts. */
export function literal(value: unknown, notation: Notation, margin = ""): string {
  if (typeof value === "string") return notation.string(value);
  if (typeof value === "boolean" || value === null) return notation.constant(value);
  if (typeof value !== "object") return JSON.stringify(value);

  const space = notation.compact ? "" : " ";
  const inner = margin + " ".repeat(notation.indent ?? 0);
  const [open, close] = isObject(value) ? "{}" : "[]";
  const parts = isObject(value)
    ? membersOf(value, notation).map(([key, each]) => `${notation.key(key)}:${space}${literal(each, notation, inner)}`)
    : (value as unknown[]).map((item) => literal(item, notation, inner));
  if (notation.indent && parts.length > 0) return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${margin}${close}`;
  return `${open}${parts.join(`,${space}`)}${close}`;
}

export const jsonTypeOf = (value: unknown): string =>
  value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
