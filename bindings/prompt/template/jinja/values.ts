/**
 * Python's values as plain JavaScript ones, so that a conversation needs no converting. `null` is None, and `undefined`
 * is Jinja's undefined. A mapping is an object if it came from outside, and a `Map` if the template made it.
 */
import type { JsonObject } from "../../../shared/json.js";
import { noteEdit, read, spend } from "./meter.js";

/** A float with no fraction, such as `1.0`. Any other number is a plain one. */
class WholeFloat extends Number {}
export class Tuple extends Array<unknown> {
  static override get [Symbol.species]() {
    return Array;
  }
}
/** What `namespace()` makes. Its attributes are its own properties. */
export class Namespace {
  [name: string]: unknown;
}

export type Named = ReadonlyMap<string, unknown>;
export type Callable = (args: readonly unknown[], named: Named) => unknown;
export type Mapping = Map<unknown, unknown> | JsonObject;

export const NO_NAMES: Named = /* @__PURE__ */ new Map();

export function tuple(items: readonly unknown[]): Tuple {
  const result = new Tuple();
  for (const item of items) result.push(item);
  return result;
}

export const float = (value: number): number | WholeFloat => (Number.isInteger(value) ? new WholeFloat(value) : value);

export const isFloat = (value: unknown): boolean =>
  typeof value === "number" ? !Number.isInteger(value) : value instanceof WholeFloat;

/** In Python, `True` is the number 1. */
export const isNumber = (value: unknown): value is number =>
  typeof value === "number" || typeof value === "boolean" || value instanceof WholeFloat;

export const isMapping = (value: unknown): value is Mapping =>
  typeof value === "object" &&
  value !== null &&
  (Object.getPrototypeOf(value) === Object.prototype || value instanceof Map);

export function keysOf(mapping: Mapping): unknown[] {
  const keys = mapping instanceof Map ? [...mapping.keys()] : Object.keys(mapping);
  spend(4 * keys.length);
  return keys;
}

export const hasKey = (mapping: Mapping, key: unknown): boolean =>
  mapping instanceof Map ? mapping.has(key) : typeof key === "string" && Object.hasOwn(mapping, key);

export const valueAt = (mapping: Mapping, key: unknown): unknown =>
  mapping instanceof Map ? mapping.get(key) : hasKey(mapping, key) ? mapping[key as string] : undefined;

export function pairsOf(mapping: Mapping): Tuple[] {
  const keys = keysOf(mapping);
  spend(24 * keys.length);
  return keys.map((key) => tuple([key, valueAt(mapping, key)]));
}

export function isTrue(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return Boolean(value);
  if (Array.isArray(value)) return value.length > 0;
  if (isMapping(value)) return keysOf(value).length > 0;
  return !(value instanceof WholeFloat) || value.valueOf() !== 0;
}

/** A text as something to count and index. Python counts a character where JavaScript may count two. */
export function charactersOf(text: string): string | string[] {
  if (!/[\ud800-\udfff]/.test(read(text))) return text;
  spend(text.length);
  return [...text];
}

/** What a loop runs over. Python fails on None, but templates loop over `tools` and `tool_calls` without asking. */
export function itemsOf(value: unknown): readonly unknown[] {
  if (Array.isArray(value)) return value;
  if (value === undefined || value === null) return [];
  if (isMapping(value)) return keysOf(value);
  if (typeof value !== "string") throw new Error(`${typeOf(value)} is not iterable`);
  spend(4 * value.length);
  noteEdit(value);
  return [...value];
}

/** The items, for an operation that visits each. */
export function eachOf(value: unknown): readonly unknown[] {
  const items = itemsOf(value);
  spend(2 * items.length);
  return items;
}

export function typeOf(value: unknown): string {
  if (value === undefined || value === null) return value === null ? "None" : "an undefined value";
  if (isNumber(value)) return "a number";
  if (Array.isArray(value)) return "a list";
  return isMapping(value) ? "a mapping" : typeof value === "object" ? "an object" : `a ${typeof value}`;
}

export function equal(left: unknown, right: unknown): boolean {
  if (left === right) return true;
  if (typeof left === "string" || typeof right === "string") return false;
  if (isNumber(left) && isNumber(right)) return Number(left) === Number(right);
  spend(4);
  if (Array.isArray(left) && Array.isArray(right)) {
    if (left.length !== right.length || left instanceof Tuple !== right instanceof Tuple) return false;
    return eachOf(left).every((item, at) => equal(item, right[at]));
  }
  if (!isMapping(left) || !isMapping(right)) return false;
  const keys = keysOf(left);
  return keys.length === keysOf(right).length && keys.every((key) => equal(valueAt(left, key), valueAt(right, key)));
}

/** Negative if `left` comes first. */
export function compare(left: unknown, right: unknown): number {
  if (isNumber(left) && isNumber(right)) return Number(left) - Number(right);
  if (typeof left === "string" && typeof right === "string") return read(left) < right ? -1 : left > right ? 1 : 0;
  if (!Array.isArray(left) || !Array.isArray(right))
    throw new Error(`cannot compare ${typeOf(left)} with ${typeOf(right)}`);
  const at = eachOf(left).findIndex((item, index) => index >= right.length || !equal(item, right[index]));
  return at < 0 || at >= right.length ? left.length - right.length : compare(left[at], right[at]);
}

export function contains(container: unknown, item: unknown): boolean {
  if (isMapping(container)) return hasKey(container, item);
  if (typeof container !== "string") return eachOf(container).some((each) => equal(each, item));
  if (typeof item !== "string") throw new Error(`cannot look for ${typeOf(item)} in a string`);
  return read(container).includes(item);
}

/** Gives a function's keyword arguments their places. `names` lists its parameters. */
export function placed(names: readonly string[], args: readonly unknown[], named: Named): readonly unknown[] {
  if (named.size === 0) return args;
  const unknown = [...named.keys()].find((name) => !names.includes(name));
  if (unknown !== undefined) throw new Error(`there is no parameter named ${unknown}`);
  return names.map((name, at) => (at < args.length ? args[at] : named.get(name)));
}

/** A filter or a method. */
export type Builtin<T = unknown> = (subject: T, args: readonly unknown[], named: Named) => unknown;

/** A builtin with plain parameters, which a template may give by place or by these names. */
export function taking<T>(parameters: string, run: (subject: T, ...args: unknown[]) => unknown): Builtin<T> {
  const names = parameters.split(" ");
  return (subject, args, named) => run(subject, ...placed(names, args, named));
}
