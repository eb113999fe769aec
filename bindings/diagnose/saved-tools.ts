/** Finds tool definitions in the JSON that people have at hand. The parser checks the definitions themselves. */
import { ToolsiftError } from "../shared/errors.js";
import { isObject, type JsonObject } from "../shared/json.js";
import type { Tools } from "../tools/definitions.js";

/** A name alone proves nothing: any manifest has one. */
function isTool({ type, name, description: _, ...rest }: JsonObject): boolean {
  const schema = rest.parameters ?? rest.input_schema ?? rest.inputSchema;
  return type === "function" || (typeof name === "string" && (isObject(schema) || Object.keys(rest).length === 0));
}

/** `{"request": {"messages": […]}}` is a logged request, and not a tool named `request`. */
const isKeyedTool = (value: unknown): boolean => isObject(value) && !("messages" in value || "input" in value);

/** The tools in a list, a whole request, an MCP result, one definition, or an object keyed by name. */
export function findTools(saved: unknown): Tools {
  if (Array.isArray(saved)) return saved;
  if (!isObject(saved)) throw new ToolsiftError("invalid-tools", "expected a list of tools, or an object that has one");

  // The list may be one level down: under `result` in a JSON-RPC response, or `body` in a line of a batch file.
  for (const holder of [saved, ...Object.values(saved)].filter(isObject)) {
    const list = holder.tools ?? holder.functions;
    if (Array.isArray(list)) return list;
  }
  // One tool alone, which is also how PowerShell writes a list of one.
  if (isTool(saved)) return [saved];
  if (Object.values(saved).every(isKeyedTool)) return saved as Record<string, object>;
  const keys = Object.keys(saved).slice(0, 5).join(", ");
  throw new ToolsiftError("invalid-tools", `found no "tools" list in this object (its keys include ${keys})`);
}
