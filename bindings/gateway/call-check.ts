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

/** The tool that a model means by `name`, among `tools`. A tool in a namespace has several names. */
export function toolNamed(name: string, tools: readonly Tool[], declared: Tools): Tool | undefined {
  const definition = findTool(declared, name)?.definition;
  return tools.find((tool) => tool.name === name) ?? tools.find((tool) => tool.definition === definition);
}

/** `undefined` where the request allows any call. */
export function callCheck(conversation: Conversation, warn: Warn): CallCheck | undefined {
  const callable = callableTools(conversation);
  const { declaredTools } = conversation;
  const isChoice = conversation.toolChoice.mode !== "auto" || conversation.toolChoice.only !== undefined;
  if (!isChoice && !callable.some((tool) => tool.strict)) return undefined;
  return ({ name, arguments: json }) => {
    const tool = toolNamed(name, callable, declaredTools);
    if (!tool) return isChoice ? "tool_choice does not allow this tool" : undefined;
    const fits = !tool.strict || passes(json, tool.parameters ?? {}, describe(name), warn);
    return fits ? undefined : "the arguments do not fit the strict tool's schema";
  };
}
