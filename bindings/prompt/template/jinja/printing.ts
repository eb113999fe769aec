/** Values as text, the way that Python writes them: `str`, `repr`, `json.dumps`, `%` and `str.format`. */
import { pythonConstant, pythonString } from "../../write/literals.js";
import { replaceEach } from "../markers.js";
import { read, spend } from "./meter.js";
import { compare, isFloat, isMapping, isNumber, keysOf, type Named, Tuple, typeOf, valueAt } from "./values.js";

/** Python's `str`, with Jinja's empty string for what is undefined. */
export const str = (value: unknown): string =>
  typeof value === "string" ? value : value === undefined ? "" : repr(value);

/** Python turns to an exponent sooner than JavaScript, and gives it two digits: `1e-05`. */
function numberText(value: unknown): string {
  const number = Number(value);
  if (!isFloat(value)) return String(number);
  const size = Math.abs(number);
  if (size !== 0 && (size < 1e-4 || size >= 1e16)) return number.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
  return Number.isInteger(number) ? number.toFixed(1) : String(number);
}

/** Such as `{'a': [True, None]}`. */
export function repr(value: unknown): string {
  spend(8);
  if (typeof value === "string") return pythonString(read(value), replaced);
  if (value === undefined) return "Undefined";
  if (value === null || typeof value === "boolean") return pythonConstant(value);
  if (isNumber(value)) return numberText(value);
  if (value instanceof Tuple) return `(${joined(value.map(repr), ", ")}${value.length === 1 ? "," : ""})`;
  if (Array.isArray(value)) return `[${joined(value.map(repr), ", ")}]`;
  if (!isMapping(value)) throw new Error(`cannot print ${typeOf(value)}`);
  const members = keysOf(value).map((key) => `${repr(key)}: ${repr(valueAt(value, key))}`);
  return `{${joined(members, ", ")}}`;
}

export function joined(texts: readonly string[], joiner: string): string {
  spend((texts.reduce((length, text) => length + text.length + joiner.length, 0) / 32) >>> 0);
  return texts.join(joiner);
}

const hex = (character: string, digits: number) => character.charCodeAt(0).toString(16).padStart(digits, "0");

/** `replace`, paid for by the match. */
export const replaced = (text: string, pattern: RegExp, change: (found: string) => string): string =>
  replaceEach(text, pattern, (found) => {
    spend(8);
    return change(found);
  });

/** Most keys and descriptions have none of these, and quoting them by hand takes a third of the time. */
const NEEDS_ESCAPE = /[^ !#-[\]-\ud7ff]/;

/** `json.dumps`, with the parameters of transformers' `tojson`. Python fails on what is undefined; here it is `null`. */
export function toJson(whole: unknown, asciiOnly: unknown, indent: unknown, separators: unknown, sorted: unknown) {
  const step = isNumber(indent) ? " ".repeat(Math.min(Number(indent), 100)) : (indent as string | null | undefined);
  const isFlat = typeof step !== "string";
  const [comma, colon] = Array.isArray(separators) ? separators.map(str) : [isFlat ? ", " : ",", ": "];
  const string = (text: string) => {
    const json = read(NEEDS_ESCAPE.test(read(text)) ? JSON.stringify(text) : `"${text}"`);
    return asciiOnly ? replaced(json, /[^\0-~]/g, (character) => `\\u${hex(character, 4)}`) : json;
  };
  const write = (value: unknown, margin: string): string => {
    spend(8);
    if (typeof value === "string") return string(value);
    if (value === null || value === undefined || typeof value === "boolean") return String(value ?? null);
    if (isNumber(value)) return numberText(value);
    const inner = isFlat ? "" : margin + step;
    let text = "";
    if (Array.isArray(value)) {
      for (const item of value) text += (text && comma) + inner + write(item, inner);
      return text ? `[${text}${margin}]` : "[]";
    }
    if (!isMapping(value)) throw new Error(`${typeOf(value)} is not JSON data`);
    for (const key of sorted ? keysOf(value).sort(compare) : keysOf(value)) {
      const name = string(typeof key === "string" ? key : write(key, ""));
      text += (text && comma) + inner + name + colon + write(valueAt(value, key), inner);
    }
    return text ? `{${text}${margin}}` : "{}";
  };
  return write(whole, isFlat ? "" : "\n");
}

/** One value under a specification such as `05d`, `.2f` or `<8`. `side` is where a string goes if that does not say. */
function formatted(value: unknown, specification: string, side: "<" | ">"): string {
  const parts = /^([<>]?)(0?)(\d{0,3})(?:\.(\d\d?))?([sdifr]?)$/.exec(specification);
  if (!parts) throw new Error(`the format "${specification}" is not supported`);
  const [, align, zero, width, precision, kind] = parts;
  const isNumeric = kind === "d" || kind === "i" || kind === "f";
  if (isNumeric && !isNumber(value)) throw new Error(`cannot format ${typeOf(value)} as a number`);
  let text = kind === "r" ? repr(value) : str(value);
  if (kind === "f") text = Number(value).toFixed(Number(precision ?? 6));
  else if (isNumeric) text = String(Math.trunc(Number(value)));
  else if (precision) text = text.slice(0, Number(precision));
  if (zero) return text.replace(/^-?/, (sign) => sign + "0".repeat(Math.max(0, Number(width) - text.length)));
  const isLeft = (align || (isNumber(value) ? ">" : side)) === "<";
  return read(isLeft ? text.padEnd(Number(width)) : text.padStart(Number(width)));
}

function needed(value: unknown, isGiven: boolean): unknown {
  spend(16);
  if (!isGiven) throw new Error("a format has too few arguments");
  return value;
}

/** `"%s: %d" % (a, b)`, or `"%(name)s" % mapping`. */
export function percentFormat(pattern: string, values: unknown): string {
  const args = values instanceof Tuple ? values : [values];
  let next = 0;
  return read(pattern).replace(/%(?:\((\w+)\))?(-?)([\d.]*[a-z%])/g, (_, name, left, specification) => {
    if (specification === "%") return "%";
    const value = name && isMapping(values) ? valueAt(values, name) : needed(args[next], next++ < args.length);
    return formatted(value, (left && "<") + specification, ">");
  });
}

/** `"{} {0} {name!r:>8}".format(…)`. */
export function braceFormat(pattern: string, args: readonly unknown[], named: Named): string {
  let next = 0;
  return read(pattern).replace(
    /\{\{|\}\}|\{([^{}!:]*)(![rs])?(?::([^{}]*))?\}/g,
    (whole, field, how, specification) => {
      if (field === undefined) return whole.charAt(0);
      const at = field === "" ? next++ : Number(field);
      const value = Number.isNaN(at) ? needed(named.get(field), named.has(field)) : needed(args[at], at < args.length);
      return formatted(how === "!r" ? repr(value) : value, specification ?? "", "<");
    },
  );
}
