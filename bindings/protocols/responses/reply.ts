/** OpenAI Responses. Each block is an output item, and the terminal event repeats them all. */

import { choice } from "../../shared/checks.js";
import { randomId } from "../../shared/random.js";
import type { Block } from "../blocks.js";
import { createEncoder, type Encoder, type EncoderOptions, type Reply, type Usage } from "../encoder.js";
import { openAiError, openAiErrorBody } from "../openai-error.js";

export interface ResponsesEncoderOptions extends EncoderOptions {
  /** Where a reasoning item holds its text. Default: `"summary"`, the only one that the AI SDK shows. */
  reasoningAs?: "summary" | "content" | undefined;
}

/** How an item holds its prose: the names of its events and fields. */
interface ProseShape {
  readonly list: "content" | "summary";
  readonly partEvent: string;
  readonly textEvent: string;
  readonly partType: string;
}

const PROSE = {
  text: { list: "content", partEvent: "content_part", textEvent: "output_text", partType: "output_text" },
  content: { list: "content", partEvent: "content_part", textEvent: "reasoning_text", partType: "reasoning_text" },
  summary: {
    list: "summary",
    partEvent: "reasoning_summary_part",
    textEvent: "reasoning_summary_text",
    partType: "summary_text",
  },
} satisfies Record<string, ProseShape>;

const ITEM_PREFIXES = { text: "msg", reasoning: "rs", call: "fc" };

export function createResponsesEncoder(options: ResponsesEncoderOptions): Encoder {
  const reasoningShape = PROSE[choice("reasoningAs", options.reasoningAs, ["summary", "content"])];
  const key = randomId("");
  const createdAt = Math.floor(Date.now() / 1000);
  let sequence = 0;
  /** The fields that tie an event to the open item, and the name and last fields of its deltas. */
  let address = "";
  let deltaType = "";
  let logprobs = "";

  const shapeOf = (block: Block) => (block.kind === "text" ? PROSE.text : reasoningShape);
  const itemId = (block: Block) => `${ITEM_PREFIXES[block.kind]}_${key}${block.index}`;
  const frame = (type: string, fields: string) =>
    `event: ${type}\ndata: {"type":"${type}","sequence_number":${sequence++},${fields}}\n\n`;
  const responseFrame = (type: string, value: object) => frame(`response.${type}`, fieldsOf({ response: value }));
  const itemFrame = (stage: string, block: Block, value: object) =>
    frame(`response.output_item.${stage}`, fieldsOf({ output_index: block.index, item: value }));
  const partFrame = (stage: string, block: Block) =>
    frame(`response.${shapeOf(block).partEvent}.${stage}`, `${address},${fieldsOf({ part: part(block) })}`);

  function part(block: Block) {
    const annotations = block.kind === "text" ? [] : undefined;
    return { type: shapeOf(block).partType, text: block.content, annotations, logprobs: annotations };
  }

  function item(block: Block, status = block.status === "complete" ? "completed" : "incomplete") {
    const common = { id: itemId(block), status };
    if (block.kind === "call")
      return { type: "function_call", ...common, call_id: block.id, name: block.name, arguments: block.content };
    const parts = { [shapeOf(block).list]: status === "in_progress" ? [] : [part(block)] };
    if (block.kind === "text") return { type: "message", ...common, role: "assistant", ...parts };
    return { type: "reasoning", ...common, summary: [], ...parts };
  }

  function response(status: string, blocks: readonly Block[], usage?: Usage) {
    return {
      id: `resp_${key}`,
      object: "response",
      created_at: createdAt,
      model: options.model,
      status,
      error: null,
      incomplete_details: status === "incomplete" ? { reason: "max_output_tokens" } : null,
      output: blocks.map((block) => item(block)),
      usage: usage && responsesUsage(usage),
    };
  }

  const ended = ({ outcome, blocks, usage }: Reply) =>
    response(outcome === "length" ? "incomplete" : "completed", blocks, usage);

  return createEncoder(
    {
      start() {
        const empty = response("in_progress", []);
        return responseFrame("created", empty) + responseFrame("in_progress", empty);
      },
      open(block) {
        const added = itemFrame("added", block, item(block, "in_progress"));
        address = fieldsOf({ item_id: itemId(block), output_index: block.index });
        logprobs = block.kind === "text" ? ',"logprobs":[]' : "";
        deltaType = `response.${block.kind === "call" ? "function_call_arguments" : shapeOf(block).textEvent}.delta`;
        if (block.kind === "call") return added;
        address += `,"${shapeOf(block).list}_index":0`;
        return added + partFrame("added", block);
      },
      delta: (_block, text) => frame(deltaType, `${address},"delta":${JSON.stringify(text)}${logprobs}`),
      close(block) {
        const isCall = block.kind === "call";
        const whole = isCall ? { name: block.name, arguments: block.content } : { text: block.content };
        const done = frame(deltaType.replace(/delta$/, "done"), `${address},${fieldsOf(whole)}${logprobs}`);
        return done + (isCall ? "" : partFrame("done", block)) + itemFrame("done", block, item(block));
      },
      finish(reply) {
        const last = ended(reply);
        return responseFrame(last.status, last);
      },
      fail(message, status, blocks) {
        const error = openAiError(message, status);
        const { code, param } = error;
        // Clients differ on where they look for the fields, and `failed` alone makes none of them throw.
        const first = frame("error", fieldsOf({ code, message, param, error }));
        return first + responseFrame("failed", { ...response("failed", blocks), error: { code, message } });
      },
      body: (reply) => JSON.stringify(ended(reply)),
      errorBody: openAiErrorBody,
    },
    options,
  );
}

/** An object's JSON without its braces. */
function fieldsOf(value: object): string {
  return JSON.stringify(value).slice(1, -1);
}

function responsesUsage({ inputTokens, outputTokens, cachedTokens = 0, reasoningTokens = 0 }: Usage) {
  return {
    input_tokens: inputTokens,
    input_tokens_details: { cached_tokens: cachedTokens },
    output_tokens: outputTokens,
    output_tokens_details: { reasoning_tokens: reasoningTokens },
    total_tokens: inputTokens + outputTokens,
  };
}
