/** One tool's parameters, as the grammar and the parser each see them. */
import { Type } from "../../../../assembly/abi/value-types.js";
import { describe } from "../../../shared/errors.js";
import { defaultLimits } from "../../../shared/limits.js";
import type { ListedTool } from "../../../tools/list.js";
import { SchemaReader } from "../../../tools/reader.js";
import type { Layout } from "../../write/layout.js";
import { readsBack } from "../../write/read-back.js";
import type { Budget } from "../schema/budget.js";
import { Schema } from "../schema/schema.js";
import { ANY_OBJECT, type ObjectShape } from "../schema/shapes.js";
import { isPlain } from "./dialects.js";

export interface Parameters {
  /** The arguments have one of these shapes. */
  readonly shapes: readonly ObjectShape[];
  /** For messages. */
  readonly path: string;
  /** The `Type` bits that the parser will allow for a key. In a union of objects, that is more than each shape does. */
  typesOf(key: string): number;
}

/** A noncharacter, which stands for any key that the schema does not declare. */
export const OTHER_KEY = "\uFDD0";

/** The type of each key is looked for in every branch of a tool's schema. */
const MOST_SHAPES = 128;

const NO_ARGUMENTS: ObjectShape = { kind: "object", properties: [], other: undefined };

const withoutSchema = (name: string, shape: ObjectShape): Parameters => ({
  shapes: [shape],
  path: describe(name),
  typesOf: () => Type.Any,
});

export function parametersOf(tool: ListedTool, id: number, isFree: boolean, budget: Budget): Parameters {
  const { name, parameters: schema } = tool;
  // A function with no schema takes no arguments. Those of a provider's own tool are unknown.
  if (!schema)
    return withoutSchema(name, tool.kind === "function" && !tool.schema && !isFree ? NO_ARGUMENTS : ANY_OBJECT);
  if (isFree) return withoutSchema(name, ANY_OBJECT);
  const { shapes, path } = new Schema(schema, name, id, budget).root;
  const objects = shapes.length > MOST_SHAPES ? [] : shapes.filter((shape) => shape.kind === "object");
  if (objects.length === 0)
    budget.loosened(path, shapes.length > MOST_SHAPES ? "a schema this large" : "a schema that no object fits");
  const reader = new SchemaReader(schema, defaultLimits.schemaDepth);
  return {
    shapes: objects.length > 0 ? objects : [ANY_OBJECT],
    path,
    typesOf: (key) => reader.types(reader.value(schema, key)) || Type.Any,
  };
}

/** Keys outside JSON have no escapes, so not every one can be written. */
export function canWriteKey(key: string, layout: Layout): boolean {
  if (/^[a-zA-Z]\w{0,63}$/.test(key)) return true;
  return isPlain(key, []) && readsBack([{ name: "probe", arguments: { [key]: "x", z: 1 } }], layout);
}
