/** Says which calls were read with no schema or an unclear one, and which values had their types guessed for that. */
import { Type } from "../../assembly/abi/value-types.js";
import type { ParseResult, ToolCall } from "../shared/events.js";
import { isObject, type JsonObject, tryParse } from "../shared/json.js";
import { findTool, schemaOf, type Tools } from "../tools/definitions.js";
import { SchemaReader } from "../tools/reader.js";
import { type Finding, inWords } from "./findings.js";
import { resultOf, type Trial } from "./trial.js";

function whyNoSchema(name: string, tools: Tools | null | undefined): string | undefined {
  if (!tools) return "no tools were given";
  const tool = findTool(tools, name);
  if (!tool) return "it is not in the tools";
  return schemaOf(tool) ? undefined : "its definition has none that can be read";
}

/** The keys whose values a schema would have made strings, as it would `<zip>10115</zip>` but not `"zip": 10115`. */
function guessedKeys(call: ToolCall, asStrings: ToolCall | undefined): string[] {
  const [guessed, stated] = [tryParse(call.arguments), tryParse(asStrings?.arguments ?? "")];
  if (!isObject(guessed) || !isObject(stated)) return [];
  return Object.keys(guessed).filter((key) => typeof guessed[key] !== "string" && typeof stated[key] === "string");
}

export function missingSchemas(trial: Trial, { toolCalls }: ParseResult): Finding[] {
  const causes = toolCalls.map(({ name }) => whyNoSchema(name, trial.options.tools));
  if (!causes.some(Boolean)) return [];
  const parameters = { additionalProperties: { type: "string" } };
  const tools = Object.fromEntries(toolCalls.map(({ name }) => [name, { parameters }]));
  const asStrings = resultOf(trial, { tools, coerce: false }).toolCalls;
  return toolCalls.flatMap((call, index): Finding[] => {
    if (!causes[index]) return [];
    const keys = guessedKeys(call, asStrings[index]);
    const guess = keys.length > 0 ? ` The type of ${inWords(keys)} was guessed from how the value looks.` : "";
    const message = `No schema applied to ${call.name}: ${causes[index]}.${guess}`;
    return [{ code: guess ? "guessed-types" : "no-schema", message, fixes: [], call: index }];
  });
}

/** These keywords hold values, and not schemas. */
const HOLDS_VALUES = /^(?:default|const|enum|examples?)$/;
const DEEPEST = 32;

/** What stands for a type in a schema and is none: `"type": "str"`, or `"city": "string"` among the properties. */
function unknownTypes(schema: unknown, reader: SchemaReader, depth = 0): string[] {
  if (typeof schema !== "object" || !schema || depth > DEEPEST) return [];
  const written = (key: string, value: unknown) => `${JSON.stringify(key)}: ${JSON.stringify(value)}`;
  const within = (part: unknown) => unknownTypes(part, reader, depth + 1);
  return Object.entries(schema).flatMap(([keyword, value]) => {
    if (keyword === "properties" && isObject(value))
      return Object.entries(value).flatMap(([key, part]) =>
        typeof part === "string" ? written(key, part) : within(part),
      );
    if (keyword !== "type" || isObject(value)) return HOLDS_VALUES.test(keyword) ? [] : within(value);
    return [value].flat().flatMap((type) => (reader.types({ type }) === Type.Any ? written(keyword, type) : []));
  });
}

function whyUnclear(schema: JsonObject, call: ToolCall): string | undefined {
  const reader = new SchemaReader(schema, DEEPEST);
  const unknown = unknownTypes(schema, reader);
  if (unknown.length > 0)
    return `${inWords(unknown)}, which is not understood, so any value fits there. Write "type" with string, integer, number, boolean, array, object or null`;
  const given = tryParse(call.arguments);
  const keys = isObject(given) ? Object.keys(given) : [];
  const outside = keys.filter(
    (key) =>
      key !== "properties" && Object.hasOwn(schema, key) && isObject(schema[key]) && !reader.declares(schema, key),
  );
  return outside.length > 0 ? `${inWords(outside)} outside "properties", where it is not understood` : undefined;
}

export function unclearSchemas({ options: { tools } }: Trial, { toolCalls }: ParseResult): Finding[] {
  return toolCalls.flatMap((call, index): Finding[] => {
    const tool = tools ? findTool(tools, call.name) : undefined;
    const schema = tool && schemaOf(tool);
    const cause = schema && whyUnclear(schema, call);
    if (!cause) return [];
    return [{ code: "unclear-schema", message: `The schema of ${call.name} has ${cause}.`, fixes: [], call: index }];
  });
}
