/** OpenAI Responses. Each block is an output item, and the terminal event repeats them all. */

import { choice, invalidOption } from "../../shared/checks.js";
import { isObject } from "../../shared/json.js";
import { randomId } from "../../shared/random.js";
import { checkTools, findTool, type Tool, type Tools } from "../../tools/definitions.js";
import type { Block } from "../blocks.js";
import { customCalls } from "../custom-calls.js";
import { type Encoder, type EncoderOptions, publicEncoder, type Reply, type Usage, type Wire } from "../encoder.js";
import { openAiError, openAiErrorBody } from "../openai-error.js";
import { echoOf } from "./echo.js";
import { fieldsOf, Item, SHAPES } from "./items.js";

export interface ResponsesEncoderOptions extends EncoderOptions {
  /** Where a reasoning item holds its text. Default: `"summary"`, the only one that the AI SDK shows. */
  reasoningAs?: "summary" | "content" | undefined;
  /** The tools as declared, which say whether a call is to a `custom` tool, or to one in a `namespace`. */
  tools?: Tools | null | undefined;
  /** The client's parsed request, whose settings each response object repeats. */
  request?: object | undefined;
}

const INCOMPLETE_REASONS: Partial<Record<Reply["outcome"], string>> = {
  length: "max_output_tokens",
  filtered: "content_filter",
};

export const createResponsesEncoder = (options: ResponsesEncoderOptions): Encoder =>
  publicEncoder(responsesWire, options);

export function responsesWire(options: ResponsesEncoderOptions): Wire {
  const reasoningShape = SHAPES[choice("reasoningAs", options.reasoningAs, ["summary", "content"])];
  const request = options.request ?? {};
  if (!isObject(request)) throw invalidOption("request", "an object", request);
  const tools = options.tools ?? [];
  checkTools(tools);
  const echo = echoOf(request);
  const key = randomId("");
  const createdAt = seconds();
  const counter = { next: 0 };
  const streamed: Item[] = [];
  /** The item that is streaming, the fields that tie an event to it, and the last field of its deltas. */
  let item: Item;
  let address = "";
  let logprobs = "";

  const frame = (type: string, fields: string) => `${frameStart(type)}${counter.next++}${fields && ","}${fields}}\n\n`;
  const responseFrame = (type: string, json: string) => frame(`response.${type}`, `"response":${json}`);
  const itemFrame = (stage: string, json: string) =>
    frame(`response.output_item.${stage}`, `"output_index":${item.block.index},"item":${json}`);
  const partFrame = (stage: string, content: string) =>
    item.shape.part
      ? frame(`response.${item.shape.part.event}.${stage}`, `${address},"part":${item.part(content)}`)
      : "";
  const { isCustom, contentFor } = customCalls(tools);

  function itemOf(block: Block): Item {
    const tool = block.kind === "call" ? findTool(tools, block.name) : undefined;
    const shapes = {
      text: SHAPES.text,
      reasoning: reasoningShape,
      call: tool?.kind === "custom" ? SHAPES.custom : isSearch(tool) ? SHAPES.search : SHAPES.function,
    };
    return new Item(block, shapes[block.kind], key, tool);
  }

  function response(status: string, blocks: readonly Block[], more?: object): string {
    const fields = {
      id: `resp_${key}`,
      object: "response",
      created_at: createdAt,
      completed_at: status === "completed" ? seconds() : null,
      model: options.model,
      status,
      error: null,
      incomplete_details: null,
      usage: null,
      ...more,
    };
    const items = blocks.map((block) => streamed[block.index] ?? itemOf(block));
    const output = items.map(({ ended }) => ended).join(",");
    const text = items.map(({ block, content }) => (block.kind === "text" ? content.slice(1, -1) : "")).join("");
    return `{${fieldsOf(fields)},"output":[${output}],"output_text":"${text}",${echo}}`;
  }

  const statusOf = ({ outcome }: Reply) => (INCOMPLETE_REASONS[outcome] ? "incomplete" : "completed");

  function ended(reply: Reply): string {
    const reason = INCOMPLETE_REASONS[reply.outcome];
    return response(statusOf(reply), reply.blocks, {
      incomplete_details: reason ? { reason } : null,
      usage: reply.usage ? responsesUsage(reply.usage) : null,
    });
  }

  return {
    repeatsProse: true,
    counter,
    holds: (name) => isCustom(name) || isSearch(findTool(tools, name)),
    contentFor,
    start() {
      const empty = response("in_progress", []);
      return responseFrame("created", empty) + responseFrame("in_progress", empty);
    },
    open(block) {
      item = itemOf(block);
      streamed.push(item);
      address = fieldsOf({ item_id: item.id, output_index: block.index });
      if (item.shape.part) address += `,"${item.shape.part.list}_index":0`;
      logprobs = block.kind === "text" ? ',"logprobs":[]' : "";
      return itemFrame("added", item.begun) + partFrame("added", '""');
    },
    delta: () =>
      item.shape.event === undefined
        ? undefined
        : {
            beforeNumber: frameStart(`response.${item.shape.event}.delta`),
            beforeText: `,${address},"delta":"`,
            afterText: `"${logprobs}}\n\n`,
          },
    close() {
      const { shape, content } = item;
      if (shape.event === undefined) return itemFrame("done", item.ended);
      const name = shape === SHAPES.function ? `,${fieldsOf({ name: item.name })}` : "";
      const done = frame(`response.${shape.event}.done`, `${address}${name},"${shape.field}":${content}${logprobs}`);
      return done + partFrame("done", content) + itemFrame("done", item.ended);
    },
    // Codex's idle timer ignores comments, and `openai` throws on an event that it does not know, such as `ping`.
    keepAlive: () => frame("keepalive", ""),
    finish: (reply) => responseFrame(statusOf(reply), ended(reply)),
    fail(failure, blocks) {
      const error = openAiError(failure);
      const { code, message, param } = error;
      // Clients differ on where they look for the fields, and `failed` alone makes none of them throw.
      const first = frame("error", fieldsOf({ code, message, param, error }));
      return first + responseFrame("failed", response("failed", blocks, { error: { code, message } }));
    },
    body: ended,
    errorBody: openAiErrorBody,
  };
}

/** A search that the client runs, for tools that it has kept back. */
const isSearch = (tool: Tool | undefined) => tool?.definition.type === "tool_search";

const frameStart = (type: string) => `event: ${type}\ndata: {"type":"${type}","sequence_number":`;

const seconds = () => Math.floor(Date.now() / 1000);

function responsesUsage({ inputTokens, outputTokens, cachedTokens = 0, reasoningTokens = 0 }: Usage) {
  return {
    input_tokens: inputTokens,
    input_tokens_details: { cached_tokens: cachedTokens, cache_write_tokens: 0 },
    output_tokens: outputTokens,
    output_tokens_details: { reasoning_tokens: reasoningTokens },
    total_tokens: inputTokens + outputTokens,
  };
}
