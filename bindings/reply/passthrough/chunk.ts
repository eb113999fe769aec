/** One choice of a frame or body on its way to the client: the provider's other fields, and the output that is ours. */
import { isObject, type JsonObject } from "../../shared/json.js";

export interface CallPiece extends Record<string, unknown> {
  index: number;
  function?: { name?: string; arguments: string };
}

const REASONING_FIELDS = ["reasoning_content", "reasoning", "thinking"];

export const messageIn = ({ delta, message }: JsonObject): JsonObject =>
  isObject(delta) ? delta : isObject(message) ? message : {};

/** The fields in which a message has reasoning. Some providers fill two. */
export const reasoningFieldsIn = (message: JsonObject): string[] => REASONING_FIELDS.filter((field) => message[field]);

export const isTextPart = (part: unknown): boolean => isObject(part) && typeof part.text === "string";

const isNothing = (value: unknown) => value === undefined || value === null || value === "";

export class ChoiceChunk {
  text = "";
  reasoning = "";
  readonly calls: CallPiece[] = [];
  finishReason: unknown = null;
  #choice: Record<string, unknown> = {};
  #message: Record<string, unknown> = {};
  /** Parts of the content that are not text, such as images. */
  readonly #parts: unknown[] = [];
  #hadOutput = false;

  /** `frame` is the one that the choice came in. */
  constructor(readonly frame: JsonObject) {}

  /** Takes the provider's choice, without its output. A whole reply that the provider streams takes many. */
  add(choice: JsonObject): this {
    const { delta: _, message: __, ...fields } = choice;
    const message = { ...messageIn(choice) };
    const output = reasoningFieldsIn(message);
    if (Array.isArray(message.content)) this.#parts.push(...message.content.filter((part) => !isTextPart(part)));
    if (message.content) output.push("content");
    if (Array.isArray(message.tool_calls) && message.tool_calls.length > 0) output.push("tool_calls");
    for (const field of output) message[field] = undefined;
    if (typeof this.#message.refusal === "string") message.refusal = this.#message.refusal + (message.refusal ?? "");
    this.#hadOutput ||= output.length > 0 || Boolean(choice.finish_reason);
    Object.assign(this.#choice, fields);
    Object.assign(this.#message, message);
    return this;
  }

  /** An empty one for the same choice, in a frame of our own. */
  next(): ChoiceChunk {
    const { id, object, created, model } = this.frame;
    const chunk = new ChoiceChunk({ id, object, created, model }).add({ index: this.#choice.index });
    chunk.#hadOutput = true;
    return chunk;
  }

  /** All that it held is being held back, as in the middle of a call. */
  get isEmptied(): boolean {
    if (!this.#hadOutput || this.text || this.reasoning || this.calls.length > 0 || this.#parts.length > 0)
      return false;
    const { index: _, finish_reason: __, ...choice } = this.#choice;
    const { role: ___, ...message } = this.#message;
    return [this.finishReason, this.frame.usage, ...Object.values(choice), ...Object.values(message)].every(isNothing);
  }

  /** The choice as the client gets it. The official client fails on one that never names its role. */
  write(as: "delta" | "message", reasoningFields: readonly string[] | undefined, isFirst: boolean): JsonObject {
    const { text, reasoning, calls } = this;
    const message: Record<string, unknown> = isFirst ? { role: "assistant", ...this.#message } : this.#message;
    if (this.#parts.length > 0) message.content = text ? [...this.#parts, { type: "text", text }] : this.#parts;
    else if (text !== "") message.content = text;
    else if (as === "message") message.content ??= null;
    if (!reasoningFields) message.reasoning_details = undefined;
    else if (reasoning !== "") for (const field of reasoningFields) message[field] = reasoning;
    if (calls.length > 0) message.tool_calls = as === "delta" ? calls : calls.map(({ index: _, ...call }) => call);
    return { ...this.#choice, [as]: message, finish_reason: this.finishReason };
  }
}
