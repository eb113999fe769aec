/** Finds a tool by name in any of the shapes that providers use. Nothing is indexed, so unused tools cost nothing. */
import { describe, ToolsiftError } from "../shared/errors.js";

/**
 * Tool definitions in the OpenAI Chat, OpenAI Responses, Anthropic, MCP or AI SDK shape: a list, or an object
 * keyed by tool name.
 */
export type Tools = readonly object[] | Readonly<Record<string, object>>;

type Json = Readonly<Record<string, unknown>>;

export const isObject = (value: unknown): value is Json => typeof value === "object" && value !== null;

/** OpenAI Chat nests the definition under the tool's type. */
function definitionOf(tool: Json): Json {
  const nested = tool.function ?? tool.custom;
  return isObject(nested) ? nested : tool;
}

const invalid = (message: string) => new ToolsiftError("invalid-tools", message);

export function checkTools(tools: unknown): asserts tools is Tools {
  if (Array.isArray(tools)) {
    for (let at = 0; at < tools.length; at++) {
      const tool: unknown = tools[at];
      if (!isObject(tool)) throw invalid(`tools[${at}] must be an object, but is ${describe(tool)}`);
      // A provider's own tool, such as web search, has a type and no name.
      const builtIn = () => typeof tool.type === "string" && tool.type !== "function";
      if (typeof definitionOf(tool).name !== "string" && !builtIn()) throw invalid(`tools[${at}] has no name`);
    }
    return;
  }
  if (!isObject(tools) || Symbol.iterator in tools)
    throw invalid(`tools must be a list, or an object keyed by name, but is ${describe(tools)}`);
  for (const name in tools) {
    const tool = tools[name];
    if (!isObject(tool) || Array.isArray(tool))
      throw invalid(`tools must be a list, or an object keyed by name, but its ${describe(name)} is ${describe(tool)}`);
  }
}

export function findTool(tools: Tools, name: string): Json | undefined {
  if (!Array.isArray(tools))
    return Object.hasOwn(tools, name) ? definitionOf((tools as Json)[name] as Json) : undefined;
  for (const tool of tools) {
    const definition = definitionOf(tool);
    if (definition.name === name) return definition;
  }
  return undefined;
}

/** The tool's schema as given, which `jsonSchemaOf` unwraps. */
export const schemaOf = (tool: Json): unknown => tool.parameters ?? tool.input_schema ?? tool.inputSchema;

type Converter = { input(options: { target: string }): unknown };
const converted = new WeakMap<object, unknown>();

/** Plain JSON Schema, the AI SDK's wrapper around it, or a Standard JSON Schema such as Zod's. */
export function jsonSchemaOf(schema: unknown): unknown {
  if (!isObject(schema)) return undefined;
  const standard = schema["~standard"];
  if (!isObject(standard)) return isObject(schema.jsonSchema) ? schema.jsonSchema : schema;
  if (!converted.has(schema)) {
    try {
      converted.set(schema, (standard.jsonSchema as Converter | undefined)?.input({ target: "draft-07" }));
    } catch {
      // JSON Schema cannot say everything that such a library can. Values are then typed as with no schema.
      converted.set(schema, undefined);
    }
  }
  return converted.get(schema);
}
