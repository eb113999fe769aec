/** Finds tool definitions in the JSON that people have at hand. The library checks the definitions themselves. */
import { type Tools, ToolsiftError } from "toolsift";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A name alone proves nothing: any manifest has one. */
function isTool({ type, name, description: _, ...rest }: Record<string, unknown>): boolean {
  const schema = rest.parameters ?? rest.input_schema ?? rest.inputSchema;
  return type === "function" || (typeof name === "string" && (isRecord(schema) || Object.keys(rest).length === 0));
}

export function findTools(saved: unknown): Tools {
  if (Array.isArray(saved)) return saved;
  if (!isRecord(saved)) throw new ToolsiftError("invalid-tools", "expected a list of tools, or an object that has one");

  // A JSON-RPC response keeps its content under `result`, and a line of a batch file under `body`.
  for (const holder of [saved, saved.result, saved.body].filter(isRecord)) {
    const list = holder.tools ?? holder.functions;
    if (Array.isArray(list)) return list;
  }
  // One tool alone, which is also how PowerShell writes a list of one.
  if (isTool(saved)) return [saved];
  if (Object.values(saved).every(isRecord)) return saved as Record<string, object>;
  const keys = Object.keys(saved).slice(0, 5).join(", ");
  throw new ToolsiftError("invalid-tools", `found no "tools" list in this object (its keys include ${keys})`);
}
