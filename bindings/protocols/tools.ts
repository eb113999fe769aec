/** What the three request readers share about tools, once each has checked its own protocol's shapes. */

import * as v from "valibot";
import { badRequest, type Refusal } from "../shared/errors.js";
import { isObject, type JsonObject } from "../shared/json.js";
import { CUSTOM_INPUT } from "../tools/definitions.js";
import { type ListedTool, listTools } from "../tools/list.js";
import type { Tool } from "./conversation.js";
import { lines } from "./history.js";
import { anyObject, optional, optionalFlag, optionalString, toolName } from "./reading.js";

const described = { name: toolName, description: optionalString };

export const functionTool = v.object({ ...described, parameters: optional(anyObject), strict: optionalFlag });
export const customTool = v.object({ ...described, format: optional(anyObject) });

/** `isDeferred` is asked of the client's own definition of each tool. */
export function toolsOf(declared: JsonObject[], isDeferred: (definition: JsonObject) => boolean = () => false): Tool[] {
  return listTools(declared).map((tool) =>
    Object.assign(tool, {
      description: descriptionOf(tool),
      strict: tool.definition.strict === true,
      deferred: isDeferred(tool.definition),
    }),
  );
}

/** A custom tool's grammar is shown to the model, which has no other way to learn it. */
function descriptionOf({ kind, description, definition: { format } }: ListedTool): string | undefined {
  if (kind !== "custom" || !isObject(format)) return description;
  // Chat Completions nests what Responses does not.
  const { syntax, definition } = isObject(format.grammar) ? format.grammar : format;
  if (typeof syntax !== "string" || typeof definition !== "string") return description;
  return lines([description, `Its ${CUSTOM_INPUT} must follow this ${syntax} grammar:`, definition]);
}

/** The arguments with which the model is shown a past call to a custom tool. */
export const customArguments = (input: string): string => JSON.stringify({ [CUSTOM_INPUT]: input });

/**
 * Skips the tools that the protocol's own service would run, as Codex sends `web_search` with every request. But a
 * request with no other tool is made for their results: Claude Code shows its answer as "Web search results".
 */
export function skipHosted(types: readonly string[], tools: readonly Tool[], ignored: string[]): void {
  if (types.length > 0 && tools.length === 0)
    throw badRequest(
      "tools",
      `${types[0]?.slice(0, 60)} is a hosted tool, which the gateway cannot run, and the request has no other. The model could only guess its results.`,
    );
  for (const type of types) ignored.push(`tools.${type}`);
}

export const builtInTool = (at: string, type: string, advice: string): Refusal =>
  badRequest(at, `the built-in tool ${type.slice(0, 60)} has no schema that an open model knows. ${advice}`);

/** Gives the text that tells the model of a tool that a search has loaded. */
export function toolLoader(tools: readonly Tool[]): (name: string) => string {
  const unloaded = new Map(tools.filter((tool) => tool.deferred).map((tool) => [tool.name, tool]));
  return (name) => {
    const tool = unloaded.get(name);
    // Only the first mention gives the definition, so that many cannot swell a small request.
    unloaded.delete(name);
    const definition = tool && JSON.stringify({ name, description: tool.description, parameters: tool.parameters });
    return `You can now call this tool: ${definition ?? name}`;
  };
}
