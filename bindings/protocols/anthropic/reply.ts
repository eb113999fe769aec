/**
 * Anthropic Messages. Its client closes unfinished arguments by itself, so arguments that do not parse are no
 * guard here: only the stop reason and the place of a block's stop event keep a broken call from running.
 */

import { isObjectText } from "../../shared/json.js";
import { randomId } from "../../shared/random.js";
import type { Block } from "../blocks.js";
import {
  type Encoder,
  type EncoderOptions,
  type Failure,
  OVERFLOW_CODE,
  publicEncoder,
  type Reply,
  type Usage,
  type Wire,
} from "../encoder.js";

const DELTA_HEADS = {
  text: '{"type":"text_delta","text":"',
  reasoning: '{"type":"thinking_delta","thinking":"',
  call: '{"type":"input_json_delta","partial_json":"',
};

const STOP_REASONS = { stop: "end_turn", calls: "tool_use", length: "max_tokens", filtered: "refusal" };

const ERROR_TYPES: Readonly<Record<number, string>> = {
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  503: "overloaded_error",
  529: "overloaded_error",
};

export const createAnthropicEncoder = (options: EncoderOptions): Encoder => publicEncoder(anthropicWire, options);

export function anthropicWire(options: EncoderOptions): Wire {
  const envelope = { id: randomId("msg_"), type: "message", role: "assistant", model: options.model };

  return {
    spellId: (id) => id.replace(/[^\w-]/g, "_"),
    start: () =>
      frame("message_start", {
        message: { ...envelope, content: [], stop_reason: null, stop_sequence: null, usage: anthropicUsage() },
      }),
    open: (block) => frame("content_block_start", { index: block.index, content_block: contentBlock(block) }),
    delta: (block) => ({ beforeText: deltaStart(block) + DELTA_HEADS[block.kind], afterText: '"}}\n\n' }),
    close(block) {
      // An eager tool runner starts a stopped call as soon as another block opens, so a broken one stops last.
      if (isBrokenCall(block)) return "";
      // Without a signature, the AI SDK leaves the reasoning out of its next request.
      const signature =
        block.kind === "reasoning" ? `${deltaStart(block)}{"type":"signature_delta","signature":""}}\n\n` : "";
      return signature + stopFrame(block);
    },
    finish: (reply) =>
      reply.blocks.filter(isBrokenCall).map(stopFrame).join("") +
      frame("message_delta", { delta: stop(reply), usage: anthropicUsage(reply.usage) }) +
      frame("message_stop", {}),
    fail: (failure) => `event: error\ndata: ${anthropicErrorBody(failure)}\n\n`,
    body: (reply) =>
      withField(
        { ...envelope, ...stop(reply), usage: anthropicUsage(reply.usage) },
        "content",
        `[${reply.blocks.map(wholeBlock).join(",")}]`,
      ),
    errorBody: anthropicErrorBody,
  };
}

function frame(type: string, fields: object): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
}

function deltaStart({ index }: Block): string {
  return `event: content_block_delta\ndata: {"type":"content_block_delta","index":${index},"delta":`;
}

function stopFrame({ index }: Block): string {
  return frame("content_block_stop", { index });
}

function contentBlock({ kind, id, name, content }: Block): object {
  if (kind === "call") return { type: "tool_use", id, name, input: {} };
  return kind === "text" ? { type: "text", text: content } : { type: "thinking", thinking: content, signature: "" };
}

/** Arguments are spliced in as text, which keeps their key order and the spelling of their numbers. */
function wholeBlock(block: Block): string {
  if (block.kind !== "call" || !isObjectText(block.content)) return JSON.stringify(contentBlock(block));
  return withField({ type: "tool_use", id: block.id, name: block.name }, "input", block.content);
}

function withField(value: object, key: string, json: string): string {
  return `${JSON.stringify(value).slice(0, -1)},"${key}":${json}}`;
}

function isBrokenCall({ kind, status }: Block): boolean {
  return kind === "call" && status !== "complete";
}

function stop({ blocks, outcome, stopSequence }: Reply) {
  if (outcome === "stop" && stopSequence !== undefined)
    return { stop_reason: "stop_sequence", stop_sequence: stopSequence || null };
  // Under `end_turn` too, the AI SDK would run a malformed call's empty stand-in.
  const reason = blocks.some(isBrokenCall) ? "length" : outcome;
  return { stop_reason: STOP_REASONS[reason], stop_sequence: (reason === "length" && stopSequence) || null };
}

/** Clients fail without usage, so an unknown one is zeros. Here cached tokens are no part of `input_tokens`. */
function anthropicUsage({ inputTokens, outputTokens, cachedTokens }: Usage = { inputTokens: 0, outputTokens: 0 }) {
  return {
    input_tokens: Math.max(0, inputTokens - (cachedTokens ?? 0)),
    output_tokens: outputTokens,
    cache_read_input_tokens: cachedTokens,
  };
}

/** The protocol has no codes, so Claude Code knows an overflow by these words. */
const OVERFLOW_WORDS = "prompt is too long";

export function anthropicErrorBody({ message: given, status = 500, code }: Failure): string {
  const message = code === OVERFLOW_CODE && !given.startsWith(OVERFLOW_WORDS) ? `${OVERFLOW_WORDS}: ${given}` : given;
  const type = ERROR_TYPES[status] ?? (status < 500 ? "invalid_request_error" : "api_error");
  return JSON.stringify({ type: "error", error: { type, message } });
}
