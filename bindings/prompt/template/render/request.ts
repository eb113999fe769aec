/** Reads what a caller passes to `render`, with the readers that the gateway and the parser use. */
import { readChatMessages } from "../../../protocols/chat/messages.js";
import type { Message } from "../../../protocols/conversation.js";
import { Refusal, ToolsiftError } from "../../../shared/errors.js";
import { isObject } from "../../../shared/json.js";
import { allTools, type Tools } from "../../../tools/definitions.js";
import { listTools } from "../../../tools/list.js";
import type { Tool } from "./conversation.js";

export const invalidMessages = (field: string, problem: string): ToolsiftError =>
  new ToolsiftError("invalid-messages", `${field}: ${problem}`);

export function readMessages(given: unknown): Message[] {
  try {
    const messages = readChatMessages(given);
    const attached = messages.find(({ parts }) => parts);
    if (!attached) return messages;
    const place = attached.parts?.findIndex((part) => typeof part !== "string");
    throw invalidMessages(`messages[${attached.at}].content[${place}]`, "only text can go into a prompt");
  } catch (error) {
    throw error instanceof Refusal ? new ToolsiftError("invalid-messages", error.message) : error;
  }
}

const invalidTools = (message: string) => new ToolsiftError("invalid-tools", message);

export function readTools(given: Tools | null | undefined): Tool[] {
  if (given === undefined || given === null) return [];
  const listed = listTools(given, ({ message }) => {
    throw invalidTools(message.replace(/, so .*\. Give/, ". Give"));
  });
  // The list leaves out a provider's own tools, such as a web search.
  const unnamed = Array.isArray(given) ? given.findIndex((entry) => allTools([entry]).length === 0) : -1;
  if (unnamed >= 0) throw invalidTools(`tools[${unnamed}] must be a function with a name`);
  return listed.map(({ name, description, parameters, definition }) => {
    // A definition in Chat's shape keeps its other fields and their order, as it does in transformers.
    const isChat = definition.name === name && !("type" in definition) && isObject(definition.parameters);
    return { ...(isChat && definition), name, description, parameters };
  });
}
