/**
 * Reads records out of frames. Each frame is known by its fields, so no caller has to name its server:
 *
 *     OpenAI style   {"choices": [{"text" | "delta" | "message", "finish_reason"}], "usage"}
 *     llama.cpp      {"content", "stop", "stop_type"}
 *     Ollama         {"response" | "message", "thinking", "done", "done_reason"}
 *     Workers AI     {"response", "tool_calls", "usage"}, inside "result" from the REST API
 */
import type { Usage } from "../../protocols/encoder.js";
import { isObject, type JsonObject } from "../../shared/json.js";
import { ParsedCalls } from "./calls.js";
import { readEnding, readUsage } from "./endings.js";
import { reportedError, reportsError } from "./faults.js";
import { type FinishRecord, UpstreamError, type UpstreamRecord, unreadableError } from "./records.js";

export class FrameReader {
  /** Nothing more can follow. A choice's finish reason is not that: usage comes after it. */
  closed = false;
  readonly #calls = new ParsedCalls();
  #hasEnded = false;
  #saysUnfinished = false;
  #recognised = false;
  #stranger: JsonObject | undefined;
  #ending: Omit<FinishRecord, "type"> | undefined;
  #usage: Usage | undefined;

  /** `allowsFilter`: the finish reason `content_filter` is an ending, and no error. */
  constructor(private readonly allowsFilter: boolean) {}

  /** It has read output and nothing else, so a frame with only more output would leave it as it is. */
  get isPlain(): boolean {
    return this.#recognised && !this.closed && !this.#ending && !this.#usage && this.#calls.idle;
  }

  read(value: unknown, out: UpstreamRecord[]): void {
    if (this.closed) return;
    if (!isObject(value)) throw unreadable(value);
    refuseOtherProtocols(value);
    if (reportsError(value)) throw reportedError(value);
    const frame = isObject(value.result) ? value.result : value;
    const { choices } = frame;
    if (Array.isArray(choices) && choices.length > 0) this.readChoice(onlyChoice(choices), out);
    else if (
      "response" in frame ||
      "content" in frame ||
      "done" in frame ||
      "tool_calls" in frame ||
      isObject(frame.message)
    )
      this.#readNative(frame, out);
    else if (!Array.isArray(choices)) this.#stranger ??= frame;
    this.#usage = readUsage(frame) ?? this.#usage;
  }

  /** `whole`: the one frame was the entire body, and so needs no mark of being the last. */
  end(whole: boolean, out: UpstreamRecord[]): void {
    if (this.#stranger && !this.#recognised) throw unreadable(this.#stranger);
    if (!this.closed && !this.#hasEnded && !(whole && this.#recognised && !this.#saysUnfinished))
      throw new UpstreamError("The upstream ended before its final record.");
    this.#calls.end(this.#ending?.reason, out);
    out.push({ type: "finish", reason: undefined, ...this.#ending, usage: this.#usage });
  }

  abort(out: UpstreamRecord[]): void {
    this.#calls.end("length", out);
  }

  /** `message` is the choice's output, or the part of it that is to be read. */
  readChoice(choice: JsonObject, out: UpstreamRecord[], message = choice.delta ?? choice.message): void {
    this.#saysUnfinished = choice.delta !== undefined;
    if (isObject(message)) {
      const content = Array.isArray(message.content) ? this.#withoutThoughts(message.content, out) : message.content;
      this.#readMessage(message, textOf(content ?? choice.text) + textOf(message.refusal), out);
    } else this.#readMessage(choice, textOf(choice.text), out);
    // OpenRouter reports a late error inside the choice.
    if (choice.error) throw reportedError(choice);
    if (choice.finish_reason) {
      this.#ending = readEnding(choice.finish_reason, choice, this.allowsFilter);
      this.#hasEnded = true;
    }
  }

  /** Mistral gives reasoning as a part of the content. Returns the other parts. */
  #withoutThoughts(parts: readonly unknown[], out: UpstreamRecord[]): unknown[] {
    const isThought = (part: unknown): part is JsonObject => isObject(part) && part.type === "thinking";
    for (const { thinking } of parts.filter(isThought)) this.#readMessage({ thinking }, "", out);
    return parts.filter((part) => !isThought(part));
  }

  #readNative(frame: JsonObject, out: UpstreamRecord[]): void {
    if (frame.index) throw severalChoices();
    const message = isObject(frame.message) ? frame.message : frame;
    const { response } = frame;
    // Workers AI parses output that happens to be JSON.
    const text =
      typeof response === "object" && response ? JSON.stringify(response) : textOf(response ?? message.content);
    this.#readMessage(message, text, out);
    this.#saysUnfinished = frame.done === false || frame.stop === false;
    const word = frame.done_reason ?? frame.stop_type ?? frame.finish_reason ?? olderStopType(frame);
    if (word) this.#ending = readEnding(word, frame, this.allowsFilter);
    if (frame.finish_reason) this.#hasEnded = true;
    this.closed = frame.done === true || frame.stop === true;
  }

  #readMessage(message: JsonObject, text: string, out: UpstreamRecord[]): void {
    this.#recognised = true;
    const reasoning = textOf(message.reasoning_content) || textOf(message.reasoning) || textOf(message.thinking);
    if (reasoning !== "") this.#calls.prose({ type: "reasoning", text: reasoning }, out);
    if (text !== "") this.#calls.prose({ type: "text", text }, out);
    if (!Array.isArray(message.tool_calls)) return;
    for (const entry of message.tool_calls) {
      if (!isObject(entry)) throw unreadable(entry);
      this.#calls.piece(entry, out);
    }
  }
}

/** llama.cpp had a flag for each way to stop before it had `stop_type`. */
const olderStopType = (frame: JsonObject) => (frame.stopped_limit ? "limit" : frame.stopped_word ? "word" : undefined);

/** These protocols' frames have a `response`, `message` or `content` too, which would be misread as raw output. */
function refuseOtherProtocols({ type, object, role }: JsonObject): void {
  const event = typeof type === "string" ? type : "";
  const isResponses = object === "response" || event.startsWith("response.");
  const isAnthropic = /^(message|content_block)_(start|delta|stop)$/.test(event) || (event === "message" && role);
  if (isResponses || isAnthropic)
    throw new UpstreamError(
      `The upstream answered in the ${isResponses ? "OpenAI Responses" : "Anthropic Messages"} protocol, which holds no raw output. Ask its completions or chat completions route.`,
    );
}

function textOf(value: unknown): string {
  if (typeof value === "string") return value;
  if (value === undefined || value === null) return "";
  // Workers AI sends a token such as 42 unquoted.
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  if (Array.isArray(value) && value.every((part) => isObject(part) && typeof part.text === "string"))
    return value.map((part) => part.text).join("");
  throw unreadable(value);
}

function unreadable(value: unknown): UpstreamError {
  return unreadableError("The upstream sent JSON of an unknown shape.", String(JSON.stringify(value)));
}

function onlyChoice(choices: readonly unknown[]): JsonObject {
  const choice = choices[0];
  if (!isObject(choice)) throw unreadable(choice);
  if (choices.length > 1 || choice.index) throw severalChoices();
  return choice;
}

function severalChoices(): UpstreamError {
  return new UpstreamError("The upstream sent several choices. Ask it for one at a time (n: 1, and one prompt).");
}
