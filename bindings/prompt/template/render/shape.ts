/** Writes a conversation as the `messages` and `tools` variables, in the shape that one template reads. */
import type { JsonObject } from "../../../shared/json.js";
import type { Variables } from "../jinja/index.js";
import { type Call, type Conversation, type Message, mapCalls, type Tool } from "./conversation.js";

/** The choices for each thing that templates disagree on, likeliest first. */
export const choices = {
  content: ["string", "parts"],
  /** Whether an assistant's message has its reasoning field even when that is empty. */
  emptyReasoning: [false, true],
  tools: ["wrapped", "flat"],
  /** Whether a tool that lacks a description or parameters is given empty ones. */
  fillTools: [false, true],
  calls: ["wrapped", "flat"],
  arguments: ["object", "string"],
  /** The content of a message that has only calls. */
  noText: ["", null],
  /** As the client gave them, nine letters and digits, or `functions.NAME:0`. */
  ids: ["given", "nine", "named"],
  /** Where reasoning goes beside text, and beside calls. "part" is a part of the content. */
  reasoning: ["reasoning_content", "reasoning", "thinking", "thought", "part"],
  callReasoning: ["reasoning_content", "reasoning", "thinking", "thought", "tool_plan", "part"],
} as const;

export type Shape = { readonly [Key in keyof typeof choices]: (typeof choices)[Key][number] };

export const likeliestShape = Object.fromEntries(
  Object.entries(choices).map(([key, [first]]) => [key, first]),
) as Shape;

export function toVariables({ messages, tools }: Conversation, shape: Shape): Variables {
  const withIds =
    shape.ids === "given" ? messages : mapCalls(messages, (each, index) => ({ ...each, id: idOf(each, index, shape) }));
  return {
    messages: withIds.map((each) => writeMessage(each, shape)),
    tools: tools.length > 0 ? tools.map((tool) => writeTool(tool, shape)) : null,
  };
}

/** An id depends only on what came before it, so it stays the same as the conversation grows. */
function idOf({ id, name }: Call, index: number, { ids }: Shape): string {
  if (ids === "named") return `functions.${name}:${index}`;
  return ids === "nine" && !/^[a-zA-Z0-9]{9}$/.test(id) ? `call${index.toString(36).padStart(5, "0")}` : id;
}

function writeMessage({ role, text, reasoning, calls, answers, callId, extra }: Message, shape: Shape): JsonObject {
  const field = calls.length > 0 ? shape.callReasoning : shape.reasoning;
  const thinks = role === "assistant" && (reasoning !== "" || shape.emptyReasoning);
  const parts = text === "" ? [] : [{ type: "text", text }];
  let content: unknown = shape.content === "parts" ? parts : text;
  if (thinks && field === "part") content = [{ type: "thinking", thinking: reasoning }, ...parts];
  else if (calls.length > 0 && text === "" && shape.noText === null) content = null;
  const written: Record<string, unknown> = extra ? { role, content, ...extra } : { role, content };
  if (thinks && field !== "part") written[field] = reasoning;
  if (calls.length > 0) written.tool_calls = calls.map((each) => writeCall(each, shape));
  if (answers || callId !== undefined) written.tool_call_id = answers?.id ?? callId;
  if (answers) written.name = answers.name;
  return written;
}

function writeCall({ id, name, arguments: values, json }: Call, shape: Shape): JsonObject {
  const called = { name, arguments: shape.arguments === "string" ? json : values };
  return shape.calls === "flat" ? { id, ...called } : { id, type: "function", function: called };
}

function writeTool(tool: Tool, shape: Shape): JsonObject {
  const parameters = shape.fillTools && {
    type: "object",
    properties: {},
    ...(tool.parameters as JsonObject | undefined),
  };
  const definition = parameters ? { ...tool, description: tool.description ?? "", parameters } : tool;
  return shape.tools === "flat" ? definition : { type: "function", function: definition };
}
