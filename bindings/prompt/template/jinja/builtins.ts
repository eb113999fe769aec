/**
 * The filters, methods and operators that chat templates use and the Jinja library lacks, or runs otherwise than
 * Python. Each gives a plain value, or `undefined` to leave the case to the library.
 */
import type { Value } from "./library.js";
import { itemsOf, repr, str, toPlain } from "./values.js";

type Builtin = (subject: Value, ...args: Value[]) => unknown;

const isMissing = ({ type }: Value) => type === "UndefinedValue" || type === "NullValue";
const isNumeric = ({ value }: Value) => typeof value === "number" || typeof value === "boolean";
const emptyIfMissing: Builtin = (subject) => (isMissing(subject) ? [] : undefined);
const numbersOf = (list: Value) => itemsOf(list).map(({ value }) => Number(value));
const parseJson: Builtin = (subject) =>
  typeof subject.value === "string" ? JSON.parse(subject.value) : toPlain(subject);

function fill(pattern: Value, holes: RegExp, args: Value[]): string {
  let next = 0;
  return str(pattern).replace(holes, () => str(args[next++] ?? pattern));
}

export const filters = new Map<string, Builtin>([
  ["string", str],
  ["trim", (subject) => str(subject).trim()],
  ["upper", (subject) => str(subject).toUpperCase()],
  ["lower", (subject) => str(subject).toLowerCase()],
  ["length", (subject) => (isMissing(subject) ? 0 : undefined)],
  ["list", (subject) => (Array.isArray(subject.value) ? undefined : itemsOf(subject).map(toPlain))],
  ["items", emptyIfMissing],
  ["dictsort", emptyIfMissing],
  ["selectattr", emptyIfMissing],
  ["rejectattr", emptyIfMissing],
  [
    "join",
    (list, joiner) =>
      itemsOf(list)
        .map(str)
        .join(joiner ? str(joiner) : ""),
  ],
  ["min", (list) => Math.min(...numbersOf(list))],
  ["max", (list) => Math.max(...numbersOf(list))],
  ["format", (pattern, ...args) => fill(pattern, /%[sd]/g, args)],
  ["from_json", parseJson],
  ["fromjson", parseJson],
]);

/** `"\n\n a".lstrip("\n")` keeps the space, where the library would strip all whitespace. */
const strip =
  (sides: { start?: true; end?: true }): Builtin =>
  ({ value: text }, characters) => {
    if (typeof text !== "string" || typeof characters?.value !== "string") return undefined;
    let [start, end] = [0, text.length];
    while (sides.start && start < end && characters.value.includes(text.charAt(start))) start++;
    while (sides.end && start < end && characters.value.includes(text.charAt(end - 1))) end--;
    return text.slice(start, end);
  };

export const methods = new Map<string, Builtin>([
  ["strip", strip({ start: true, end: true })],
  ["lstrip", strip({ start: true })],
  ["rstrip", strip({ end: true })],
  ["format", (pattern, ...args) => fill(pattern, /\{\}/g, args)],
  ["join", (joiner, list) => list && itemsOf(list).map(str).join(str(joiner))],
  [
    "append",
    ({ value }, item) => {
      if (!Array.isArray(value) || !item) return undefined;
      value.push(item);
      return null;
    },
  ],
  [
    "update",
    ({ value }, other) => {
      if (!(value instanceof Map && other?.value instanceof Map)) return undefined;
      for (const [key, item] of other.value) value.set(key, item);
      return null;
    },
  ],
  [
    "pop",
    ({ value }, at) => (Array.isArray(value) ? value.splice(at ? Number(at.value) : -1, 1).map(toPlain)[0] : undefined),
  ],
]);

/** The library compares loosely, so that `"" == 0` and `none == undefined`, and compares containers by identity. */
function equal(left: Value, right: Value): boolean {
  if (isNumeric(left) && isNumeric(right)) return Number(left.value) === Number(right.value);
  if (left.type !== right.type) return false;
  return left.value === right.value || (typeof left.value === "object" && repr(left) === repr(right));
}

function contains(item: Value, container: Value): boolean | undefined {
  if (Array.isArray(container.value)) return container.value.some((each) => equal(item, each));
  return container.value instanceof Map ? container.value.has(str(item)) : undefined;
}

export const operators = new Map<string, (left: Value, right: Value) => unknown>([
  ["==", equal],
  ["!=", (left, right) => !equal(left, right)],
  ["in", contains],
  ["not in", (item, container) => (contains(item, container) === undefined ? undefined : !contains(item, container))],
  // A mapping's keys are all strings here, so `budget <= key` may meet a number that has become one.
  ["<=", (left, right) => (typeof right.value === "string" ? Number(left.value) <= Number(right.value) : undefined)],
  ["~", (left, right) => str(left) + str(right)],
  [
    "+",
    (left, right) => {
      const [text, other] = typeof left.value === "string" ? [left, right] : [right, left];
      if (typeof text.value !== "string") return undefined;
      // The library would write a mapping as "[object Map]". A template that wants arguments as text must fail on one.
      if (typeof other.value === "object" || other.type === "NullValue")
        throw new Error(`Cannot add ${other.type} to a string`);
      // Templates add a tool's description without asking whether it has one.
      return str(left) + str(right);
    },
  ],
  ["*", (left, right) => (typeof left.value === "string" ? left.value.repeat(Number(right.value)) : undefined)],
]);
