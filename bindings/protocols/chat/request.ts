/** Reads an OpenAI Chat Completions request, with the extensions that vLLM's and llama.cpp's clients send. */
import * as z from "zod";
import type { Conversation, Message, Part, Tool, ToolChoice } from "../conversation.js";
import { RequestError } from "../conversation.js";
import {
  ANY_OBJECT_SCHEMA,
  anyObject,
  contentOf,
  endsInPrefill,
  type FieldRules,
  list,
  listOrString,
  messageList,
  optional,
  pastCall,
  read,
  samplingFields,
  samplingOf,
  stopStrings,
  textOf,
  textPart,
  tokenLimit,
  toolName,
  typed,
  unreadFields,
  unsupported,
} from "../reading.js";

const content = listOrString(typed, textPart);
const name = optional(z.string());
const named = z.object({ function: z.object({ name: toolName }) });

const call = z.object({
  id: z.string(),
  function: z.object({ name: z.string(), arguments: optional(z.union([z.string(), anyObject])) }),
});

const message = z.discriminatedUnion(
  "role",
  [
    z.object({ role: z.enum(["system", "developer", "user"]), content, name }),
    z.object({ role: z.literal("tool"), content: optional(content), tool_call_id: z.string(), name }),
    z.object({
      role: z.literal("assistant"),
      content: optional(content),
      refusal: optional(z.string()),
      reasoning_content: optional(z.string()),
      reasoning: optional(z.string()),
      tool_calls: optional(list(call)),
      function_call: optional(z.never("is not supported. Use tool_calls.")),
    }),
  ],
  "expected a message whose role is system, developer, user, assistant or tool",
);

const request = z.object({
  model: optional(z.string()),
  messages: messageList(message),
  stream: optional(z.boolean()),
  stream_options: optional(z.object({ include_usage: optional(z.boolean()) })),
  tools: optional(list(typed)),
  tool_choice: optional(z.union([z.string(), typed])),
  parallel_tool_calls: optional(z.boolean()),
  response_format: optional(typed),
  stop: stopStrings,
  max_tokens: tokenLimit,
  max_completion_tokens: tokenLimit,
  n: optional(z.literal(1, "must be 1. Send one request for each choice.")),
  modalities: optional(list(z.literal("text", "only text can be generated."))),
  reasoning_effort: optional(z.string()),
  chat_template_kwargs: optional(anyObject),
  continue_final_message: optional(z.boolean()),
  add_generation_prompt: optional(z.boolean()),
  ...samplingFields,
});

const OWN_CONSTRAINT = "is not supported. Use response_format or strict tools.";
const NO_LOGPROBS = "log probabilities are not supported.";

const RULES: FieldRules = {
  harmless: ["user", "metadata", "safety_identifier", "service_tier", "prompt_cache_key", "prompt_cache_retention"],
  refused: {
    logprobs: NO_LOGPROBS,
    top_logprobs: NO_LOGPROBS,
    audio: "only text can be generated.",
    functions: "is not supported. Use tools.",
    function_call: "is not supported. Use tool_choice.",
    web_search_options: "web search is not supported.",
    moderation: "is not supported.",
    chat_template: "a request cannot choose the chat template.",
    ...Object.fromEntries(
      ["grammar", "json_schema", "structured_outputs", "guided_json", "guided_regex", "guided_choice", "guided_grammar"] //
        .map((field) => [field, OWN_CONSTRAINT]),
    ),
  },
};

export function readChatRequest(body: unknown): Conversation {
  const ignored = unreadFields(body, request, RULES);
  const given = read(request, body);
  const messages = given.messages.map((each, index) => readMessage(each, `messages[${index}].content`));
  const continues = given.continue_final_message ?? (!given.add_generation_prompt && endsInPrefill(messages));
  if (continues && !endsInPrefill(messages))
    throw new RequestError("continue_final_message", "the last message must be an assistant's, with no calls.");
  if (!continues && given.add_generation_prompt === false) ignored.push("add_generation_prompt");
  return {
    model: given.model,
    stream: given.stream ?? false,
    messages,
    continues,
    tools: (given.tools ?? []).map((tool, index) => readTool(tool, `tools[${index}]`)),
    toolChoice: readToolChoice(given.tool_choice),
    parallelCalls: given.parallel_tool_calls ?? true,
    answerSchema: given.response_format && readAnswerSchema(given.response_format),
    stop: given.stop ?? [],
    thinking: given.reasoning_effort ? { field: "reasoning_effort", value: given.reasoning_effort } : undefined,
    maxTokens: given.max_completion_tokens ?? given.max_tokens,
    sampling: samplingOf(given),
    templateVariables: given.chat_template_kwargs,
    includeUsage: given.stream_options?.include_usage ?? false,
    ignored,
  };
}

function readMessage(given: z.output<typeof message>, at: string): Message {
  const parts = (given.content ?? []).map((part, index) => readPart(part, `${at}[${index}]`));
  if (given.role === "tool") return { ...given, content: contentOf(parts) };
  if (given.role !== "assistant")
    return { ...given, role: given.role === "user" ? "user" : "system", content: contentOf(parts) };
  const calls = (given.tool_calls ?? []).map(({ id, function: { name, arguments: json = "{}" } }) =>
    pastCall(id, name, typeof json === "string" ? json : JSON.stringify(json)),
  );
  const reasoning = given.reasoning_content || given.reasoning;
  return {
    role: "assistant",
    content: textOf(parts, at) || (given.refusal ?? ""),
    ...(reasoning && { reasoning_content: reasoning }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

const text = z.object({ text: z.string() });
const refusal = z.object({ refusal: z.string() });
const image = z.object({ image_url: z.object({ url: z.string(), detail: optional(z.string()) }) });

function readPart(part: z.output<typeof typed>, at: string): Part {
  if (part.type === "text") return textPart(read(text, part, at).text);
  if (part.type === "refusal") return textPart(read(refusal, part, at).refusal);
  if (part.type === "image_url") return { type: "image_url", ...read(image, part, at) };
  throw unsupported(at, part.type);
}

const functionTool = z.object({
  function: z.object({
    name: toolName,
    description: optional(z.string()),
    parameters: optional(anyObject),
    strict: optional(z.boolean()),
  }),
});

function readTool(tool: z.output<typeof typed>, at: string): Tool {
  if (tool.type !== "function") throw unsupported(`${at}.type`, tool.type);
  return read(functionTool, tool, at).function;
}

const allowedTools = z.object({
  allowed_tools: z.object({ mode: z.enum(["auto", "required"]), tools: list(named) }),
});

function readToolChoice(choice: z.output<typeof request>["tool_choice"] = "auto"): ToolChoice {
  const at = "tool_choice";
  if (typeof choice === "string") return { mode: read(z.enum(["auto", "none", "required"]), choice, at) };
  if (choice.type === "function") return { mode: "required", only: [read(named, choice, at).function.name] };
  if (choice.type !== "allowed_tools") throw unsupported(at, choice.type);
  const { mode, tools } = read(allowedTools, choice, at).allowed_tools;
  return { mode, only: tools.map((tool) => tool.function.name) };
}

const schemaFormat = z.object({ json_schema: z.object({ schema: optional(anyObject) }) });

function readAnswerSchema(format: z.output<typeof typed>): Conversation["answerSchema"] {
  const field = "response_format";
  if (format.type === "text") return undefined;
  if (format.type === "json_object") return { field, value: ANY_OBJECT_SCHEMA };
  if (format.type !== "json_schema") throw unsupported(field, format.type);
  return { field, value: read(schemaFormat, format, field).json_schema.schema ?? ANY_OBJECT_SCHEMA };
}

const forwarded = z.object({
  ...request.pick({ model: true, stream: true, stop: true, parallel_tool_calls: true, tool_choice: true }).shape,
  messages: messageList(anyObject),
  tools: optional(list(anyObject)),
  n: optional(z.int().positive()),
});

/** The few fields that matter in a request that goes on whole to a chat upstream, which judges the rest. */
export const readForwardedChatRequest = (body: unknown) => read(forwarded, body);
