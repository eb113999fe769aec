/** Reads an OpenAI Chat Completions request, with the extensions that vLLM's and llama.cpp's clients send. */

import * as v from "valibot";
import { badRequest } from "../../shared/errors.js";
import type { JsonObject } from "../../shared/json.js";
import type { Conversation, ToolChoice } from "../conversation.js";
import { endsInPrefill } from "../history.js";
import {
  ANY_OBJECT_SCHEMA,
  anyObject,
  type FieldRules,
  messageList,
  modelName,
  optional,
  optionalFlag,
  optionalString,
  read,
  samplingFields,
  samplingOf,
  stopStrings,
  stringOrTyped,
  type Typed,
  toolName,
  typed,
  unreadFields,
  unsupported,
  wholeNumber,
} from "../reading.js";
import { customTool, functionTool, toolsOf } from "../tools.js";
import { readChatMessages } from "./messages.js";

/** llama.cpp's clients send -1 for no limit. */
const tokenLimit = optional(
  v.pipe(
    v.unknown(),
    v.transform((limit) => (limit === -1 ? undefined : limit)),
    optional(wholeNumber(1)),
  ),
);

/** The fields that matter even in a request that goes on whole to a chat upstream. */
const common = {
  model: modelName,
  stream: optionalFlag,
  tool_choice: optional(stringOrTyped),
  parallel_tool_calls: optionalFlag,
  stop: stopStrings,
  include_reasoning: optionalFlag,
};

const request = v.object({
  ...common,
  messages: v.unknown(),
  stream_options: optional(v.object({ include_usage: optionalFlag })),
  tools: optional(v.array(typed)),
  response_format: optional(typed),
  max_tokens: tokenLimit,
  max_completion_tokens: tokenLimit,
  n: optional(v.literal(1, "must be 1. Send one request for each choice.")),
  modalities: optional(v.array(v.literal("text", "only text can be generated."))),
  reasoning_effort: optionalString,
  chat_template_kwargs: optional(anyObject),
  continue_final_message: optionalFlag,
  add_generation_prompt: optionalFlag,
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

/** `source` is the JSON text that `body` was parsed from. */
export function readChatRequest(body: JsonObject, source?: string): Conversation {
  const ignored = unreadFields(body, request, RULES);
  const given = read(request, body);
  const messages = readChatMessages(given.messages, source);
  const continues = given.continue_final_message ?? (!given.add_generation_prompt && endsInPrefill(messages));
  if (continues && !endsInPrefill(messages))
    throw badRequest("continue_final_message", "the last message must be an assistant's, with no calls.");
  if (!continues && given.add_generation_prompt === false) ignored.push("add_generation_prompt");
  const declaredTools = given.tools ?? [];
  for (const [index, tool] of declaredTools.entries()) checkTool(tool, `tools[${index}]`);
  return {
    model: given.model,
    stream: given.stream ?? false,
    messages,
    continues,
    tools: toolsOf(declaredTools),
    declaredTools,
    toolChoice: readToolChoice(given.tool_choice),
    parallelCalls: given.parallel_tool_calls ?? true,
    answerSchema: given.response_format && readAnswerSchema(given.response_format),
    stop: given.stop ?? [],
    thinking: given.reasoning_effort ? { field: "reasoning_effort", value: given.reasoning_effort } : undefined,
    includeReasoning: given.include_reasoning,
    maxTokens: given.max_completion_tokens ?? given.max_tokens,
    sampling: samplingOf(given),
    templateVariables: given.chat_template_kwargs,
    includeUsage: given.stream_options?.include_usage ?? false,
    ignored,
  };
}

function checkTool(tool: Typed, at: string): void {
  if (tool.type === "function") read(functionTool, tool.function, `${at}.function`);
  else if (tool.type === "custom") read(customTool, tool.custom, `${at}.custom`);
  else throw unsupported(`${at}.type`, tool.type);
}

const named = v.object({ name: toolName });
const allowedTools = v.object({ mode: v.picklist(["auto", "required"]), tools: v.array(anyObject) });

function nameIn(choice: JsonObject, at: string): string {
  const kind = choice.type === "custom" ? "custom" : "function";
  return read(named, choice[kind], `${at}.${kind}`).name;
}

function readToolChoice(choice: string | Typed = "auto"): ToolChoice {
  const at = "tool_choice";
  if (typeof choice === "string") return { mode: read(v.picklist(["auto", "none", "required"]), choice, at) };
  if (choice.type === "function" || choice.type === "custom") return { mode: "required", only: [nameIn(choice, at)] };
  if (choice.type !== "allowed_tools") throw unsupported(at, choice.type);
  const { mode, tools } = read(allowedTools, choice.allowed_tools, `${at}.allowed_tools`);
  return { mode, only: tools.map((tool, index) => nameIn(tool, `${at}.allowed_tools.tools[${index}]`)) };
}

const schemaFormat = v.object({ json_schema: v.object({ schema: optional(anyObject) }) });

function readAnswerSchema(format: Typed): Conversation["answerSchema"] {
  const field = "response_format";
  if (format.type === "text") return undefined;
  if (format.type === "json_object") return { field, value: ANY_OBJECT_SCHEMA };
  if (format.type !== "json_schema") throw unsupported(field, format.type);
  return { field, value: read(schemaFormat, format, field).json_schema.schema ?? ANY_OBJECT_SCHEMA };
}

const forwarded = v.object({
  ...common,
  messages: messageList(anyObject),
  tools: optional(v.array(anyObject)),
  n: optional(wholeNumber(1)),
});

/** A chat upstream judges the rest of the request. */
export const readForwardedChatRequest = (body: JsonObject) => read(forwarded, body);
