/**
 * Repairs one choice of a Chat Completions reply in place. Its output goes through the frame reader and the splitter,
 * as on every path, and what comes out is written back into the provider's own frames.
 */
import { type Block, type BlockListener, Blocks } from "../../protocols/blocks.js";
import { FINISH_REASONS } from "../../protocols/chat/reply.js";
import { customCalls } from "../../protocols/custom-calls.js";
import type { Ending } from "../../protocols/encoder.js";
import type { Event } from "../../shared/events.js";
import { finishReasonOf } from "../../shared/finish.js";
import { isObject, type JsonObject } from "../../shared/json.js";
import type { HookRunner, ReplyEnd } from "../hooks.js";
import { parserOptionsOf, type ReplyOptions, usedIdsOf } from "../options.js";
import { Splitter } from "../splitter/splitter.js";
import { FrameReader } from "../upstream/frames.js";
import { furtherFields, type UpstreamRecord } from "../upstream/records.js";
import { type CallPiece, ChoiceChunk, isTextPart, messageIn, reasoningFieldsIn } from "./chunk.js";

const isCustomPiece = (piece: unknown): piece is JsonObject => isObject(piece) && isObject(piece.custom);

/** A message without what passes as it came: a refusal, parts that are not text, and calls to custom tools. */
function outputIn(message: JsonObject): JsonObject {
  const { content, refusal, tool_calls: pieces } = message;
  if (!refusal && !pieces && !Array.isArray(content)) return message;
  return {
    ...message,
    content: Array.isArray(content) ? content.filter(isTextPart) : content,
    refusal: null,
    tool_calls: Array.isArray(pieces) ? pieces.filter((piece) => !isCustomPiece(piece)) : null,
  };
}

export class Choice implements BlockListener {
  /** Set once the choice has been given its finish reason. */
  end: ReplyEnd | undefined;
  readonly #reader = new FrameReader(true);
  readonly #splitter: Splitter;
  readonly #blocks: Blocks;
  readonly #isCustomTool: (name: string) => boolean;
  readonly #send: ((frame: JsonObject) => void) | undefined;
  /** Where the client gets reasoning: where the provider puts its own. `undefined` if it wants none. */
  #reasoningFields: string[] | undefined;
  /** The frames that have not been sent, and the one that output is being written into. */
  readonly #unsent: ChoiceChunk[] = [];
  #chunk = new ChoiceChunk({});
  /** The frame with the latest piece of a call of the provider's. It waits for that call's end. */
  #callChunk: ChoiceChunk | undefined;
  /** The frame that is to carry the finish reason. It waits, since some providers go on after giving one. */
  #lastChunk: ChoiceChunk | undefined;
  #finishWord: unknown;
  #hasSent = false;
  #calls = 0;
  #callIndex = 0;
  /** The numbers of the provider's calls to custom tools, by its own. Their input is free text, and passes as it is. */
  readonly #customIndexes = new Map<unknown, number>();

  /** With no `send`, the reply is not streamed, and is read from `whole` at its end. */
  constructor(options: ReplyOptions, hooks: HookRunner, send: ((frame: JsonObject) => void) | undefined) {
    this.#splitter = new Splitter(parserOptionsOf(options), options, hooks.noteOutput);
    const { isCustom, contentFor } = customCalls(options.tools ?? []);
    this.#isCustomTool = isCustom;
    this.#blocks = new Blocks(this, {
      holds: (name) => this.#splitter.holdsCalls || isCustom(name),
      contentFor,
      forgetsProse: true,
      isUsedId: usedIdsOf(options),
      onCall: hooks.noteCall,
    });
    this.#send = send;
    this.#reasoningFields = options.includeReasoning === false ? undefined : ["reasoning_content"];
  }

  /** A stop string has ended the choice, though the provider goes on. */
  get isStopped(): boolean {
    return this.end?.stopSequence !== undefined;
  }

  get isFinishing(): boolean {
    return this.#lastChunk !== undefined;
  }

  get whole(): JsonObject {
    return this.#chunk.write("message", this.#reasoningFields, true);
  }

  read(choice: JsonObject, frame: JsonObject): void {
    if (this.end) {
      if (frame.usage) this.#send?.({ ...frame, choices: [] });
      return;
    }
    const message = messageIn(choice);
    const pieces = Array.isArray(message.tool_calls) ? message.tool_calls : [];
    const fields = reasoningFieldsIn(message);
    if (this.#reasoningFields && fields.length > 0) this.#reasoningFields = fields;

    const chunk = (this.#send ? new ChoiceChunk(frame) : this.#chunk).add(choice);
    if (this.#send) this.#unsent.push(chunk);
    const records: UpstreamRecord[] = [];
    try {
      this.#reader.readChoice(choice, records, outputIn(message));
    } finally {
      this.#write(records, chunk);
    }
    for (const piece of pieces.filter(isCustomPiece)) this.#passCustom(piece);

    if (!pieces.every(isCustomPiece)) this.#callChunk = chunk;
    if (choice.finish_reason) this.#finishWord = choice.finish_reason;
    if (choice.finish_reason || (this.#lastChunk && records.length > 0)) this.#lastChunk = chunk;
    this.#flush();
  }

  /** The upstream has ended. `isClosed`: it said `[DONE]`. `isWhole`: its body was one JSON value. */
  finish(isClosed: boolean, isWhole: boolean): void {
    if (this.end) return;
    const records: UpstreamRecord[] = [];
    this.#reader.closed = isClosed;
    this.#reader.end(isWhole, records);
    this.#write(records, this.#lastChunk ?? this.#furtherChunk());
    this.#flush();
  }

  /** Sends what is held, but no finish reason: a client that saw one would take the reply for whole. */
  cut(): void {
    if (this.end) return;
    const records: UpstreamRecord[] = [];
    this.#reader.abort(records);
    this.#write(records, this.#furtherChunk());
    this.#splitter.cut();
    this.#encode(this.#splitter.take());
    this.#callChunk = this.#lastChunk = undefined;
    this.#sendReady();
  }

  dispose(): void {
    this.#splitter.dispose();
  }

  open({ kind, id, name }: Block): void {
    if (kind !== "call") return;
    this.#callIndex = this.#calls++;
    if (!this.#isCustomTool(name))
      this.#chunk.calls.push({ index: this.#callIndex, id, type: "function", function: { name, arguments: "" } });
  }

  delta({ kind, name }: Block, text: string): void {
    if (kind !== "call") this.#chunk[kind] += text;
    else if (!this.#isCustomTool(name)) this.#piece().function.arguments += text;
  }

  close({ kind, id, name, content }: Block): void {
    if (kind === "call" && this.#isCustomTool(name))
      this.#chunk.calls.push({ index: this.#callIndex, id, type: "custom", custom: { name, input: content } });
  }

  /** The latest call's entry in the frame that is being written. */
  #piece(): Required<CallPiece> {
    const { calls } = this.#chunk;
    if (calls.at(-1)?.index !== this.#callIndex) calls.push({ index: this.#callIndex, function: { arguments: "" } });
    return calls.at(-1) as Required<CallPiece>;
  }

  #passCustom(piece: JsonObject): void {
    const index = (piece.id ? undefined : this.#customIndexes.get(piece.index)) ?? this.#calls++;
    this.#customIndexes.set(piece.index, index);
    this.#chunk.calls.push({ ...piece, index });
  }

  /** A frame of our own, for output that comes after the provider's last. */
  #furtherChunk(): ChoiceChunk {
    if (!this.#send) return this.#chunk;
    const chunk = this.#chunk.next();
    this.#unsent.push(chunk);
    return chunk;
  }

  /** The end of a call that the provider began earlier goes into that call's last frame, and the rest into `chunk`. */
  #write(records: UpstreamRecord[], chunk: ChoiceChunk): void {
    const afterCall = this.#callChunk ? records.findIndex(({ type }) => type === "tool-call-end") + 1 : 0;
    if (this.#callChunk && afterCall > 0) {
      this.#split(records.slice(0, afterCall), this.#callChunk);
      this.#callChunk = undefined;
    }
    this.#split(records.slice(afterCall), chunk);
  }

  #split(records: readonly UpstreamRecord[], chunk: ChoiceChunk): void {
    this.#chunk = chunk;
    this.#splitter.write(records);
    this.#encode(this.#splitter.take());
  }

  #encode(events: readonly Event[]): void {
    for (const event of events) {
      const sentBefore = this.#calls;
      this.#blocks.push([event]);
      const further = event.type === "tool-call-end" ? furtherFields.get(event) : undefined;
      if (further && (this.#calls > sentBefore || !this.#splitter.holdsCalls)) Object.assign(this.#piece(), further);
    }
  }

  #flush(): void {
    const { ending } = this.#splitter;
    if (ending) this.#end(ending);
    this.#sendReady();
  }

  /** A finish reason such as `content_filter` is kept. A clean one gives way to what the calls make of the reply. */
  #end({ reason, stopSequence, filtered }: Ending): void {
    this.#blocks.end(false);
    const word = this.#splitter.upstreamFinished ? this.#finishWord : undefined;
    const written = this.#blocks.outcome;
    const outcome = written === "stop" && this.#calls > 0 ? "calls" : written;
    const isClean = finishReasonOf(word) === "stop";
    // The older `function_call` passes as any other field does, and needs its own reason.
    const keepsWord = isClean ? outcome === "stop" && word !== "tool_calls" : word && reason !== "stop";
    this.#chunk.finishReason = keepsWord ? word : FINISH_REASONS[outcome];
    const cutOutcome = filtered ? "filtered" : "length";
    this.end = { outcome: filtered || reason === "length" ? cutOutcome : outcome, reason, stopSequence };
    this.#callChunk = this.#lastChunk = undefined;
  }

  #sendReady(): void {
    for (let chunk = this.#unsent[0]; chunk && chunk !== this.#callChunk && chunk !== this.#lastChunk; ) {
      if (!chunk.isEmptied) {
        this.#send?.({ ...chunk.frame, choices: [chunk.write("delta", this.#reasoningFields, !this.#hasSent)] });
        this.#hasSent = true;
      }
      this.#unsent.shift();
      chunk = this.#unsent[0];
    }
  }
}
