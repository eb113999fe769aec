/** The types that a tool's schema allows for each value. A schema is read only as far as keys arrive. */
import { Type } from "../../assembly/abi/value-types.js";
import { isObject, jsonSchemaOf } from "./definitions.js";

const TYPES = new Map<unknown, number>([
  ["string", Type.String],
  ["integer", Type.Integer],
  ["number", Type.Number | Type.Integer],
  ["boolean", Type.Boolean],
  ["null", Type.Null],
  ["array", Type.Array],
  ["object", Type.Object],
]);

const typeNamed = (name: unknown): number => TYPES.get(name) ?? Type.Any;

const typeOfValue = (value: unknown): number =>
  typeNamed(
    value === null ? "null" : Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value,
  );

const union = (values: readonly unknown[], typesOf: (value: unknown) => number): number =>
  values.reduce<number>((types, value) => types | typesOf(value), 0);

const listed = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);

type Schema = Readonly<Record<string, unknown>>;
/** What a schema says of one key or item, itself as a schema. */
type Pick = (schema: Schema) => unknown;

/** One call's way through its tool's schema. */
export class SchemaPath {
  private readonly root: unknown;
  /** By depth, the schema of the open container, and the keys given in it. */
  private readonly containers: unknown[];
  private readonly given: Set<string>[] = [];

  constructor(
    schema: unknown,
    private readonly mostSteps: number,
  ) {
    this.root = jsonSchemaOf(schema);
    this.containers = [undefined, this.root];
  }

  /** Notes that a key or item is given at `depth`, where 1 is the arguments' own, and returns its types. */
  enter(depth: number, key: string, isItem: boolean): number {
    const container = this.containers[depth];
    const schema = isItem
      ? this.child(container, (each) => each.items)
      : (this.property(container, key) ?? this.child(container, (each) => each.additionalProperties));
    this.containers[depth + 1] = schema;
    this.given.length = depth + 1;
    this.given[depth] ??= new Set();
    this.given[depth].add(key);
    return this.types(schema, this.mostSteps, new Map()) || Type.Any;
  }

  /** Whether the tool declares the key, and the call has not yet given it. */
  awaits(depth: number, key: string): boolean {
    return !this.given[depth]?.has(key) && this.property(this.containers[depth], key) !== undefined;
  }

  private property(container: unknown, key: string): unknown {
    return this.child(container, ({ properties }) =>
      isObject(properties) && Object.hasOwn(properties, key) ? properties[key] : undefined,
    );
  }

  /** `seen` makes each part of a schema cost once, and cuts cycles. */
  private child(schema: unknown, pick: Pick, steps = this.mostSteps, seen?: Map<unknown, unknown>): unknown {
    if (!isObject(schema) || steps < 0) return undefined;
    const own = pick(schema);
    if (!(schema.$ref ?? schema.allOf ?? schema.anyOf ?? schema.oneOf)) return own;
    const known = seen ?? new Map();
    if (known.has(schema)) return known.get(schema);
    known.set(schema, undefined);
    const within = (parts: readonly unknown[]) =>
      parts.flatMap((part) => this.child(part, pick, steps - 1, known) ?? []);
    const allOf: unknown[] = [
      ...(own === undefined ? [] : [own]),
      ...within([this.target(schema), ...listed(schema.allOf)]),
    ];
    for (const anyOf of [within(listed(schema.anyOf)), within(listed(schema.oneOf))])
      if (anyOf.length > 0) allOf.push(anyOf.length > 1 ? { anyOf } : anyOf[0]);
    known.set(schema, allOf.length > 1 ? { allOf } : allOf[0]);
    return known.get(schema);
  }

  private types(schema: unknown, steps: number, seen: Map<unknown, number>): number {
    if (!isObject(schema) || steps < 0) return Type.Any;
    const known = seen.get(schema);
    if (known !== undefined) return known;
    seen.set(schema, 0);
    const typesOf = (part: unknown) => this.types(part, steps - 1, seen);
    const { type } = schema;
    let types = (Array.isArray(type) ? union(type, typeNamed) : typeNamed(type)) & typesOf(this.target(schema));
    if (Array.isArray(schema.enum)) types &= union(schema.enum, typeOfValue);
    if (schema.const !== undefined) types &= typeOfValue(schema.const);
    for (const part of listed(schema.allOf)) types &= typesOf(part);
    for (const parts of [schema.anyOf, schema.oneOf]) if (Array.isArray(parts)) types &= union(parts, typesOf);
    if (schema.nullable === true) types |= Type.Null;
    seen.set(schema, types);
    return types;
  }

  /** What a local `$ref` points to. */
  private target({ $ref }: Schema): unknown {
    if (typeof $ref !== "string" || !/^#(\/|$)/.test($ref)) return undefined;
    let target = this.root;
    for (const step of $ref.split("/").slice(1)) {
      const key = unescapeStep(step);
      target = isObject(target) && Object.hasOwn(target, key) ? target[key] : undefined;
    }
    return target;
  }
}

function unescapeStep(step: string): string {
  const unTilde = (text: string) => text.replaceAll("~1", "/").replaceAll("~0", "~");
  try {
    return unTilde(decodeURIComponent(step));
  } catch {
    return unTilde(step);
  }
}
