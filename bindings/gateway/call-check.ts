/** Checks what a model wrote against the request. No grammar is trusted for this: servers skip them, and they loosen. */
import type { Conversation, Tool } from "../protocols/conversation.js";
import { describe } from "../shared/errors.js";
import type { ToolCall } from "../shared/events.js";
import type { JsonObject } from "../shared/json.js";
import type { Warning } from "../shared/warnings.js";
import { findTool, type Tools } from "../tools/definitions.js";
import { callableTools } from "./tools.js";
import { fitsSchema } from "./validation/validate.js";

/** Says what is wrong with a complete call, if anything is. */
export type CallCheck = (call: ToolCall) => string | undefined;

type Warn = (warning: Warning<string>) => void;

/** A text passes where the schema cannot be checked, with a warning that names `what` the schema is of. */
export function passes(json: string, schema: JsonObject, what: string, warn: Warn): boolean {
  const fits = fitsSchema(json, schema);
  if (fits === undefined) warn({ code: "unchecked", message: `Part of the schema of ${what} could not be checked.` });
  return fits !== false;
}

/** Finds the callable tool that a model means by a name. A tool in a namespace has several. */
export function toolFinder(callable: readonly Tool[], declared: Tools): (name: string) => Tool | undefined {
  const definitionOf = (name: string) => findTool(declared, name)?.definition;
  return (name) => {
    const definition = definitionOf(name);
    return (
      callable.find((tool) => tool.name === name) ??
      (definition && callable.find((tool) => definitionOf(tool.name) === definition))
    );
  };
}

/** `undefined` where the request allows any call. */
export function callCheck(conversation: Conversation, declared: Tools, warn: Warn): CallCheck | undefined {
  const callable = callableTools(conversation);
  const isChoice = conversation.toolChoice.mode !== "auto" || conversation.toolChoice.only !== undefined;
  if (!isChoice && !callable.some((tool) => tool.strict)) return undefined;
  const find = toolFinder(callable, declared);
  return ({ name, arguments: json }) => {
    const tool = find(name);
    if (!tool) return isChoice ? "tool_choice does not allow this tool" : undefined;
    const fits = !tool.strict || passes(json, tool.parameters ?? {}, describe(name), warn);
    return fits ? undefined : "the arguments do not fit the strict tool's schema";
  };
}
