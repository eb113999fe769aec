/** A block as an output item of OpenAI Responses, and the names of the events that stream it. */
import { tryParse } from "../../shared/json.js";
import type { Tool } from "../../tools/definitions.js";
import type { Block } from "../blocks.js";
import { toEncryptedContent } from "./encrypted-content.js";

export interface ItemShape {
  readonly type: string;
  readonly idPrefix: string;
  /** Its content streams as `response.<event>.delta`, and is `field` in `response.<event>.done`. Absent: it comes whole. */
  readonly event?: string;
  readonly field: string;
  /** Prose is the one part in a list of the item's, which has events of its own. */
  readonly part?: { readonly list: "content" | "summary"; readonly event: string; readonly type: string };
}

export const SHAPES = {
  text: {
    type: "message",
    idPrefix: "msg",
    event: "output_text",
    field: "text",
    part: { list: "content", event: "content_part", type: "output_text" },
  },
  content: {
    type: "reasoning",
    idPrefix: "rs",
    event: "reasoning_text",
    field: "text",
    part: { list: "content", event: "content_part", type: "reasoning_text" },
  },
  summary: {
    type: "reasoning",
    idPrefix: "rs",
    event: "reasoning_summary_text",
    field: "text",
    part: { list: "summary", event: "reasoning_summary_part", type: "summary_text" },
  },
  function: { type: "function_call", idPrefix: "fc", event: "function_call_arguments", field: "arguments" },
  custom: { type: "custom_tool_call", idPrefix: "ctc", event: "custom_tool_call_input", field: "input" },
  search: { type: "tool_search_call", idPrefix: "tsc", field: "arguments" },
} satisfies Record<string, ItemShape>;

/** An object's JSON without its braces. */
export const fieldsOf = (value: object): string => JSON.stringify(value).slice(1, -1);

/** A block's item, as JSON text. A stream repeats its content four times, so that is serialised only once. */
export class Item {
  readonly id: string;
  #content: string | undefined;
  #ended: string | undefined;

  constructor(
    readonly block: Block,
    readonly shape: ItemShape,
    responseKey: string,
    /** The tool that a call names, if it was declared. */
    private readonly tool: Tool | undefined,
  ) {
    this.id = `${shape.idPrefix}_${responseKey}${block.index}`;
  }

  /** The model may have written the namespace into the name, where a client cannot find its tool by it. */
  get name(): string {
    return this.tool?.ownName ?? this.block.name;
  }

  /** The content as a JSON string, once no more of it will come. */
  get content(): string {
    this.#content ??= JSON.stringify(this.block.content);
    return this.#content;
  }

  /** The item as it begins, with no content. */
  get begun(): string {
    return this.#json("in_progress", '""', "", "");
  }

  /** The item once no more of it will come. */
  get ended(): string {
    const { kind, status, content } = this.block;
    this.#ended ??= this.#json(
      status === "complete" ? "completed" : "incomplete",
      this.content,
      this.part(this.content),
      kind === "reasoning" ? `,"encrypted_content":"${toEncryptedContent(content)}"` : "",
    );
    return this.#ended;
  }

  /** The part that holds prose, given as a JSON string. */
  part(content: string): string {
    const lists = this.block.kind === "text" ? ',"annotations":[],"logprobs":[]' : "";
    return `{"type":"${this.shape.part?.type}","text":${content}${lists}}`;
  }

  #json(status: string, content: string, part: string, more: string): string {
    const { block, shape } = this;
    const common = `"type":"${shape.type}","id":"${this.id}","status":"${status}"`;
    if (shape === SHAPES.search)
      return `{${common},${fieldsOf({ call_id: block.id, execution: "client", arguments: tryParse(block.content) ?? {} })}}`;
    if (!shape.part) {
      const call = fieldsOf({ call_id: block.id, namespace: this.tool?.namespace, name: this.name });
      return `{${common},${call},"${shape.field}":${content}}`;
    }
    const others = block.kind === "text" ? ',"role":"assistant"' : shape.part.list === "summary" ? "" : ',"summary":[]';
    return `{${common}${others},"${shape.part.list}":[${part}]${more}}`;
  }
}
