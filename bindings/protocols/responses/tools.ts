/** Reads a Responses request's tools: those in `tools`, and those that items of its input add or load. */

import * as v from "valibot";
import { badRequest } from "../../shared/errors.js";
import type { JsonObject } from "../../shared/json.js";
import { allTools } from "../../tools/definitions.js";
import type { Tool, ToolChoice } from "../conversation.js";
import { optionalString, read, type Typed, toolName, typed, unsupported } from "../reading.js";
import { builtInTool, customTool, functionTool, skipHosted, toolsOf } from "../tools.js";

/** The name under which the model calls a tool search that the client runs. Codex keeps its MCP tools behind one. */
export const TOOL_SEARCH = "tool_search";

export const named = v.object({ name: toolName, namespace: optionalString });

export interface ToolSet {
  tools: Tool[];
  declared: JsonObject[];
  /** The one name under which the model knows a tool. A past call may be to a tool that is no longer declared. */
  nameOf(tool: v.InferOutput<typeof named>): string;
  /** The names of the tools that a `tool_search_output` item lists. */
  foundBy(item: JsonObject): string[];
}

const withTools = v.object({ tools: v.array(typed) });
const namespaceTool = v.object({ ...withTools.entries, name: toolName });

/** The client runs these, but only OpenAI's models know their arguments. */
const BUILT_IN_TOOL = /^(local_shell|shell|apply_patch|computer.*)$/;

/** A hosted search is skipped, so the tools that it loaded are in `tools` already. */
export const isClientSearch = (value: JsonObject): boolean => value.execution === "client";

const keyOf = (name: unknown, namespace = "") => JSON.stringify([name, namespace]);

export function readTools(given: Typed[], input: readonly JsonObject[], ignored: string[]): ToolSet {
  const hosted: string[] = [];
  const seen = new Set<string>();
  const loaded = new Set<JsonObject>();

  /** Keeps the tools that the model can call. Searches find a tool again and again, and it is kept once. */
  function callable(tools: Typed[], path: string, isLoaded: boolean, namespace?: string): JsonObject[] {
    return tools.flatMap((tool, index): JsonObject[] => {
      const at = `${path}[${index}]`;
      if (tool.type === "namespace") {
        if (namespace !== undefined) throw badRequest(at, "a namespace cannot hold another.");
        const { name, tools: members } = read(namespaceTool, tool, at);
        return [{ ...tool, tools: callable(members, `${at}.tools`, isLoaded, name) }];
      }
      if (BUILT_IN_TOOL.test(tool.type)) throw builtInTool(at, tool.type, "Declare it as a function.");
      const isSearch = tool.type === TOOL_SEARCH && isClientSearch(tool);
      if (!isSearch && !isCallable(tool)) {
        hosted.push(tool.type);
        return [];
      }
      const definition = isSearch ? { ...tool, name: TOOL_SEARCH, parameters: tool.parameters ?? {} } : tool;
      const key = keyOf(read(tool.type === "custom" ? customTool : functionTool, definition, at).name, namespace);
      if (seen.has(key)) return [];
      seen.add(key);
      if (isLoaded) loaded.add(definition);
      return [definition];
    });
  }

  const lists = [callable(given, "tools", false)];
  for (const [index, item] of input.entries()) {
    if (item.type !== "additional_tools" && item.type !== "tool_search_output") continue;
    const at = `input[${index}]`;
    const isLoaded = item.type === "tool_search_output" && isClientSearch(item);
    lists.push(callable(read(withTools, item, at).tools, `${at}.tools`, isLoaded));
  }
  const declared = lists.flat();
  const searches = declared.some((tool) => tool.type === TOOL_SEARCH);
  const tools = toolsOf(declared, (tool) => loaded.has(tool) || (searches && tool.defer_loading === true));
  skipHosted(hosted, tools, ignored);

  const names = new Map(tools.map((tool) => [keyOf(tool.ownName, tool.namespace), tool.name]));
  return {
    tools,
    declared,
    nameOf: ({ name, namespace }) => names.get(keyOf(name, namespace)) ?? (namespace ? `${namespace}__${name}` : name),
    foundBy: (item) =>
      allTools(read(withTools, item).tools).flatMap((tool) => names.get(keyOf(tool.ownName, tool.namespace)) ?? []),
  };
}

const isCallable = ({ type }: JsonObject) => type === "function" || type === "custom";

const allowedTools = v.object({ mode: v.picklist(["auto", "required"]), tools: v.array(typed) });

export function readToolChoice({ nameOf }: ToolSet, choice: string | Typed = "auto"): ToolChoice {
  const at = "tool_choice";
  if (typeof choice === "string") return { mode: read(v.picklist(["auto", "none", "required"]), choice, at) };
  if (isCallable(choice)) return { mode: "required", only: [nameOf(read(named, choice, at))] };
  if (choice.type !== "allowed_tools") throw unsupported(at, choice.type);
  const { mode, tools } = read(allowedTools, choice, at);
  return { mode, only: tools.filter(isCallable).map((tool) => nameOf(read(named, tool, `${at}.tools`))) };
}
