/** The Jinja library's values, and how Python prints them. */
import { Environment, type Value } from "./library.js";

/** The library exports no classes of values, but an environment converts what is put into it. */
const converter = /* @__PURE__ */ new Environment();

export function toValue(plain: unknown): Value {
  const value = converter.set("value", plain);
  converter.variables.delete("value");
  return value;
}

export function toPlain({ type, value }: Value): unknown {
  if (type === "NullValue") return null;
  if (Array.isArray(value)) return value.map(toPlain);
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, each]) => [key, toPlain(each)]));
  return value;
}

/** What a `for` loop runs over: a list's items, a mapping's keys, or a string's characters. */
export function itemsOf({ value }: Value): Value[] {
  if (Array.isArray(value)) return value;
  if (value instanceof Map) return [...value.keys()].map(toValue);
  if (typeof value === "string") return Array.from(value, toValue);
  if (value === undefined) return [];
  throw new Error(`${value} is not iterable`);
}

/** Python's `str`, with Jinja's empty string for what is undefined. */
export function str(value: Value): string {
  if (value.type === "UndefinedValue") return "";
  return typeof value.value === "string" ? value.value : repr(value);
}

const ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Python's `repr`: `{'a': [True, None]}`. */
export function repr(each: Value): string {
  const { value } = each;
  if (each.type === "NullValue") return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(repr).join(", ")}]`;
  if (value instanceof Map) return `{${[...value].map(([key, item]) => `${quote(key)}: ${repr(item)}`).join(", ")}}`;
  return typeof value === "string" ? quote(value) : each.toString();
}

function quote(text: string): string {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const special = mark === '"' ? /[\\\n\r\t]/g : /['\\\n\r\t]/g;
  return mark + text.replace(special, (character) => ESCAPES[character] ?? `\\${character}`) + mark;
}
