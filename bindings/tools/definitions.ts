/** Finds a tool by name in any of the shapes that providers use. Nothing is indexed, so unused tools cost nothing. */
import { describe, ToolsiftError } from "../shared/errors.js";
import { isObject, type JsonObject } from "../shared/json.js";
import { isReadable, jsonSchemaOf } from "./json-schema.js";

/**
 * Tool definitions in the OpenAI Chat, OpenAI Responses, Anthropic, MCP, AI SDK, LangChain, Gemini or Bedrock shape: a
 * list, or an object keyed by tool name.
 */
export type Tools = readonly object[] | Readonly<Record<string, object>>;

/** One tool, whatever shape it came in. */
export interface Tool {
  /** The name that the client declared, without its namespace. */
  ownName: string;
  /** The Responses `namespace` that holds it. */
  namespace: string | undefined;
  /** A `custom` tool takes free text. A `provider` tool, such as Anthropic's `bash_20250124`, has no schema. */
  kind: "function" | "custom" | "provider";
  /** The schema as given, which `jsonSchemaOf` reads. */
  schema: unknown;
  /** The client's object that holds the name and description. */
  definition: JsonObject;
}

/** The model writes a custom tool's text as this one string parameter. */
export const CUSTOM_INPUT = "input";

const CUSTOM_SCHEMA = { type: "object", properties: { input: { type: "string" } }, required: ["input"] };

/** OpenAI Chat nests the definition under the tool's type, and Bedrock under `toolSpec`. */
function definitionOf(entry: JsonObject): JsonObject {
  const nested = entry.function ?? entry.custom ?? entry.toolSpec;
  return isObject(nested) ? nested : entry;
}

/** The tools in a Responses namespace, or in one of Gemini's lists. */
const membersOf = (entry: JsonObject): unknown =>
  entry.type === "namespace" ? entry.tools : (entry.functionDeclarations ?? entry.function_declarations);

const schemaIn = (definition: JsonObject): unknown =>
  definition.parameters ??
  definition.input_schema ??
  definition.inputSchema ??
  definition.parametersJsonSchema ??
  definition.parameters_json_schema ??
  definition.schema ??
  undefined;

function toolOf(entry: JsonObject, ownName: string, namespace?: string): Tool {
  const definition = definitionOf(entry);
  const schema = schemaIn(definition);
  const type = entry.type ?? "function";
  // Anthropic calls an ordinary tool `custom` too, but gives it a schema.
  const kind = schema !== undefined || type === "function" ? "function" : type === "custom" ? type : "provider";
  return { ownName, namespace, kind, schema: kind === "custom" ? CUSTOM_SCHEMA : schema, definition };
}

const invalid = (message: string) => new ToolsiftError("invalid-tools", message);

/** A provider's own tool needs no name: `{ type: "web_search" }`, or Gemini's `{ googleSearch: {} }`. */
function needsNoName(entry: JsonObject): boolean {
  if (typeof entry.type === "string") return entry.type !== "function";
  const values = Object.values(entry);
  return values.length > 0 && values.every(isObject) && definitionOf(entry) === entry && !schemaIn(entry);
}

/** `group` is the index of the namespace or list that holds these tools. */
function checkList(list: readonly unknown[], group?: number): void {
  const place = (at: number) => (group === undefined ? `tools[${at}]` : `tool ${at} of tools[${group}]`);
  for (let at = 0; at < list.length; at++) {
    const entry = list[at];
    if (!isObject(entry)) throw invalid(`${place(at)} must be an object, but is ${describe(entry)}`);
    const members = group === undefined ? membersOf(entry) : undefined;
    if (Array.isArray(members)) checkList(members, at);
    else if (typeof definitionOf(entry).name !== "string" && !needsNoName(entry))
      throw invalid(`${place(at)} has no name`);
  }
}

export function checkTools(tools: unknown): asserts tools is Tools {
  if (Array.isArray(tools)) {
    checkList(tools);
    return;
  }
  if (!isObject(tools) || Symbol.iterator in tools)
    throw invalid(`tools must be a list, or an object keyed by name, but is ${describe(tools)}`);
  for (const name in tools) {
    const tool = tools[name];
    if (!isObject(tool))
      throw invalid(`tools must be a list, or an object keyed by name, but its ${describe(name)} is ${describe(tool)}`);
  }
}

/** Throws for a schema that gives no JSON Schema. */
export function requireReadableSchemas(tools: Tools): void {
  // Most lists are plain data, and are not worth taking apart.
  const isPlain = (entry: object) =>
    !membersOf(entry as JsonObject) && isReadable(schemaIn(definitionOf(entry as JsonObject)));
  const tool = Object.values(tools).every(isPlain)
    ? undefined
    : allTools(tools).find(({ schema }) => !isReadable(schema));
  if (tool)
    throw invalid(
      `The schema of the tool ${describe(tool.ownName)} cannot be read, and this format needs it to tell a string from a ` +
        "number. Give it as JSON Schema: convert Zod 3 with zod-to-json-schema, and Valibot with @valibot/to-json-schema.",
    );
}

/** Every tool that has a name, in the order given. */
export function allTools(tools: Tools): Tool[] {
  if (!Array.isArray(tools)) return Object.entries(tools).map(([name, entry]) => toolOf(entry as JsonObject, name));
  return tools.flatMap((entry: JsonObject) => {
    const members = membersOf(entry);
    const namespace = entry.type === "namespace" && typeof entry.name === "string" ? entry.name : undefined;
    return (Array.isArray(members) ? members : [entry]).flatMap((member: JsonObject) => {
      const { name } = definitionOf(member);
      return typeof name === "string" && member.type !== "namespace" ? toolOf(member, name, namespace) : [];
    });
  });
}

/** The spellings of a tool's name with its namespace. The first is the one that a model is shown. */
export const joinedNames = ({ namespace, ownName }: Tool): string[] =>
  // Some clients end the namespace itself with the joint: `mcp__crm__`.
  namespace === undefined ? [] : [`${namespace.replace(/__$/, "")}__${ownName}`, `${namespace}.${ownName}`];

/**
 * The tool that a model means by `name`. `lookup` in the namespace `crm` answers to `crm__lookup`, `crm.lookup` and
 * `lookup`. A tool outside any namespace comes first, and a name that fits two namespaces finds nothing.
 */
export function findTool(tools: Tools, name: string): Tool | undefined {
  if (!Array.isArray(tools))
    return Object.hasOwn(tools, name) ? toolOf((tools as JsonObject)[name] as JsonObject, name) : undefined;
  let hasGroups = false;
  for (const entry of tools) {
    if (membersOf(entry)) hasGroups = true;
    else if (definitionOf(entry).name === name) return toolOf(entry, name);
  }
  if (!hasGroups) return undefined;
  const all = allTools(tools);
  const named = all.filter((tool) => tool.ownName === name);
  const outside = named.find((tool) => tool.namespace === undefined);
  if (outside) return outside;
  const joined = all.filter((tool) => name.endsWith(tool.ownName) && joinedNames(tool).includes(name));
  const [first, ...others] = joined.length > 0 ? joined : named;
  return others.every((tool) => tool.namespace === first?.namespace) ? first : undefined;
}

/** The tool's JSON Schema, if it has one that can be read. */
export const schemaOf = (tool: Tool): JsonObject | undefined => jsonSchemaOf(tool.schema);
