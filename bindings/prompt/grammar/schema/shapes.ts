/** What a JSON Schema allows, in the few shapes that a grammar can say. */
import type { NumberRange } from "../gbnf/numbers.js";

export interface Lengths {
  readonly least: number;
  readonly most: number;
}

export interface ConstantShape {
  readonly kind: "constant";
  readonly value: string | number | boolean | null;
}

export interface StringShape extends Lengths {
  readonly kind: "string";
}

export interface NumberShape extends NumberRange {
  readonly kind: "number";
}

export interface ArrayShape extends Lengths {
  readonly kind: "array";
  readonly leading: readonly Value[];
  readonly rest: Value | undefined;
}

export interface Property {
  readonly key: string;
  readonly required: boolean;
  readonly value: Value;
}

export interface ObjectShape {
  readonly kind: "object";
  readonly properties: readonly Property[];
  /** The value of any other key, if the object takes one. */
  readonly other: Value | undefined;
}

export type Shape = ConstantShape | StringShape | NumberShape | ArrayShape | ObjectShape;

/** One place in a schema. Schemas may be recursive, so its shapes are worked out when first read. */
export interface Value {
  /** Equal for the same parts of the same schema. */
  readonly id: string;
  /** For messages: `get_weather.days`. */
  readonly path: string;
  /** The value has one of these. With none, nothing is valid here. */
  readonly shapes: readonly Shape[];
}

export const ANY_STRING: StringShape = { kind: "string", least: 0, most: Infinity };

export const ANY: Value = {
  id: "any",
  path: "a value",
  get shapes(): readonly Shape[] {
    return [
      ANY_STRING,
      { kind: "number", whole: false, least: -Infinity, most: Infinity, excludesLeast: false, excludesMost: false },
      ...[true, false, null].map((value) => ({ kind: "constant", value }) as const),
      { kind: "array", leading: [], rest: ANY, least: 0, most: Infinity },
      ANY_OBJECT,
    ];
  },
};

export const ANY_OBJECT: ObjectShape = { kind: "object", properties: [], other: ANY };

/** The name of the shape's JSON type. */
export function typeOf(shape: Shape): string {
  if (shape.kind !== "constant") return shape.kind;
  return shape.value === null ? "null" : typeof shape.value;
}
