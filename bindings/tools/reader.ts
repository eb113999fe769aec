/** Answers questions about the parts of one JSON Schema. Each answer is worked out when first needed, and kept. */
import { Type } from "../../assembly/abi/value-types.js";
import { isObject, type JsonObject, listOr } from "../shared/json.js";
import { keyPattern } from "./key-patterns.js";
import { References } from "./references.js";

const TYPES = new Map<unknown, number>([
  ["string", Type.String],
  ["integer", Type.Integer],
  ["number", Type.Number | Type.Integer],
  ["boolean", Type.Boolean],
  ["null", Type.Null],
  ["array", Type.Array],
  ["object", Type.Object],
]);

/** Gemini writes types in capitals. */
const typeNamed = (name: unknown): number =>
  TYPES.get(name) || (typeof name === "string" && TYPES.get(name.toLowerCase())) || Type.Any;

const typeOfValue = (value: unknown): number =>
  typeNamed(
    value === null ? "null" : Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value,
  );

const union = (values: readonly unknown[], typesOf: (value: unknown) => number): number =>
  values.reduce<number>((types, value) => types | typesOf(value), 0);

export const keysOf = (value: unknown): string[] => (isObject(value) ? Object.keys(value) : []);

/** The schemas of an array's first items, and of the rest. Drafts before 2020 write a tuple as a list under `items`. */
export const itemsOf = ({ prefixItems, items, additionalItems }: JsonObject) =>
  Array.isArray(items)
    ? { leading: listOr(items), rest: additionalItems }
    : { leading: listOr(prefixItems), rest: items };

export const hasBranches = (schema: JsonObject): boolean =>
  !!(schema.$ref ?? schema.allOf ?? schema.anyOf ?? schema.oneOf);

/** The types that a schema names, where it takes no more than a look to tell; else 0. */
export function plainTypes(schema: unknown): number {
  if (!isObject(schema)) return 0;
  const { type } = schema;
  if (typeof type === "string") return type === "string" ? Type.String : typeNamed(type);
  return (type ?? schema.enum ?? schema.const ?? schema.not) !== undefined || hasBranches(schema) ? 0 : Type.Any;
}

const propertyIn = ({ properties }: JsonObject, key: string): unknown =>
  isObject(properties) && Object.hasOwn(properties, key) ? properties[key] : undefined;

/** What one branch of a schema says of a key or an item, itself as a schema. */
type Pick = (branch: JsonObject) => unknown;

/** What the schema of an object or an array says of its members, over all of its branches. */
interface Outline {
  declared: Set<string>;
  patterns: Map<string, ReturnType<typeof keyPattern>>;
  /** Whether the schema says in so many words that it takes keys which it does not declare. */
  takesMoreKeys: boolean;
  /** Items from this index on have the same schema. */
  longestTuple: number;
  /** The members' schemas that were asked for. */
  members: Map<string, unknown>;
}

export class SchemaReader {
  private knownTypes: Map<unknown, number> | undefined;
  private outlines: Map<unknown, Outline> | undefined;
  private references: References | undefined;

  /** `mostSteps` bounds the way through `$ref`, `anyOf`, `oneOf` and `allOf`. `onTooDeep` hears when it is reached. */
  constructor(
    readonly root: JsonObject,
    private readonly mostSteps: number,
    private readonly onTooDeep?: () => void,
  ) {}

  /** The `Type` bits that a schema allows. */
  types(schema: unknown, steps = this.mostSteps): number {
    if (schema === false) return 0;
    if (!isObject(schema) || this.isTooDeep(steps)) return Type.Any;
    const { type, not } = schema;
    // Most schemas only name a type, and that is not worth keeping.
    const saysMore = hasBranches(schema) || (schema.enum ?? not ?? schema.nullable) || schema.const !== undefined;
    if (TYPES.has(type) && !saysMore) return typeNamed(type);
    this.knownTypes ??= new Map();
    const known = this.knownTypes.get(schema);
    if (known !== undefined) return known;
    // A branch that leads back here adds nothing.
    this.knownTypes.set(schema, 0);
    const typesOf = (part: unknown) => this.types(part, steps - 1);
    let types = (Array.isArray(type) ? union(type, typeNamed) : typeNamed(type)) & typesOf(this.target(schema));
    if (Array.isArray(schema.enum)) types &= union(schema.enum, typeOfValue);
    if (schema.const !== undefined) types &= typeOfValue(schema.const);
    for (const part of listOr(schema.allOf)) types &= typesOf(part);
    for (const parts of [schema.anyOf, schema.oneOf]) if (Array.isArray(parts)) types &= union(parts, typesOf);
    // Zod 3 writes an optional string as `anyOf: [{ not: {} }, { type: "string" }]`.
    if (not && keysOf(not).every((key) => key === "type")) types &= ~typesOf(not);
    if (schema.nullable === true) types |= Type.Null;
    this.knownTypes.set(schema, types);
    return types;
  }

  declares(container: unknown, key: string): boolean {
    if (isObject(container) && !hasBranches(container)) return propertyIn(container, key) !== undefined;
    return this.outline(container).declared.has(key);
  }

  /** The schema of an array's item. */
  item(container: unknown, index: number): unknown {
    const at = Math.min(index, this.outline(container).longestTuple);
    return this.member(container, `[${at}`, (branch) => {
      const { leading, rest } = itemsOf(branch);
      return leading[at] ?? rest;
    });
  }

  /** The schema of a key's value. */
  value(container: unknown, key: string): unknown {
    const own =
      isObject(container) && !container.patternProperties && !hasBranches(container) && propertyIn(container, key);
    if (own) return own;
    if (this.declares(container, key)) return this.member(container, `.${key}`, (branch) => propertyIn(branch, key));
    const matches = new Map([...this.outline(container).patterns].map(([source, test]) => [source, test(key)]));
    // Keys that match the same patterns have the same schema.
    return this.member(container, `/${[...matches.values()]}`, ({ patternProperties, additionalProperties }) => {
      const schemasWhere = (match: boolean | undefined) =>
        keysOf(patternProperties).flatMap((source) =>
          matches.get(source) === match ? [(patternProperties as JsonObject)[source]] : [],
        );
      const [sure, possible] = [schemasWhere(true), schemasWhere(undefined)];
      if (sure.length > 0) return { allOf: sure };
      return possible.length > 0 ? { anyOf: [...possible, additionalProperties ?? false] } : additionalProperties;
    });
  }

  outline(container: unknown): Outline {
    this.outlines ??= new Map();
    const known = this.outlines.get(container);
    if (known) return known;
    const outline: Outline = {
      declared: new Set(),
      patterns: new Map(),
      takesMoreKeys: false,
      longestTuple: 0,
      members: new Map(),
    };
    this.outlines.set(container, outline);
    this.combine(container, (branch) => {
      const { properties, patternProperties, additionalProperties, unevaluatedProperties } = branch;
      outline.longestTuple = Math.max(outline.longestTuple, itemsOf(branch).leading.length);
      for (const key of keysOf(properties)) outline.declared.add(key);
      for (const source of keysOf(patternProperties)) outline.patterns.set(source, keyPattern(source));
      if (outline.patterns.size > 0 || this.types(additionalProperties ?? unevaluatedProperties ?? false))
        outline.takesMoreKeys = true;
    });
    return outline;
  }

  /** `question` names what `pick` picks, so that the answer can be kept. */
  private member(container: unknown, question: string, pick: Pick): unknown {
    if (isObject(container) && !hasBranches(container) && !container.patternProperties) return pick(container);
    const { members } = this.outline(container);
    if (!members.has(question)) members.set(question, this.combine(container, pick));
    return members.get(question);
  }

  /** Joins what `pick` finds in each branch, as the branches are joined. `seen` visits each once, and cuts cycles. */
  private combine(schema: unknown, pick: Pick, steps = this.mostSteps, seen = new Map<unknown, unknown>()): unknown {
    if (!isObject(schema) || this.isTooDeep(steps)) return undefined;
    if (seen.has(schema)) return seen.get(schema);
    seen.set(schema, undefined);
    const within = (parts: readonly unknown[]) =>
      parts.flatMap((part) => this.combine(part, pick, steps - 1, seen) ?? []);
    const own = pick(schema);
    const allOf: unknown[] = [
      ...(own === undefined ? [] : [own]),
      ...within([this.target(schema), ...listOr(schema.allOf)]),
    ];
    for (const anyOf of [within(listOr(schema.anyOf)), within(listOr(schema.oneOf))])
      if (anyOf.length > 0) allOf.push(anyOf.length > 1 ? { anyOf } : anyOf[0]);
    seen.set(schema, allOf.length > 1 ? { allOf } : allOf[0]);
    return seen.get(schema);
  }

  private isTooDeep(steps: number): boolean {
    if (steps < 0) this.onTooDeep?.();
    return steps < 0;
  }

  private target({ $ref }: JsonObject): unknown {
    if (typeof $ref !== "string") return undefined;
    this.references ??= new References(this.root);
    return this.references.target($ref);
  }
}
