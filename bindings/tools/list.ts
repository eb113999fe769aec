/** Lists tools in one shape, for whatever shows them to a model: a prompt, a grammar or a request. */
import { isObject, type JsonObject } from "../shared/json.js";
import type { Warning } from "../shared/warnings.js";
import { allTools, checkTools, joinedNames, schemaOf, type Tool, type Tools } from "./definitions.js";
import { unreadableSchema } from "./json-schema.js";

export interface ListedTool extends Tool {
  /** What the model is shown, and calls: the tool's own name, joined to its namespace only if another tool shares it. */
  name: string;
  description: string | undefined;
  /** JSON Schema, unless the tool has no schema or it cannot be read. */
  parameters: JsonObject | undefined;
}

export function listTools(tools: Tools, onWarning?: (warning: Warning<"unreadable-schema">) => void): ListedTool[] {
  checkTools(tools);
  const all = allTools(tools);
  const uses = new Map<string, number>();
  for (const name of all.flatMap((tool) => [tool.ownName, ...joinedNames(tool)]))
    uses.set(name, (uses.get(name) ?? 0) + 1);

  return all.map((tool) => {
    const spellings = [tool.ownName, ...joinedNames(tool)];
    const name = spellings.find((each) => uses.get(each) === 1) ?? spellings[1] ?? tool.ownName;
    const schema = schemaOf(tool);
    if (!schema && tool.schema !== undefined) onWarning?.(unreadableSchema(name));
    const { description } = tool.definition;
    return {
      name,
      description: typeof description === "string" ? description : undefined,
      parameters: schema?.type === "OBJECT" ? fromGemini(schema) : schema,
      // Last, since V8 makes a new hidden class for each object that starts with a spread and then grows.
      ...tool,
    };
  });
}

/** Gemini writes `{ type: "STRING", nullable: true }` for `{ type: ["string", "null"] }`. */
function fromGemini({ nullable, ...schema }: JsonObject): JsonObject {
  const { type, properties, items, anyOf } = schema;
  const convert = (part: unknown) => (isObject(part) ? fromGemini(part) : part);
  return {
    ...schema,
    ...(typeof type === "string" && { type: nullable ? [type.toLowerCase(), "null"] : type.toLowerCase() }),
    ...(isObject(properties) && {
      properties: Object.fromEntries(Object.entries(properties).map(([key, part]) => [key, convert(part)])),
    }),
    ...(isObject(items) && { items: fromGemini(items) }),
    ...(Array.isArray(anyOf) && { anyOf: anyOf.map(convert) }),
  };
}
