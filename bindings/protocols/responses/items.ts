/** A block as an output item of OpenAI Responses, and the names of the events that stream it. */
import { isObject, tryParse } from "../../shared/json.js";
import { CUSTOM_INPUT, type Tool } from "../../tools/definitions.js";
import type { Block } from "../blocks.js";
import { toEncryptedContent } from "./encrypted-content.js";

export interface ItemShape {
  readonly type: string;
  readonly idPrefix: string;
  /** Its content streams as `response.<event>.delta`, and is `field` in `response.<event>.done`. */
  readonly event: string;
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
} satisfies Record<string, ItemShape>;

/** A custom tool's text: `{"input": "…"}`, or the only argument under another name, as in `{"patch": "…"}`. */
export function customInput(json: string): string | undefined {
  const members = tryParse(json);
  if (!isObject(members)) return undefined;
  const values = Object.values(members);
  const input = values.length === 1 ? values[0] : members[CUSTOM_INPUT];
  return typeof input === "string" ? input : undefined;
}

export class Item {
  readonly id: string;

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

  part(): object {
    const annotations = this.block.kind === "text" ? [] : undefined;
    return { type: this.shape.part?.type, text: this.block.content, annotations, logprobs: annotations };
  }

  value(status = this.block.status === "complete" ? "completed" : "incomplete"): object {
    const { block, shape } = this;
    const { content } = block;
    const common = { type: shape.type, id: this.id, status };
    if (!shape.part)
      return { ...common, call_id: block.id, namespace: this.tool?.namespace, name: this.name, [shape.field]: content };
    const begins = status === "in_progress";
    const parts = { [shape.part.list]: begins ? [] : [this.part()] };
    if (block.kind === "text") return { ...common, role: "assistant", ...parts };
    return { ...common, summary: [], ...parts, encrypted_content: begins ? undefined : toEncryptedContent(content) };
  }
}
