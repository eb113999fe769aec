/** Jinja's filters, with transformers' `tojson` and the `from_json` that some servers add. */
import { itemAt } from "./members.js";
import { meter, read, spend } from "./meter.js";
import { add, testNamed } from "./operators.js";
import { joined, percentFormat, replaced, repr, str, toJson } from "./printing.js";
import { capitalize, lower, replace, reversed, splitLines, strip, upper } from "./strings.js";
import {
  type Builtin,
  charactersOf,
  compare,
  eachOf,
  float,
  isFloat,
  isMapping,
  isNumber,
  isTrue,
  itemsOf,
  pairsOf,
  taking,
  tuple,
  typeOf,
} from "./values.js";

/** Reads an attribute such as `"function.name"` or `0` from an item, or gives the item if there is none. */
function getter(attribute: unknown): (item: unknown) => unknown {
  if (attribute === undefined || attribute === null) return (item) => item;
  const path = str(attribute)
    .split(".")
    .map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  return (item) => path.reduce(itemAt, item);
}

/** What sorting compares. Jinja ignores case unless it is told otherwise. */
function sortKey(attribute: unknown, keepsCase: unknown): (item: unknown) => unknown {
  const get = getter(attribute);
  return (item) => {
    const key = get(item);
    return typeof key === "string" && !isTrue(keepsCase) ? read(key).toLowerCase() : key;
  };
}

function sorted(items: unknown, reverse: unknown, keepsCase: unknown, attribute: unknown): unknown[] {
  const keyOf = sortKey(attribute, keepsCase);
  const keyed = eachOf(items).map((item) => ({ item, key: keyOf(item) }));
  const sign = isTrue(reverse) ? -1 : 1;
  spend(Math.ceil(4 * keyed.length * Math.log2(keyed.length + 1)));
  return keyed.sort((a, b) => sign * compare(a.key, b.key)).map(({ item }) => item);
}

function pairsIn(value: unknown): unknown[] {
  if (value === undefined || value === null) return [];
  if (!isMapping(value)) throw new Error(`${typeOf(value)} has no items`);
  return pairsOf(value);
}

/** `select("odd")` tests each item, and `selectattr("role", "eq", "user")` an attribute of each. */
const selecting =
  (keeps: boolean, byAttribute: boolean): Builtin =>
  (items, args) => {
    const get = getter(byAttribute ? args[0] : undefined);
    const [name, other] = args.slice(Number(byAttribute));
    const test = name === undefined ? isTrue : testNamed(str(name));
    return eachOf(items).filter((item) => test(get(item), other) === keeps);
  };

const map: Builtin = (items, [name, ...args], named) => {
  if (name === undefined) {
    const get = getter(named.get("attribute"));
    return eachOf(items).map((item) => orElse(get(item), named.get("default")));
  }
  const filter = filterNamed(str(name));
  return eachOf(items).map((item) => filter(item, args, named));
};

const orElse = (value: unknown, other: unknown) => (value === undefined ? other : value);
const length: Builtin = (value) => (typeof value === "string" ? charactersOf(value) : itemsOf(value)).length;
const byDefault = /* @__PURE__ */ taking("default_value boolean", (value, other = "", ifFalse = false) =>
  isTrue(ifFalse) && !isTrue(value) ? other : orElse(value, other),
);

function numberIn(value: unknown): number | undefined {
  if (isNumber(value)) return Number(value);
  const isNumeral =
    typeof value === "string" && value.length < 400 && /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i.test(value);
  return isNumeral ? Number(value) : undefined;
}

function round(value: unknown, precision: unknown = 0, method: unknown = "common"): unknown {
  const scale = 10 ** Number(precision);
  const scaled = Number(value) * scale;
  if (method !== "common") return float(Math[method === "ceil" ? "ceil" : "floor"](scaled) / scale);
  // Python rounds a half to the even neighbour.
  const rounded = (Math.abs(scaled % 1) === 0.5 ? 2 * Math.round(scaled / 2) : Math.round(scaled)) / scale;
  return isFloat(value) ? float(rounded) : rounded;
}

function indent(value: unknown, width: unknown = 4, first?: unknown, blank?: unknown): string {
  const margin = typeof width === "string" ? width : " ".repeat(Math.min(Number(width), 1000));
  const lines = splitLines(`${str(value)}\n`).map((line, at) =>
    (at === 0 ? isTrue(first) : line !== "" || isTrue(blank)) ? margin + line : line,
  );
  return joined(lines, "\n");
}

function truncate(value: unknown, most: unknown = 255, cutsWords?: unknown, end: unknown = "...", leeway: unknown = 5) {
  const text = str(value);
  if (charactersOf(text).length <= Number(most) + Number(leeway)) return text;
  const kept = eachOf(text)
    .slice(0, Number(most) - str(end).length)
    .join("");
  const lastSpace = isTrue(cutsWords) ? -1 : kept.lastIndexOf(" ");
  return (lastSpace < 0 ? kept : kept.slice(0, lastSpace)) + str(end);
}

const ENTITIES: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  "'": "&#39;",
  '"': "&#34;",
};
const escapeHtml: Builtin = (value) => replaced(read(str(value)), /[&<>'"]/g, (sign) => ENTITIES[sign] ?? sign);

const fromJson: Builtin = (value) => {
  if (typeof value !== "string") return value;
  spend(value.length >>> 1);
  // JSON can spell any character of a control token as `\u003c`.
  meter.edited ||= /\\[u/]/.test(value);
  return JSON.parse(value);
};

const filters: Readonly<Record<string, Builtin>> = {
  string: str,
  safe: (value) => value,
  trim: taking("chars", (value, characters) => strip(str(value), characters)),
  upper: (value) => upper(str(value)),
  lower: (value) => lower(str(value)),
  capitalize: (value) => capitalize(str(value)),
  title: (value) => replaced(lower(str(value)), /(?<![^-\s({[<])[^-\s({[<]/gu, upper),
  replace: taking("old new count", (value, old, next, most) => replace(str(value), str(old), str(next), most)),
  format: (pattern, args, named) => percentFormat(str(pattern), named.size > 0 ? named : tuple(args)),
  indent: taking("width first blank", indent),
  truncate: taking("length killwords end leeway", truncate),
  escape: escapeHtml,
  e: escapeHtml,
  tojson: taking("ensure_ascii indent separators sort_keys", toJson),
  from_json: fromJson,
  fromjson: fromJson,
  default: byDefault,
  d: byDefault,

  int: taking("default", (value, other = 0) => (numberIn(value) === undefined ? other : Math.trunc(Number(value)) + 0)),
  float: taking("default", (value, other = float(0)) => (numberIn(value) === undefined ? other : float(Number(value)))),
  abs: (value) => (isFloat(value) ? float(Math.abs(Number(value))) : Math.abs(Number(value))),
  round: taking("precision method", round),

  length,
  count: length,
  list: (items) => [...eachOf(items)],
  first: (items) => itemsOf(items)[0],
  last: (items) => itemsOf(items).at(-1),
  reverse: (items) => (typeof items === "string" ? reversed(items) : [...eachOf(items)].reverse()),
  join: taking("d attribute", (items, joiner, attribute) =>
    joined(eachOf(items).map(getter(attribute)).map(str), str(joiner)),
  ),
  sum: taking("attribute start", (items, attribute, start = 0) =>
    eachOf(items)
      .map(getter(attribute))
      .reduce((total, item) => add(total, item), start),
  ),
  sort: taking("reverse case_sensitive attribute", sorted),
  min: taking(
    "case_sensitive attribute",
    (items, keepsCase, attribute) => sorted(items, false, keepsCase, attribute)[0],
  ),
  max: taking(
    "case_sensitive attribute",
    (items, keepsCase, attribute) => sorted(items, true, keepsCase, attribute)[0],
  ),
  unique: taking("case_sensitive attribute", (items, keepsCase, attribute) => {
    const [keyOf, seen] = [sortKey(attribute, keepsCase), new Set<string>()];
    return eachOf(items).filter((item) => seen.size < seen.add(repr(keyOf(item))).size);
  }),
  items: pairsIn,
  dictsort: taking("case_sensitive by reverse", (mapping, keepsCase, by, reverse) =>
    sorted(pairsIn(mapping), reverse, keepsCase, by === "value" ? 1 : 0),
  ),
  attr: (value, [name]) => (isMapping(value) ? undefined : itemAt(value, name)),
  map,
  select: selecting(true, false),
  reject: selecting(false, false),
  selectattr: selecting(true, true),
  rejectattr: selecting(false, true),
};

/** As in Jinja, a name that is unknown fails only where it is used. */
export function filterNamed(name: string): Builtin {
  const [, negation, testName] = /^is (not )?(.*)/.exec(name) ?? [];
  if (testName) {
    const test = testNamed(testName);
    return (value, [other]) => test(value, other) === !negation;
  }
  if (Object.hasOwn(filters, name)) return filters[name] as Builtin;
  return () => {
    throw new Error(`there is no filter named ${name}`);
  };
}
