/** A conversation's tools: which of them may be called, and their shape in a prompt or a request. */

import type { Conversation, Tool } from "../protocols/conversation.js";
import { badRequest, describe } from "../shared/errors.js";

/** The shape of Chat Completions, which chat templates take too. */
export const chatTool = ({ name, description, parameters }: Tool) => ({
  type: "function",
  function: { name, description, parameters },
});

/** Throws if `tool_choice` asks for a call that cannot be made. */
export function callableTools({ tools, toolChoice: { mode, only } }: Conversation): Tool[] {
  if (mode === "none") return [];
  const declared = new Set(tools.map((tool) => tool.name));
  const missing = only?.find((name) => !declared.has(name));
  if (missing !== undefined)
    throw badRequest("tool_choice", `${describe(missing)} is not among the tools that the model can call.`);
  const allowed = new Set(only ?? declared);
  if (mode === "required" && allowed.size === 0)
    throw badRequest("tool_choice", "a call is required, but there is no tool that the model can call.");
  return tools.filter((tool) => allowed.has(tool.name));
}
