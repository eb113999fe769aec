/** OpenAI Chat Completions. It has one text and one reasoning string, so their blocks join. */

import { choice, flag } from "../../shared/checks.js";
import { randomId } from "../../shared/random.js";
import { checkTools, type Tools } from "../../tools/definitions.js";
import type { Block } from "../blocks.js";
import { customCalls } from "../custom-calls.js";
import { type Encoder, type EncoderOptions, publicEncoder, type Reply, type Usage, type Wire } from "../encoder.js";
import { openAiErrorBody } from "../openai-error.js";

export interface ChatEncoderOptions extends EncoderOptions {
  /** The field that carries reasoning. Default: `"reasoning_content"`. */
  reasoningField?: "reasoning_content" | "reasoning" | undefined;
  /** `false` leaves a stream's usage out. Its chunk has no choices, which a client that did not ask may trip over. */
  includeUsage?: boolean | undefined;
  /** The tools as declared, which say whether a call is to a `custom` tool. */
  tools?: Tools | null | undefined;
}

export const FINISH_REASONS = { stop: "stop", calls: "tool_calls", length: "length", filtered: "content_filter" };

export const createChatEncoder = (options: ChatEncoderOptions): Encoder => publicEncoder(chatWire, options);

export function chatWire(options: ChatEncoderOptions): Wire {
  const includeUsage = flag("includeUsage", options.includeUsage, true);
  const reasoningField = choice("reasoningField", options.reasoningField, ["reasoning_content", "reasoning"]);
  const id = randomId("chatcmpl-");
  const created = Math.floor(Date.now() / 1000);
  // All but the token is serialised once, not once a frame.
  const head = `data: {"id":"${id}","object":"chat.completion.chunk","created":${created},"model":${JSON.stringify(options.model)},"choices":`;
  const chunk = (delta: string, reason = "null") =>
    `${head}[{"index":0,"delta":${delta},"finish_reason":${reason}}]}\n\n`;
  const tools = options.tools ?? [];
  checkTools(tools);
  const { isCustom, contentFor } = customCalls(tools);
  const toolCall = ({ id, name, content }: Block) =>
    isCustom(name)
      ? { id, type: "custom", custom: { name, input: content } }
      : { id, type: "function", function: { name, arguments: content } };
  let callIndex = -1;
  const callChunk = (block: Block) =>
    chunk(`{"tool_calls":[{"index":${++callIndex},${JSON.stringify(toolCall(block)).slice(1)}]}`);
  /** A custom call goes in one chunk when it closes, since not every client joins its pieces. */
  let isWhole = false;

  return {
    start: () => chunk('{"role":"assistant"}'),
    holds: isCustom,
    contentFor,
    open(block) {
      isWhole = block.kind === "call" && isCustom(block.name);
      return block.kind === "call" && !isWhole ? callChunk(block) : "";
    },
    delta({ kind }) {
      if (isWhole) return undefined;
      const start = `${head}[{"index":0,"delta":{`;
      const end = '},"finish_reason":null}]}\n\n';
      if (kind === "call")
        return {
          beforeText: `${start}"tool_calls":[{"index":${callIndex},"function":{"arguments":"`,
          afterText: `"}}]${end}`,
        };
      return { beforeText: `${start}"${kind === "text" ? "content" : reasoningField}":"`, afterText: `"${end}` };
    },
    close: (block) => (isWhole ? callChunk(block) : ""),
    finish(reply) {
      const usage =
        reply.usage && includeUsage ? `${head}[],"usage":${JSON.stringify(chatUsage(reply.usage))}}\n\n` : "";
      return `${chunk("{}", `"${FINISH_REASONS[reply.outcome]}"`)}${usage}data: [DONE]\n\n`;
    },
    fail: (failure) => `data: ${openAiErrorBody(failure)}\n\n`,
    body(reply) {
      const calls = reply.blocks.filter((block) => block.kind === "call");
      const message = {
        role: "assistant",
        content: joined(reply, "text") || null,
        refusal: null,
        [reasoningField]: joined(reply, "reasoning") || undefined,
        tool_calls: calls.length > 0 ? calls.map(toolCall) : undefined,
      };
      return JSON.stringify({
        id,
        object: "chat.completion",
        created,
        model: options.model,
        choices: [{ index: 0, message, logprobs: null, finish_reason: FINISH_REASONS[reply.outcome] }],
        usage: reply.usage && chatUsage(reply.usage),
      });
    },
    errorBody: openAiErrorBody,
  };
}

function joined({ blocks }: Reply, kind: Block["kind"]): string {
  return blocks.map((block) => (block.kind === kind ? block.content : "")).join("");
}

function chatUsage({ inputTokens, outputTokens, cachedTokens, reasoningTokens }: Usage) {
  return {
    prompt_tokens: inputTokens,
    completion_tokens: outputTokens,
    total_tokens: inputTokens + outputTokens,
    prompt_tokens_details: cachedTokens === undefined ? undefined : { cached_tokens: cachedTokens },
    completion_tokens_details: reasoningTokens === undefined ? undefined : { reasoning_tokens: reasoningTokens },
  };
}
