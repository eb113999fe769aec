/** Reads a JSON Schema as shapes. It never fails: what it cannot express it loosens, and reports. */
import { describe } from "../../../shared/errors.js";
import { isObject, type JsonObject, listOr } from "../../../shared/json.js";
import { itemsOf, keysOf } from "../../../tools/reader.js";
import { References } from "../../../tools/references.js";
import { jsonTypeOf } from "../../write/literals.js";
import { countedLengths, countedRange, isInRange, statedLengths, statedRange } from "./bounds.js";
import { type Branch, branchesOf, type Place } from "./branches.js";
import { type Budget, OverBudget } from "./budget.js";
import { ANY, type Shape, type Value } from "./shapes.js";

const TYPES = ["string", "number", "integer", "boolean", "null", "array", "object"];

const NOT_EXPRESSED = [
  ...["pattern", "format", "multipleOf", "uniqueItems", "contains", "not", "if", "$dynamicRef", "$recursiveRef"],
  ...["patternProperties", "propertyNames", "minProperties", "maxProperties", "unevaluatedItems"],
  ...["dependencies", "dependentRequired", "dependentSchemas"],
];

/** Most of a grammar's size comes from its keys, and longer chains of rules overflow a server's stack. */
const MOST_KEYS = 512;
const WORK_FOR_A_KEY = 10;
const LONGEST_PATH = 200;

const own = (object: unknown, key: string): unknown =>
  isObject(object) && Object.hasOwn(object, key) ? object[key] : undefined;

/** Whether the keyword restricts anything. Zod gives each record `propertyNames: { type: "string" }`. */
const restricts = (keyword: string, value: unknown): boolean =>
  keyword === "propertyNames" ? keysOf(value).some((key) => key !== "type") : Boolean(value);

/** The schema that only this array or object fits. */
function schemaOfConstant(value: object): JsonObject {
  if (Array.isArray(value))
    return { prefixItems: value.map((item) => ({ const: item })), items: false, minItems: value.length };
  const properties = Object.fromEntries(Object.entries(value).map(([key, member]) => [key, { const: member }]));
  return { properties, required: Object.keys(value), additionalProperties: false };
}

export class Schema {
  readonly root: Value;
  private readonly references: References;
  private readonly ids = new Map<unknown, number>();
  private readonly targets = new Map<unknown, unknown>();
  private readonly values = new Map<string, Value>();

  /** `name` starts the path in each message, and `id` tells this schema's values from those of another. */
  constructor(
    root: JsonObject,
    name: string,
    private readonly id: number,
    private readonly budget: Budget,
  ) {
    this.references = new References(root);
    this.root = this.value([root], describe(name));
  }

  /** The value that fits all of `schemas`. */
  private value(schemas: readonly unknown[], path: string): Value {
    const parts = [
      ...new Set(schemas.filter((part) => part === false || isObject(part)).map((part) => this.target(part))),
    ];
    if (parts.length === 0) return ANY;
    for (const part of parts) if (!this.ids.has(part)) this.ids.set(part, this.ids.size);
    const id = `${this.id}:${parts.map((part) => this.ids.get(part))}`;
    const known = this.values.get(id);
    if (known) return known;

    let shapes: readonly Shape[] | undefined;
    const place = { path: path.slice(0, LONGEST_PATH), references: this.references, budget: this.budget };
    const read = () => this.shapes(parts, place);
    const value = {
      id,
      path: place.path,
      get shapes() {
        shapes ??= read();
        return shapes;
      },
    };
    this.values.set(id, value);
    return value;
  }

  /** What a schema that is nothing but a `$ref` points to, so that each use of a definition shares its rules. */
  private target(schema: unknown): unknown {
    const ref = own(schema, "$ref");
    if (typeof ref !== "string") return schema;
    if (!this.targets.has(schema)) {
      const isAlone = keysOf(schema).every((key) => ["$ref", "description", "title", "default"].includes(key));
      this.targets.set(schema, (isAlone ? this.references.target(ref) : undefined) ?? schema);
    }
    return this.targets.get(schema);
  }

  private shapes(parts: readonly unknown[], place: Place): readonly Shape[] {
    this.budget.startValue();
    try {
      return branchesOf(parts, place).flatMap((branch) => this.shapesOfBranch(branch, place));
    } catch (error) {
      if (!(error instanceof OverBudget)) throw error;
      this.budget.loosened(place.path, "a schema this large");
      // Its type still holds, and costs nothing.
      const type = own(parts[0], "type");
      const ofType = ANY.shapes.filter(({ kind }) => kind === type);
      return ofType.length > 0 ? ofType : ANY.shapes;
    }
  }

  private shapesOfBranch(branch: Branch, place: Place): Shape[] {
    for (const { patternProperties, propertyNames } of branch)
      this.budget.spend(1 + keysOf(patternProperties).length + keysOf(propertyNames).length);
    for (const keyword of NOT_EXPRESSED)
      if (branch.some((schema) => restricts(keyword, schema[keyword]))) this.budget.loosened(place.path, keyword);
    const types = this.types(branch, place);
    const constants = this.constants(branch);
    if (constants) return constants.flatMap((value) => this.constant(value, types, branch, place));

    return types.flatMap((type): Shape[] => {
      if (type === "null") return [{ kind: "constant", value: null }];
      if (type === "boolean") return [true, false].map((value) => ({ kind: "constant", value }));
      if (type === "array") return this.array(branch, place);
      if (type === "object") return this.object(branch, place);
      if (type === "integer" && types.includes("number")) return [];
      if (type !== "string") return [{ kind: "number", ...countedRange(branch, type === "integer", place) }];
      const lengths = countedLengths(branch, "Length", place);
      return lengths.least <= lengths.most ? [{ kind: "string", ...lengths }] : [];
    });
  }

  private types(branch: Branch, { path }: Place): string[] {
    const typed = branch.filter(({ type }) => type !== undefined);
    // With no type, a schema that describes members surely means a container.
    if (typed.length === 0 && branch.some((schema) => schema.properties)) return ["object"];
    if (typed.length === 0 && branch.some((schema) => schema.items)) return ["array"];
    return typed.reduce((types, { type, nullable }) => {
      const stated = Array.isArray(type) ? type : [type];
      this.budget.spend(stated.length);
      const names = stated.map((name) => (typeof name === "string" ? name.toLowerCase() : ""));
      if (names.some((name) => !TYPES.includes(name))) {
        this.budget.loosened(path, `the type ${describe(type)}`);
        return types;
      }
      if (nullable === true) names.push("null");
      return types.filter((name) => names.includes(name) || (name === "integer" && names.includes("number")));
    }, TYPES);
  }

  /** The values that every `enum` and `const` of the branch allows, if it has any. */
  private constants(branch: Branch): readonly unknown[] | undefined {
    const lists = branch.flatMap((schema) => [
      ...(schema.const === undefined ? [] : [[schema.const]]),
      ...(Array.isArray(schema.enum) ? [schema.enum] : []),
    ]);
    for (const list of lists) this.budget.spend(list.length);
    const [first, ...others] = lists;
    const sets = others.map((list) => new Set(list));
    // Two lists of arrays or objects are not compared.
    return first?.filter((value) => (typeof value === "object" && value) || sets.every((set) => set.has(value)));
  }

  private constant(value: unknown, types: readonly string[], branch: Branch, place: Place): Shape[] {
    if (!types.includes(Number.isInteger(value) ? "integer" : jsonTypeOf(value))) return [];
    this.budget.spend(branch.length + (typeof value === "string" ? value.length : 0));
    if (typeof value === "object" && value !== null) {
      const narrowed = [schemaOfConstant(value), ...branch];
      return Array.isArray(value) ? this.array(narrowed, place) : this.object(narrowed, place);
    }
    if (typeof value === "number" && !isInRange(value, statedRange(branch, false))) return [];
    if (typeof value === "string") {
      const [{ least, most }, length] = [statedLengths(branch, "Length"), [...value].length];
      if (length < least || length > most) return [];
    }
    return [{ kind: "constant", value: value as string | number | boolean | null }];
  }

  private array(branch: Branch, place: Place): Shape[] {
    const tuples = branch.map(itemsOf);
    const length = tuples.reduce((longest, { leading }) => Math.max(longest, leading.length), 0);
    this.budget.spend(length > MOST_KEYS ? Infinity : length * (branch.length + WORK_FOR_A_KEY));
    const schemasAt = (at: number) => tuples.map(({ leading, rest }) => leading[at] ?? rest);
    const itemAt = (at: number) => this.value(schemasAt(at), `${place.path}[${at < length ? at : ""}]`);

    const leading = Array.from({ length }, (_, at) => itemAt(at));
    const rest = schemasAt(length).includes(false) ? undefined : itemAt(length);
    const { least, most } = countedLengths(branch, "Items", place);
    return least <= Math.min(most, rest ? most : length) ? [{ kind: "array", leading, rest, least, most }] : [];
  }

  private object(branch: Branch, place: Place): Shape[] {
    const required = new Set<unknown>();
    const keys = new Set<string>();
    for (const schema of branch) {
      for (const key of [...keysOf(schema.properties), ...listOr(schema.required)]) {
        this.budget.spend(typeof key === "string" ? key.length + branch.length + WORK_FOR_A_KEY : 1);
        if (typeof key === "string") keys.add(key);
      }
      for (const key of listOr(schema.required)) required.add(key);
    }
    if (keys.size > MOST_KEYS) throw new OverBudget();

    // Which keys a pattern matches is not worked out, so any key may have the value of any pattern.
    const others = branch.map(({ patternProperties, additionalProperties, unevaluatedProperties }) =>
      isObject(patternProperties)
        ? { anyOf: [...Object.values(patternProperties), additionalProperties ?? false] }
        : (additionalProperties ?? (isObject(unevaluatedProperties) ? unevaluatedProperties : undefined)),
    );
    const properties = [...keys].map((key) => {
      const schemas = branch.map(
        (schema) => own(schema.properties, key) ?? (schema.patternProperties ? undefined : schema.additionalProperties),
      );
      const path = `${place.path}${/^\w+$/.test(key) ? `.${key}` : `[${describe(key)}]`}`;
      return { key, required: required.has(key), value: this.value(schemas, path) };
    });
    // JSON Schema allows any other key by default, but a tool that lists its keys means those.
    const listsKeys = branch.some(
      (schema) => schema.properties !== undefined || schema.unevaluatedProperties === false,
    );
    const isOpen = !others.includes(false) && (!listsKeys || others.some((other) => other !== undefined));
    return [{ kind: "object", properties, other: isOpen ? this.value(others, `${place.path}.*`) : undefined }];
  }
}
