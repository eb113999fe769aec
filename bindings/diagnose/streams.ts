/** Joins the frames of a captured response, with the reader that serves live ones. */
import { FrameReader } from "../reply/upstream/frames.js";
import { UpstreamError, type UpstreamRecord } from "../reply/upstream/records.js";
import type { FinishReason } from "../shared/events.js";
import { isObject, type JsonObject } from "../shared/json.js";

const EVENT = /^(?:(?:message|content_block)_(?:start|delta|stop)$|response\.)/;

const isEvent = ({ type }: JsonObject): boolean => typeof type === "string" && EVENT.test(type);

/** Whether an object is a server's frame or whole reply, by fields that other JSON seldom has. */
export const isFrame = (value: JsonObject): boolean =>
  isEvent(value) ||
  (Array.isArray(value.choices) && value.choices.every(isObject)) ||
  (typeof (value.done ?? value.stop) === "boolean" && (value.response ?? value.message ?? value.content) !== undefined);

const callTo = (name: unknown) => ({ tool_calls: [{ name, arguments: {} }] });

/**
 * An event of Anthropic Messages or OpenAI Responses, as the frame that the reader knows. No live upstream may speak
 * these protocols, so the reader refuses them, but a client's capture of one may still have markup in its text.
 */
function plainFrame({ type, delta, content_block: block, item, response }: JsonObject): JsonObject {
  const part = [delta, block, item, response].find(isObject) ?? {};
  if (type === "message_delta")
    return { content: "", done_reason: part.stop_reason === "tool_use" ? "stop" : part.stop_reason };
  if (type === "message_stop") return { done: true };
  if (type === "response.completed") return { done: true, done_reason: "stop" };
  if (type === "response.incomplete") return { done: true, done_reason: "length" };
  if (type === "response.output_text.delta") return { content: delta };
  if (/^response\.reasoning\w*\.delta$/.test(`${type}`)) return { content: "", thinking: delta };
  if (part.type === "tool_use" || (part.type === "function_call" && type === "response.output_item.added"))
    return callTo(part.name);
  return { content: part.text, thinking: type === "content_block_delta" ? part.thinking : undefined };
}

/** One reply in a capture. */
export class CapturedReply {
  frames = 0;
  /** Frames that could not be read, and the first cause. */
  unread = 0;
  problem: string | undefined;
  readonly #reader = new FrameReader(true);
  readonly #records: UpstreamRecord[] = [];

  get closed(): boolean {
    return this.#reader.closed;
  }

  read(frame: JsonObject): void {
    this.frames++;
    try {
      this.#reader.read(isEvent(frame) ? plainFrame(frame) : frame, this.#records);
    } catch (error) {
      if (!(error instanceof UpstreamError)) throw error;
      this.skip(error.message);
    }
  }

  skip(problem: string): void {
    this.unread++;
    this.problem ??= problem;
  }

  /** `calls` names those that the server parsed itself. */
  end(): { text: string; reasoning: string; calls: string[]; reason: FinishReason | undefined } {
    const records = this.#records;
    try {
      this.#reader.end(false, records);
    } catch (error) {
      // A capture may stop anywhere, and then has no finish reason.
      if (!(error instanceof UpstreamError)) throw error;
    }
    const joined = (type: "text" | "reasoning") =>
      records.map((each) => (each.type === type ? each.text : "")).join("");
    return {
      text: joined("text"),
      reasoning: joined("reasoning"),
      calls: records.flatMap((each) => (each.type === "tool-call-start" ? each.name : [])),
      reason: records.find((each) => each.type === "finish")?.reason,
    };
  }
}
