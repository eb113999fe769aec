/** From what the parser read to what `render` takes, for the next turn. */
import { invalidOption } from "../../shared/checks.js";
import type { ParseResult, ToolCallSegment } from "../../shared/events.js";
import { isObjectText } from "../../shared/json.js";

/** An assistant's message in the shape of Chat Completions. */
export interface AssistantMessage {
  role: "assistant";
  content: string;
  reasoning_content?: string;
  tool_calls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
}

/** Every call is in the message, so that each can be answered. The arguments of one that is not complete never parse. */
export function toMessage(result: Pick<ParseResult, "content" | "reasoning" | "toolCalls">): AssistantMessage {
  if (!Array.isArray(result?.toolCalls)) throw invalidOption("toMessage's argument", "what parse returns", result);
  const { content, reasoning, toolCalls } = result;
  const calls = toolCalls.map((call) => ({
    id: call.id,
    type: "function" as const,
    function: { name: call.name, arguments: argumentsOf(call) },
  }));
  return {
    role: "assistant",
    content,
    ...(reasoning !== "" && { reasoning_content: reasoning }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

/** The parser closes arguments that were cut after a whole value. A message has no status to say that they were. */
function argumentsOf({ status, arguments: json, raw = "" }: ToolCallSegment): string {
  if (status === "complete") return json;
  const written = [json + raw, json.slice(0, json.lastIndexOf("}")), "{"];
  return written.find((text) => text.trim() !== "" && !isObjectText(text)) ?? "{";
}
