/** Reads what a value holds: `value.name`, `value[key]`, `value[1:]`, and the methods of mappings and lists. */
import type { JsonObject } from "../../../shared/json.js";
import { noteEdit, spend } from "./meter.js";
import { stringMethods } from "./strings.js";
import {
  type Builtin,
  type Callable,
  charactersOf,
  eachOf,
  equal,
  hasKey,
  isMapping,
  keysOf,
  type Mapping,
  type Named,
  Namespace,
  pairsOf,
  Tuple,
  tuple,
  typeOf,
  valueAt,
} from "./values.js";

/** What `dict(…)` and `namespace(…)` are made from. */
export function mappingOf([given]: readonly unknown[], named: Named): Map<unknown, unknown> {
  const pairs = (isMapping(given) ? pairsOf(given) : eachOf(given)) as [unknown, unknown][];
  return new Map([...pairs, ...named]);
}

/** The lists that templates made. They may change these, but not the caller's, which are never copied. */
export const ownLists = /* @__PURE__ */ new WeakSet<unknown[]>();

function own<T extends Map<unknown, unknown> | unknown[]>(value: T | JsonObject): T {
  if (value instanceof Map || (Array.isArray(value) && ownLists.has(value))) return value as T;
  throw new Error(`cannot change ${typeOf(value)} that the template did not write`);
}

const mappingMethods: Readonly<Record<string, Builtin<Mapping>>> = {
  items: pairsOf,
  keys: keysOf,
  values: (mapping) => keysOf(mapping).map((key) => valueAt(mapping, key)),
  get: (mapping, args) => (hasKey(mapping, args[0]) ? valueAt(mapping, args[0]) : args.length > 1 ? args[1] : null),
  copy: (mapping, _, named) => mappingOf([mapping], named),
  update(mapping, args, named) {
    for (const [key, value] of mappingOf(args, named)) own(mapping).set(key, value);
    return null;
  },
};

const listMethods: Readonly<Record<string, Builtin<unknown[]>>> = {
  count: (list, [item]) => eachOf(list).filter((each) => equal(each, item)).length,
  index(list, [item]) {
    const at = eachOf(list).findIndex((each) => equal(each, item));
    if (at < 0) throw new Error("the item is not in the list");
    return at;
  },
  append(list, [item]) {
    own(list).push(item);
    return null;
  },
  extend(list, [items]) {
    for (const item of [...eachOf(items)]) own(list).push(item);
    return null;
  },
  pop(list, [at]) {
    spend(list.length >>> 3);
    return own(list).splice(Number(at ?? -1), 1)[0];
  },
};

const entryOf = <T>(table: Readonly<Record<string, T>>, name: string) =>
  Object.hasOwn(table, name) ? table[name] : undefined;

/** Finds the method of this name for any value. */
export function methodFinder(name: string): (subject: unknown) => Builtin | undefined {
  const [ofString, ofList, ofMapping] = [stringMethods, listMethods, mappingMethods].map(
    (table) => entryOf<unknown>(table, name) as Builtin | undefined,
  );
  return (subject) =>
    typeof subject === "string"
      ? ofString
      : Array.isArray(subject)
        ? ofList
        : ofMapping && isMapping(subject)
          ? ofMapping
          : undefined;
}

/**
 * Reads one name from any value. Python fails on a member of what is undefined; here that is undefined too. A key wins
 * over a method, so that `schema.items` is the schema of an array's items.
 */
export function memberReader(name: string): (subject: unknown) => unknown {
  // This is the fast path: an object has no such name unless it is a key, or an attribute of `loop` or a namespace.
  if (![Map, Array, Number].some(({ prototype }) => name in prototype) && !/^\d/.test(name) && name !== "get")
    return (subject) => {
      if (typeof subject !== "object" || subject === null) return undefined;
      const value = (subject as JsonObject)[name];
      return value === undefined && subject instanceof Map ? subject.get(name) : value;
    };
  return (subject) => {
    if (isMapping(subject)) return valueAt(subject, name);
    const isObject = subject instanceof Namespace || subject instanceof Loop;
    return isObject && !(name in Object.prototype) ? (subject as JsonObject)[name] : undefined;
  };
}

export function itemAt(subject: unknown, key: unknown): unknown {
  if (typeof key === "number" && Array.isArray(subject)) return subject[key < 0 ? key + subject.length : key];
  if (isMapping(subject)) return valueAt(subject, key);
  if (typeof key === "string") return memberReader(key)(subject);
  if (typeof key !== "number" || typeof subject !== "string") return undefined;
  noteEdit(subject);
  return charactersOf(subject).at(key);
}

export function slice(subject: unknown, start: unknown, stop: unknown, given: unknown): unknown {
  if (typeof subject !== "string" && !Array.isArray(subject)) throw new Error(`cannot slice ${typeOf(subject)}`);
  const items: string | unknown[] = typeof subject === "string" ? charactersOf(subject) : subject;
  const step = Number(given ?? 1);
  if (!Number.isInteger(step) || step === 0) throw new Error("a slice's step must be a whole number other than 0");
  const [least, most] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const place = (bound: unknown, absent: number) => {
    if (bound === undefined || bound === null) return absent;
    return Math.min(Math.max(Number(bound) + (Number(bound) < 0 ? items.length : 0), least), most);
  };
  const [from, to] = step > 0 ? [place(start, least), place(stop, most)] : [place(start, most), place(stop, least)];
  const length = Math.max(0, Math.ceil((to - from) / step));
  spend(step === 1 ? length >>> 3 : 4 * length);
  const part = step === 1 ? items.slice(from, to) : Array.from({ length }, (_, at) => items[from + at * step]);
  if (typeof subject !== "string") return subject instanceof Tuple ? tuple(part as unknown[]) : part;
  noteEdit(subject);
  return typeof part === "string" ? part : part.join("");
}

/** The variable `loop`. */
export class Loop {
  index0 = -1;
  readonly #items: readonly unknown[];

  constructor(items: readonly unknown[]) {
    this.#items = items;
  }

  get length(): number {
    return this.#items.length;
  }
  get index(): number {
    return this.index0 + 1;
  }
  get revindex(): number {
    return this.length - this.index0;
  }
  get revindex0(): number {
    return this.revindex - 1;
  }
  get first(): boolean {
    return this.index0 === 0;
  }
  get last(): boolean {
    return this.revindex === 1;
  }
  get previtem(): unknown {
    return this.#items[this.index0 - 1];
  }
  get nextitem(): unknown {
    return this.#items[this.index0 + 1];
  }
  get cycle(): Callable {
    return (args) => args[this.index0 % args.length];
  }
}
