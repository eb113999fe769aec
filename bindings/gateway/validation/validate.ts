/**
 * Says whether a JSON value fits a JSON Schema, in bounded time and memory. The libraries for this either compile code,
 * which edge runtimes forbid, or take exponential time on nested `anyOf` and on a `pattern`.
 */
import { isInRange, statedLengths, statedRange } from "../../prompt/grammar/schema/bounds.js";
import { jsonTypeOf } from "../../prompt/write/literals.js";
import { isObject, type JsonObject, listOr } from "../../shared/json.js";
import { itemsOf, keysOf } from "../../tools/reader.js";
import { References } from "../../tools/references.js";
import { compilePattern } from "./pattern.js";
import { CannotTell, Steps } from "./steps.js";

/** 1 is yes, 0 is no, and a half is "cannot tell". So the least of several is their "and", and `1 - fit` is "not". */
type Fit = number;
const UNKNOWN = 0.5;

const STEPS = 200_000;
const STEPS_FOR_A_CHARACTER = 4;
const STEPS_FOR_A_PATTERN = 200;
const MOST_STEPS = 1_000_000;
const MOST_DEPTH = 256;

const TYPES = ["string", "number", "integer", "boolean", "null", "array", "object"];
const UNREAD = ["$dynamicRef", "$recursiveRef", "unevaluatedItems", "unevaluatedProperties"];

const DATE = "\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])";
const TIME = "([01]\\d|2[0-3]):[0-5]\\d(:([0-5]\\d|60)(\\.\\d+)?)?([Zz]|[+-]\\d\\d:?\\d\\d)?";
/** Only what is plainly not of its format is refused. Any other format is a hint, as JSON Schema has it. */
const FORMATS = new Map<unknown, RegExp>([
  ["date", new RegExp(`^${DATE}$`)],
  ["time", new RegExp(`^${TIME}$`)],
  ["date-time", new RegExp(`^${DATE}[Tt ]${TIME}$`)],
  ["email", /^[^@]+@[^@\s]+$/],
  ["ipv4", /^\d{1,3}(\.\d{1,3}){3}$/],
  ["uuid", /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i],
]);

const isWithin = (count: number, least: unknown, most: unknown): boolean =>
  !(typeof least === "number" && count < least) && !(typeof most === "number" && count > most);

function hasType(value: unknown, type: unknown): boolean {
  const name = typeof type === "string" && type.length < 8 ? type.toLowerCase() : "";
  return name === "integer" ? Number.isInteger(value) : name === jsonTypeOf(value) || !TYPES.includes(name);
}

class Validation {
  readonly #references: References;
  readonly #steps: Steps;
  /** What each target of a `$ref` made of each value. Only a `$ref` can lead to one schema by several ways. */
  readonly #known = new Map<unknown, Map<unknown, Fit>>();
  readonly #patterns = new Map<string, ((text: string) => boolean) | undefined>();
  /** Patterns have steps of their own, so that a long text under one does not leave the other keywords unchecked. */
  readonly #patternSteps = new Steps(STEPS * 2);
  #depth = 0;

  constructor(root: JsonObject, steps: Steps) {
    this.#references = new References(root);
    this.#steps = steps;
  }

  fit(schema: unknown, value: unknown): Fit {
    this.#steps.spend(2);
    if (!isObject(schema)) return Number(schema !== false);
    if (value === null && schema.nullable === true) return 1;
    if (this.#depth >= MOST_DEPTH) return UNKNOWN;
    this.#depth++;
    const own = this.#isListed(schema, value) ? this.#byType(schema, value) : 0;
    const fit = own && Math.min(own, this.#combined(schema, value));
    this.#depth--;
    return fit;
  }

  #all<T>(items: readonly T[], test: (item: T, at: number) => Fit): Fit {
    let fit = 1;
    for (let at = 0; at < items.length && fit > 0; at++) {
      this.#steps.spend(1);
      fit = Math.min(fit, test(items[at] as T, at));
    }
    return fit;
  }

  #any<T>(items: readonly T[], test: (item: T) => Fit): Fit {
    return 1 - this.#all(items, (item) => 1 - test(item));
  }

  /** Whether the number of `fits` that are a yes is within these bounds. */
  #counts(fits: readonly Fit[], least: unknown, most: unknown): Fit {
    const [sure, possible] = [fits.filter((fit) => fit === 1).length, fits.filter(Boolean).length];
    if (!isWithin(possible, least, undefined) || !isWithin(sure, undefined, most)) return 0;
    return isWithin(sure, least, most) && isWithin(possible, least, most) ? 1 : UNKNOWN;
  }

  #keys(object: unknown): string[] {
    const keys = keysOf(object);
    this.#steps.spend(keys.length);
    return keys;
  }

  /** A text that is the same for equal values. */
  #spelling(value: unknown): string {
    return JSON.stringify(value, (_, part) => {
      this.#steps.spend(typeof part === "string" ? 1 + (part.length >> 4) : 1);
      if (!isObject(part)) return part;
      return Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)));
    });
  }

  #isListed({ type, const: constant, enum: constants }: JsonObject, value: unknown): boolean {
    const equals = (other: unknown) =>
      Number(typeof value === "object" ? this.#spelling(other) === this.#spelling(value) : other === value);
    return (
      (type === undefined ||
        this.#any(Array.isArray(type) ? type : [type], (each) => Number(hasType(value, each))) > 0) &&
      (constant === undefined || equals(constant) > 0) &&
      (!Array.isArray(constants) || this.#any(constants, equals) > 0)
    );
  }

  #byType(schema: JsonObject, value: unknown): Fit {
    if (typeof value === "string") return this.#string(schema, value);
    if (Array.isArray(value)) return this.#array(schema, value);
    if (isObject(value)) return this.#object(schema, value);
    if (typeof value !== "number") return 1;
    // 0.3 / 0.1 is not quite 3.
    const times = typeof schema.multipleOf === "number" && schema.multipleOf > 0 ? value / schema.multipleOf : 0;
    const isMultiple = !(Math.abs(times - Math.round(times)) > Math.abs(times) * 1e-14);
    return Number(isMultiple && isInRange(value, statedRange([schema], false)));
  }

  #matches(source: string, text: string): Fit {
    this.#steps.spend(this.#patterns.has(source) ? 1 : STEPS_FOR_A_PATTERN);
    try {
      if (!this.#patterns.has(source)) this.#patterns.set(source, compilePattern(source, this.#patternSteps));
      const test = this.#patterns.get(source);
      return test ? Number(test(text)) : UNKNOWN;
    } catch {
      this.#patterns.set(source, undefined);
      return UNKNOWN;
    }
  }

  #string(schema: JsonObject, text: string): Fit {
    const { least, most } = statedLengths([schema], "Length");
    const format = FORMATS.get(schema.format);
    // A character is one or two units, so they seldom need counting.
    const mayMissLength = text.length < 2 * least || text.length > most;
    if (format || mayMissLength) this.#steps.spend(text.length >> 2);
    if (format?.test(text) === false || (mayMissLength && !isWithin([...text].length, least, most))) return 0;
    return typeof schema.pattern === "string" ? this.#matches(schema.pattern, text) : 1;
  }

  #array(schema: JsonObject, array: readonly unknown[]): Fit {
    const { contains, minContains = 1, maxContains } = schema;
    if (!isWithin(array.length, schema.minItems, schema.maxItems)) return 0;
    if (schema.uniqueItems === true && new Set(array.map((item) => this.#spelling(item))).size < array.length) return 0;
    const { leading, rest } = itemsOf(schema);
    const fit = this.#all(array, (item, at) => this.fit(leading[at] ?? rest, item));
    if (!fit || contains === undefined) return fit;
    const contained = array.map((item) => this.fit(contains, item));
    return Math.min(fit, this.#counts(contained, minContains, maxContains));
  }

  #object(schema: JsonObject, object: JsonObject): Fit {
    const keys = this.#keys(object);
    if (!isWithin(keys.length, schema.minProperties, schema.maxProperties)) return 0;
    const hasAll = (names: unknown) =>
      this.#all(listOr(names), (name) => Number(typeof name !== "string" || Object.hasOwn(object, name)));
    const dependents = [schema.dependentRequired, schema.dependentSchemas, schema.dependencies].filter(isObject);
    const meetsDependents = (key: string) =>
      this.#all(dependents, (all) => {
        const needed = Object.hasOwn(all, key) ? all[key] : true;
        return Array.isArray(needed) ? hasAll(needed) : this.fit(needed, object);
      });
    return (
      hasAll(schema.required) &&
      this.#all(keys, (key) =>
        Math.min(this.fit(schema.propertyNames, key), this.#member(schema, key, object[key]), meetsDependents(key)),
      )
    );
  }

  #member({ properties, patternProperties, additionalProperties }: JsonObject, key: string, value: unknown): Fit {
    const isDeclared = isObject(properties) && Object.hasOwn(properties, key);
    let [fit, isCovered] = isDeclared ? [this.fit(properties[key], value), 1] : [1, 0];
    for (const source of this.#keys(patternProperties)) {
      const matches = this.#matches(source, key);
      isCovered = Math.max(isCovered, matches);
      if (matches)
        fit = Math.min(fit, Math.max(1 - matches, this.fit((patternProperties as JsonObject)[source], value)));
    }
    return isCovered === 1 ? fit : Math.min(fit, Math.max(isCovered, this.fit(additionalProperties, value)));
  }

  /** The keywords that put further schemas on the same value. */
  #combined(schema: JsonObject, value: unknown): Fit {
    const { $ref, allOf, anyOf, oneOf, not } = schema;
    const fitOf = (part: unknown) => this.fit(part, value);
    const fits = [UNREAD.some((keyword) => (schema[keyword] ?? true) !== true) ? UNKNOWN : 1];
    if (typeof $ref === "string") fits.push(this.#referred($ref, value));
    if (Array.isArray(allOf)) fits.push(this.#all(allOf, fitOf));
    if (Array.isArray(anyOf)) fits.push(this.#any(anyOf, fitOf));
    if (Array.isArray(oneOf)) fits.push(this.#counts(oneOf.map(fitOf), 1, 1));
    if (not !== undefined) fits.push(1 - fitOf(not));
    if (schema.if !== undefined) {
      const condition = fitOf(schema.if);
      fits.push(Math.max(1 - condition, fitOf(schema.then)), Math.max(condition, fitOf(schema.else)));
    }
    return Math.min(...fits);
  }

  #referred(ref: string, value: unknown): Fit {
    const target = this.#references.target(ref);
    if (target === undefined) return UNKNOWN;
    const known = this.#known.get(target) ?? new Map<unknown, Fit>();
    this.#known.set(target, known);
    // The first entry is the answer for a `$ref` that leads back to itself.
    if (!known.has(value)) known.set(value, UNKNOWN).set(value, this.fit(target, value));
    return known.get(value) ?? UNKNOWN;
  }
}

/** Whether a text is JSON that fits `schema`, or `undefined` if nothing is wrong in as much as could be checked. */
export function fitsSchema(json: string, schema: JsonObject): boolean | undefined {
  const steps = new Steps(Math.min(STEPS + json.length * STEPS_FOR_A_CHARACTER, MOST_STEPS));
  try {
    const fit = new Validation(schema, steps).fit(schema, JSON.parse(json));
    return fit === UNKNOWN ? undefined : fit === 1;
  } catch (error) {
    if (error instanceof SyntaxError) return false;
    // A range error is a value that is nested too deeply to compare.
    if (error instanceof CannotTell || error instanceof RangeError) return undefined;
    throw error;
  }
}
