/** Turns a conversation into a request for a chat upstream, which renders the prompt and keeps constraints itself. */
import { attachmentLeftOut } from "../../protocols/attachments.js";
import { isWritten, writeChatMessages } from "../../protocols/chat/messages.js";
import type { Conversation } from "../../protocols/conversation.js";
import { OVERFLOW_CODE } from "../../protocols/encoder.js";
import { ANY_OBJECT_SCHEMA } from "../../protocols/reading.js";
import { withOpenedReasoning } from "../../reply/splitter/opened-reasoning.js";
import type { Steering } from "../../reply/splitter/steering.js";
import { UpstreamError } from "../../reply/upstream/records.js";
import type { Exchange, Plan } from "../exchange.js";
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
    request: requestFor(conversation, true, exchange),
    parsing: withOpenedReasoning(parsing, model, conversation.templateVariables),
    steering: written.includes(true) ? withoutImagesIfRefused(conversation, exchange) : undefined,
  };
}

function requestFor(conversation: Conversation, images: boolean, { settings, upstream }: Exchange): UpstreamRequest {
  const { messages, thinking, answerSchema } = conversation;
  const request = upstream.request(CHAT_PATH, {
    model: settings.model ?? conversation.model,
    messages: writeChatMessages(messages, images),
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
  return request;
}

/** As in llama.cpp's "image input is not supported", and vLLM's "is not a multimodal model". */
const ABOUT_IMAGES = /image|multi-?modal|\bvision|content must be a string/i;

/** A chat upstream does not say whether its model can see, except by refusing an image. Then it is sent the notes. */
function withoutImagesIfRefused(conversation: Conversation, exchange: Exchange): Steering {
  let hasImages = true;
  return {
    watches: "calls",
    event: (event) => [event],
    end: () => [],
    refused(error) {
      if (!hasImages || !(error instanceof UpstreamError) || !ABOUT_IMAGES.test(error.message)) return undefined;
      // An overflow must reach the agent, which then compacts its history, and a busy server its retries.
      if (error.upstreamCode === OVERFLOW_CODE || error.status === 429) return undefined;
      hasImages = false;
      exchange.report.warn(attachmentLeftOut);
      const source = () => exchange.upstream.start(requestFor(conversation, false, exchange), exchange.request.signal);
      return { parsing: {}, source };
    },
  };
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
