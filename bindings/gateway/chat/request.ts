/** Turns a conversation into a request for a chat upstream, which renders the prompt and keeps constraints itself. */
import { attachmentLeftOut } from "../../protocols/attachments.js";
import { isWritten, writeChatMessages } from "../../protocols/chat/messages.js";
import type { Conversation } from "../../protocols/conversation.js";
import { ANY_OBJECT_SCHEMA } from "../../protocols/reading.js";
import type { Exchange, Plan } from "../exchange.js";
import { callableTools, chatTool } from "../tools.js";

export const CHAT_PATH = "/v1/chat/completions";

export function planChat(conversation: Conversation, { settings, discovery, upstream, report }: Exchange): Plan {
  const model = settings.model ?? conversation.model;
  const { messages, thinking, answerSchema } = conversation;
  if (messages.some((message) => message.parts?.some((part) => !isWritten(part, message))))
    report.warn(attachmentLeftOut);
  // Chat Completions can set an effort, but has no way to say "think as you see fit".
  if (thinking?.value === true) report.ignored.add(thinking.field);
  const request = upstream.request(CHAT_PATH, {
    model,
    messages: writeChatMessages(messages, true),
    ...toolFields(conversation),
    response_format: answerSchema && responseFormat(answerSchema.value),
    reasoning_effort: thinking?.value === true ? undefined : thinking && (thinking.value || "none"),
    max_tokens: conversation.maxTokens,
    ...conversation.sampling,
    chat_template_kwargs: conversation.templateVariables,
    stream: true,
    stream_options: { include_usage: true },
  });
  settings.onPrompt?.(request.body);
  const toolCalls = callableTools(conversation).length > 0;
  return { model, request, parsing: { ...settings.parsing, format: discovery.chatFormat(model), toolCalls } };
}

/** Few providers take a list of allowed tools, so the others are left out. */
function toolFields(conversation: Conversation): object {
  const { mode, only } = conversation.toolChoice;
  const tools = mode === "none" ? conversation.tools : callableTools(conversation);
  if (tools.length === 0) return {};
  const isNamed = mode === "required" && only?.length === 1;
  return {
    tools: tools.map((tool) => ({
      type: "function",
      function: { ...chatTool(tool).function, strict: tool.strict || undefined },
    })),
    tool_choice: isNamed ? { type: "function", function: { name: only[0] } } : mode,
    parallel_tool_calls: conversation.parallelCalls ? undefined : false,
  };
}

const responseFormat = (schema: object) =>
  schema === ANY_OBJECT_SCHEMA
    ? { type: "json_object" }
    : { type: "json_schema", json_schema: { name: "answer", schema } };
