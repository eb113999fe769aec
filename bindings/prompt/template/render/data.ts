/** Walks the JSON data of a request: its tools, variables and arguments. */
import { invalidMessages } from "./request.js";

/** Rendering is recursive, so a value nested deeper than this could overflow the stack. */
export const DEEPEST = 100;

export type TextChange = (text: string) => string;

/**
 * The value as it would cross the wire, without `undefined`, functions or class instances, and with its texts changed.
 * Only what differs is copied. `field` names the value in an error.
 */
export function mapTexts<T>(whole: T, field: string, change: TextChange, changeKey = change): T {
  const walk = (given: unknown, depth: number): unknown => {
    if (typeof given === "string") return change(given);
    if (typeof given === "bigint") throw invalidMessages(field, "is not JSON data: it has a BigInt");
    if (typeof given === "number") return Number.isFinite(given) ? given : null;
    if (typeof given !== "object" || given === null)
      return typeof given === "boolean" || given === null ? given : undefined;
    if (depth === DEEPEST) throw invalidMessages(field, `nested more than ${DEEPEST} deep, or not JSON data`);
    if (Array.isArray(given)) {
      const items = given.map((item) => walk(item, depth + 1) ?? null);
      return items.every((item, at) => item === given[at]) ? given : items;
    }
    const object = given as Record<string, unknown>;
    if (typeof object.toJSON === "function") return walk(object.toJSON(), depth + 1);

    const keys = Object.keys(object);
    let members: [string, unknown][] | undefined = Object.getPrototypeOf(object) === Object.prototype ? undefined : [];
    for (let at = 0; at < keys.length; at++) {
      const key = keys[at] as string;
      const [name, old] = [changeKey(key), object[key]];
      const value = walk(old, depth + 1);
      if (name !== key || value !== old || value === undefined)
        members ??= keys.slice(0, at).map((each) => [each, object[each]]);
      if (value !== undefined) members?.push([name, value]);
    }
    return members ? Object.fromEntries(members) : object;
  };
  return walk(whole, 0) as T;
}
