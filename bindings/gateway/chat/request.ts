/** Turns a conversation into a request for a chat upstream, which renders the prompt and keeps constraints itself. */
import { attachmentLeftOut } from "../../protocols/attachments.js";
import { isWritten, writeChatMessages } from "../../protocols/chat/messages.js";
import type { Conversation } from "../../protocols/conversation.js";
import { ANY_OBJECT_SCHEMA } from "../../protocols/reading.js";
import { withOpenedReasoning } from "../../reply/splitter/opened-reasoning.js";
import { isObject } from "../../shared/json.js";
import type { Exchange, Plan } from "../exchange.js";
import type { Settings } from "../options.js";
import { callableTools, chatTool } from "../tools.js";
import type { UpstreamRequest } from "../upstream.js";

export const CHAT_PATH = "/v1/chat/completions";

export function planChat(conversation: Conversation, exchange: Exchange): Plan {
  const { settings, discovery, report } = exchange;
  const model = settings.model ?? conversation.model;
  const { messages, thinking } = conversation;
  const written = messages.flatMap(
    (message) => message.parts?.flatMap((part) => (typeof part === "string" ? [] : isWritten(part, message))) ?? [],
  );
  if (written.includes(false)) report.warn(attachmentLeftOut);
  // Chat Completions can set an effort, but has no way to say "think as you see fit".
  if (thinking?.value === true) report.ignored.add(thinking.field);
  const toolCalls = callableTools(conversation).length > 0;
  const parsing = { ...settings.parsing, format: discovery.chatFormat(model), toolCalls };
  return {
    model,
    request: requestFor(conversation, exchange),
    parsing: withOpenedReasoning(parsing, model, { ...settings.templateVariables, ...conversation.templateVariables }),
    hasImages: written.includes(true),
  };
}

function requestFor(conversation: Conversation, { settings, upstream }: Exchange): UpstreamRequest {
  const { messages, thinking, answerSchema } = conversation;
  const request = upstream.request(CHAT_PATH, {
    model: settings.model ?? conversation.model,
    messages: writeChatMessages(messages, true),
    ...toolFields(conversation),
    response_format: answerSchema && responseFormat(answerSchema.value),
    reasoning_effort: thinking?.value === true ? undefined : thinking && (thinking.value || "none"),
    max_tokens: conversation.maxTokens,
    ...settings.sampling,
    ...conversation.sampling,
    chat_template_kwargs: withDefaultVariables(conversation.templateVariables, settings),
    stream: true,
    stream_options: { include_usage: true },
  });
  settings.onPrompt?.(JSON.stringify(request.body));
  return request;
}

export const withDefaultVariables = (given: unknown, { templateVariables }: Settings): unknown =>
  Object.keys(templateVariables).length === 0 ? given : { ...templateVariables, ...(isObject(given) && given) };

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
