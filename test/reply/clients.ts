/**
 * The real clients. Each `ask` gives what its client made of a reply, in one shape:
 * `{ parts, ids, deltas, stop, usage }`, where `stop` is `"stop"`, `"calls"` or `"length"`.
 */
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import Anthropic from "@anthropic-ai/sdk";
import * as ai from "ai";
import OpenAI from "openai";
import { schema } from "./upstreams.js";

export const protocols = ["openai-chat", "openai-responses", "anthropic"];
export const messages = [{ role: "user", content: "Hi" }];
export const openai = (baseURL) => new OpenAI({ baseURL, apiKey: "none", maxRetries: 0 });
export const anthropic = (baseURL) => new Anthropic({ baseURL, apiKey: "none", maxRetries: 0 });

const STOPS = { tool_calls: "calls", "tool-calls": "calls", tool_use: "calls", end_turn: "stop", max_tokens: "length" };
const stopOf = (reason) => STOPS[reason] ?? reason;

async function askChat(url, stream) {
  const request = { model: "m", messages };
  const deltas = [];
  let reasoning = "";
  const { choices, usage } = stream
    ? await openai(url)
        .chat.completions.stream(request)
        .on("content", (delta) => deltas.push(delta))
        .on("chunk", (chunk) => {
          reasoning += chunk.choices[0]?.delta.reasoning_content ?? "";
        })
        .finalChatCompletion()
    : await openai(url).chat.completions.create(request);
  const { message, finish_reason } = choices[0];
  if (!stream) reasoning = message.reasoning_content;
  const calls = message.tool_calls ?? [];
  return {
    parts: [
      ...(reasoning ? [["reasoning", reasoning]] : []),
      ...(message.content === null ? [] : [["text", message.content]]),
      ...calls.map((call) => ["call", call.function.name, JSON.parse(call.function.arguments)]),
    ],
    ids: calls.map((call) => call.id),
    deltas,
    stop: stopOf(finish_reason),
    usage: [usage?.prompt_tokens, usage?.completion_tokens],
  };
}

async function askResponses(url, stream) {
  const request = { model: "m", input: "Hi" };
  const deltas = [];
  const { output, status, usage } = stream
    ? await openai(url)
        .responses.stream(request)
        .on("response.output_text.delta", ({ delta }) => deltas.push(delta))
        .finalResponse()
    : await openai(url).responses.create(request);
  const ids = output.flatMap((item) => item.call_id ?? []);
  return {
    parts: output.map((item) => {
      if (item.type === "function_call") return ["call", item.name, JSON.parse(item.arguments)];
      return item.type === "message" ? ["text", item.content[0].text] : ["reasoning", item.summary[0].text];
    }),
    ids,
    deltas,
    stop: { incomplete: "length", completed: ids.length > 0 ? "calls" : "stop" }[status],
    usage: [usage?.input_tokens, usage?.output_tokens],
  };
}

async function askAnthropic(url, stream) {
  const request = { model: "m", max_tokens: 100, messages };
  const deltas = [];
  const { content, stop_reason, usage } = stream
    ? await anthropic(url)
        .messages.stream(request)
        .on("text", (delta) => deltas.push(delta))
        .finalMessage()
    : await anthropic(url).messages.create(request);
  return {
    parts: content.map((block) => {
      if (block.type === "tool_use") return ["call", block.name, block.input];
      return block.type === "text" ? ["text", block.text] : ["reasoning", block.thinking];
    }),
    ids: content.flatMap((block) => block.id ?? []),
    deltas,
    stop: stopOf(stop_reason),
    usage: [usage.input_tokens, usage.output_tokens],
  };
}

export const official = { "openai-chat": askChat, "openai-responses": askResponses, anthropic: askAnthropic };

export const aiModels = {
  "openai-chat": (baseURL) => createOpenAICompatible({ name: "test", baseURL })("m"),
  "openai-responses": (baseURL) => createOpenAI({ baseURL, apiKey: "none" }).responses("m"),
  anthropic: (baseURL) => createAnthropic({ baseURL, apiKey: "none" })("m"),
};

globalThis.AI_SDK_LOG_WARNINGS = false;

/** Also gives `ran`, the inputs of the tools that the SDK executed. */
export async function askAi(model, stream, { sdk = ai, ...settings } = {}) {
  const ran = [];
  const tool = sdk.tool({ inputSchema: sdk.jsonSchema(schema), execute: async (input) => ran.push(input) });
  const request = { model, prompt: "Hi", maxOutputTokens: 100, maxRetries: 0, tools: { weather: tool, time: tool } };
  const deltas = [];
  const result = stream
    ? sdk.streamText({ ...request, ...settings, onError() {} })
    : await sdk.generateText({ ...request, ...settings });
  const errors = [];
  for await (const part of stream ? result.fullStream : []) {
    if (part.type === "text-delta") deltas.push(part.text);
    if (part.type === "error") errors.push(part.error);
  }
  if (errors.length > 0) throw Object.assign(new Error(errors[0].message ?? JSON.stringify(errors[0])), { ran });
  const [content, usage] = [await result.content, await result.usage];
  return {
    parts: content.flatMap((part) => {
      if (part.type === "tool-call") return [["call", part.toolName, part.input]];
      return part.text === undefined ? [] : [[part.type, part.text]];
    }),
    ids: content.flatMap((part) => (part.type === "tool-call" ? part.toolCallId : [])),
    deltas,
    stop: stopOf(await result.finishReason),
    usage: [usage.inputTokens, usage.outputTokens],
    ran,
  };
}
