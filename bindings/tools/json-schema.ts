/** Gets the JSON Schema out of whatever a tool gives as its schema. */
import { isObject, type JsonObject, tryParse } from "../shared/json.js";
import type { Warning } from "../shared/warnings.js";

/** A validator of Zod, ArkType, Valibot and others. See https://standardschema.dev. */
interface StandardSchema {
  "~standard": { jsonSchema?: { input(options: object): unknown } };
}

const isStandard = (value: unknown): value is StandardSchema => "~standard" in Object(value);
const isCode = (value: unknown): boolean => typeof value === "function" || isStandard(value);

/** Validators do not change, and converting one is slow. */
const converted = new WeakMap<StandardSchema, unknown>();

function convert(schema: StandardSchema): unknown {
  if (!converted.has(schema)) {
    converted.set(schema, undefined);
    // Without `unrepresentable`, one `z.date()` makes Zod refuse the whole schema.
    const options = { target: "draft-07", libraryOptions: { unrepresentable: "any" } };
    converted.set(schema, schema["~standard"].jsonSchema?.input(options));
  }
  return converted.get(schema);
}

function unwrap(given: unknown): unknown {
  // The AI SDK's lazy schema is a function. So is an ArkType validator, which must not be called.
  const schema = typeof given === "function" && !isStandard(given) ? given() : given;
  if (isStandard(schema)) return convert(schema);
  // The AI SDK wraps it in `jsonSchema`, and Bedrock in `json`.
  const inner = isObject(schema) ? (schema.jsonSchema ?? schema.json ?? schema) : schema;
  return typeof inner === "string" ? tryParse(inner) : inner;
}

/** `undefined` if there is no schema, or if it cannot be read: a promise, or a validator that gives no JSON Schema. */
export function jsonSchemaOf(given: unknown): JsonObject | undefined {
  try {
    const schema = unwrap(given);
    if (!isObject(schema)) return undefined;
    return schema.properties || !(schema.then || Object.values(schema).some(isCode)) ? schema : undefined;
  } catch {
    return undefined;
  }
}

/** Whether there is no schema, or one that can be read. A validator is not converted to find out, since that is slow. */
export const isReadable = (given: unknown): boolean =>
  given === undefined ||
  typeof given === "boolean" ||
  (isStandard(given) ? given["~standard"].jsonSchema !== undefined : jsonSchemaOf(given) !== undefined);

export const unreadableSchema = (toolName: string): Warning<"unreadable-schema"> => ({
  code: "unreadable-schema",
  message: `The schema of the tool ${JSON.stringify(toolName)} cannot be read, so its values are typed as if it had none. Give it as JSON Schema.`,
});
