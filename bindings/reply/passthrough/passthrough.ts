/**
 * The writer for a Chat Completions client on a chat upstream. Both speak one protocol, so the upstream's own frames
 * are passed on, and only their choices are repaired: ids, usage and cost stay as they came.
 */
import { escapeSeparators, KEEP_ALIVE_COMMENT, type Usage } from "../../protocols/encoder.js";
import { openAiErrorBody } from "../../protocols/openai-error.js";
import { isObject, type JsonObject } from "../../shared/json.js";
import { Conversion } from "../conversion.js";
import { isForClient, type PublicFailure, withoutSecrets } from "../failure.js";
import type { ReplyOptions } from "../options.js";
import type { Continuation } from "../splitter/steering.js";
import { bodyDecoder } from "../upstream/body.js";
import { readUsage } from "../upstream/endings.js";
import { errorBodies, reportedError, reportsError } from "../upstream/faults.js";
import { createFraming, type Framing } from "../upstream/framing.js";
import { upstreamSettings } from "../upstream/options.js";
import { UpstreamError } from "../upstream/records.js";
import type { UpstreamSource } from "../upstream/sources.js";
import { Choice } from "./choice.js";

export class Passthrough extends Conversion {
  upstreamFinished = false;
  readonly #options: ReplyOptions;
  readonly #wanted: number;
  readonly #choices = new Map<unknown, Choice>();
  readonly #decode = bodyDecoder();
  readonly #framing: Framing;
  /** Frames with no choices, such as the usage, that came behind a finish reason which has yet to be sent. */
  readonly #trailing: JsonObject[] = [];
  /** For a reply that is not streamed: all but its choices. */
  #envelope: JsonObject = {};
  #usage: Usage | undefined;
  #hasBegun = false;
  #continuation: Continuation | undefined;

  constructor(options: ReplyOptions, wanted: number) {
    super(options);
    this.#options = options;
    this.#wanted = wanted;
    this.#framing = createFraming(
      { frame: (frame) => this.#read(frame), done: () => this.#finish(true) },
      upstreamSettings(options).maxFrameLength,
    );
  }

  begin(): void {
    this.#hasBegun = true;
  }

  override get continues(): boolean {
    return this.#continuation !== undefined;
  }

  /** The steering may have another request for an upstream that refused this one. */
  override fail(error: unknown): void {
    if (!this.#hasBegun && !this.ended) this.#continuation = this.#options.steering?.refused(error);
    if (!this.continues) super.fail(error);
  }

  override resume(): Promise<UpstreamSource> {
    const continuation = this.#continuation;
    this.#continuation = undefined;
    return continuation ? continuation.source(0) : super.resume();
  }

  push(chunk: unknown): void {
    this.#guarded(() => this.#framing.push(this.#decode(chunk)));
  }

  finish(): void {
    this.#guarded(() => this.#finish(false, this.#framing.end()));
  }

  keepAlive(): void {
    if (!this.ended) this.outbox.addText(KEEP_ALIVE_COMMENT);
  }

  protected opening(): string {
    return "";
  }

  protected release(): void {
    for (const choice of this.#choices.values()) choice.cut();
  }

  protected errorFrames(failure: PublicFailure): string {
    return `data: ${escapeSeparators(openAiErrorBody(failure))}\n\n`;
  }

  /** A provider's own error passes whole, with its code and details, if its words are for the client. */
  protected override errorBody(failure: PublicFailure, error: unknown): string {
    const body = error instanceof UpstreamError && isForClient(error) ? errorBodies.get(error) : undefined;
    return body === undefined ? super.errorBody(failure, error) : withoutSecrets(body, this.secret);
  }

  protected dispose(): void {
    for (const choice of this.#choices.values()) choice.dispose();
  }

  #guarded(step: () => void): void {
    try {
      if (!this.ended) step();
    } catch (error) {
      this.endWith(error);
    }
  }

  #read(frame: unknown): void {
    if (this.ended) return;
    if (!isObject(frame)) throw new UpstreamError("The upstream sent JSON that is no Chat Completions reply.");
    if (reportsError(frame)) throw reportedError(frame);
    this.#usage = readUsage(frame) ?? this.#usage;
    if (!this.streams) this.#envelope = { ...this.#envelope, ...frame, usage: frame.usage ?? this.#envelope.usage };
    const choices = Array.isArray(frame.choices) ? frame.choices.filter(isObject) : [];
    if (choices.length === 0) {
      if (this.#all.some((choice) => choice.isFinishing)) this.#trailing.push(frame);
      else this.#send(frame);
    }
    // Choices are sent one to a frame, so that none waits for another.
    for (const choice of choices)
      this.#choiceAt(choice.index ?? 0).read(
        choice,
        choice === choices.at(-1) ? frame : { ...frame, usage: undefined },
      );
    // After a stop string the provider would go on generating, and charging, for text that nobody reads.
    if (this.#choices.size >= this.#wanted && this.#all.every((choice) => choice.isStopped)) this.#end();
  }

  get #all(): Choice[] {
    return [...this.#choices.values()];
  }

  #choiceAt(index: unknown): Choice {
    let choice = this.#choices.get(index);
    if (choice) return choice;
    if (this.#choices.size >= this.#wanted)
      throw new UpstreamError("The upstream sent more choices than it was asked for.");
    choice = new Choice(
      { ...this.#options, steering: undefined },
      this.hooks,
      this.streams ? (frame) => this.#send(frame) : undefined,
    );
    this.#choices.set(index, choice);
    return choice;
  }

  /** `isClosed`: the stream said `[DONE]`. `isWhole`: the body was one JSON value. */
  #finish(isClosed: boolean, isWhole = false): void {
    if (this.ended) return;
    if (this.#choices.size === 0) throw new UpstreamError("The upstream ended before its final record.");
    this.upstreamFinished = true;
    for (const choice of this.#all) choice.finish(isClosed, isWhole);
    this.#end();
  }

  #end(): void {
    for (const frame of this.#trailing) this.#send(frame);
    this.outbox.addText(this.streams ? "data: [DONE]\n\n" : this.#body());
    this.close({ outcome: "stop", ...this.#all[0]?.end, usage: this.#usage });
  }

  #body(): string {
    const { object } = this.#envelope;
    const choices = this.#all.map(({ whole }) => whole);
    // Some providers stream, or do not, whatever they are asked.
    return JSON.stringify({ ...this.#envelope, object: object && "chat.completion", choices });
  }

  #send(frame: JsonObject): void {
    if (!this.streams) return;
    const chunk = frame.object === "chat.completion" ? { ...frame, object: "chat.completion.chunk" } : frame;
    this.outbox.addText(`data: ${escapeSeparators(JSON.stringify(chunk))}\n\n`);
  }
}
