/** Repairs a Chat Completions reply frame by frame. Only the choices change: ids, usage and cost pass as they came. */

import type { Usage } from "../../protocols/encoder.js";
import type { ReplyEnd } from "../../reply/hooks.js";
import { readUsage } from "../../reply/upstream/endings.js";
import { reportedError, reportsError } from "../../reply/upstream/faults.js";
import { createFraming, type Framing } from "../../reply/upstream/framing.js";
import { UpstreamError } from "../../reply/upstream/records.js";
import { isObject, type JsonObject } from "../../shared/json.js";
import { ChoiceRepair, type RepairOptions } from "./choice.js";

const MAX_FRAME_LENGTH = 33_554_432;

export class ReplyRepair {
  /** Nothing more is wanted from the upstream. */
  isDone = false;
  readonly #options: RepairOptions;
  readonly #streams: boolean;
  readonly #wanted: number;
  readonly #choices = new Map<unknown, ChoiceRepair>();
  readonly #decoder = new TextDecoder();
  readonly #framing: Framing;
  #frames: JsonObject[] = [];
  #last: JsonObject = {};
  #usage: Usage | undefined;

  /** `wanted` is the number of choices that the request asked for. */
  constructor(options: RepairOptions, streams: boolean, wanted: number) {
    this.#options = options;
    this.#streams = streams;
    this.#wanted = wanted;
    this.#framing = createFraming({ frame: (frame) => this.#read(frame), done: () => this.#close() }, MAX_FRAME_LENGTH);
  }

  /** Throws an `UpstreamError` for a fault of the upstream's. What came before it can still be taken. */
  push(bytes: Uint8Array): void {
    this.#framing.push(this.#decoder.decode(bytes, { stream: true }));
  }

  /** The upstream's body has ended. */
  finish(): void {
    this.#framing.end();
    this.isDone = true;
    const choices = [...this.#choices.values()];
    if (choices.length === 0 || choices.some((choice) => !choice.end))
      throw new UpstreamError("The upstream ended before its final record.");
  }

  /** The repaired frames that are ready. */
  take(): JsonObject[] {
    return this.#frames.splice(0);
  }

  /** Releases what is held, as frames to take. A call that is still open was cut. */
  release(): void {
    const { id, object, created, model } = this.#last;
    for (const [index, choice] of this.#choices) {
      if (!choice.end)
        this.#frames.push({ id, object, created, model, choices: [choice.repair({ index }, "delta", true)] });
      choice.dispose();
    }
  }

  /** Stop strings have ended every choice. */
  get isStopped(): boolean {
    return this.#choices.size >= this.#wanted && [...this.#choices.values()].every((choice) => choice.isStopped);
  }

  get end(): ReplyEnd {
    const [first] = this.#choices.values();
    return { outcome: "stop", ...first?.end, usage: this.#usage };
  }

  #close(): void {
    if (this.isDone) return;
    if (this.#choices.size === 0) throw new UpstreamError("The upstream sent no choices.");
    this.release();
    this.isDone = true;
  }

  #read(frame: unknown): void {
    if (this.isDone) return;
    if (!isObject(frame)) throw new UpstreamError("The upstream sent JSON that is no Chat Completions reply.");
    if (reportsError(frame)) throw reportedError(frame);
    this.#usage = readUsage(frame) ?? this.#usage;
    const given = Array.isArray(frame.choices) ? frame.choices.filter(isObject) : [];
    if (given.length === 0) return void this.#frames.push(frame);
    this.#last = frame;
    this.#frames.push({ ...frame, choices: given.map((choice) => this.#repair(choice)) });
    // After a stop string the provider would go on generating, and charging, for text that nobody reads.
    this.isDone = this.isStopped;
  }

  #repair(choice: JsonObject): JsonObject {
    const isWhole = choice.delta === undefined && choice.message !== undefined;
    if (!isWhole && !this.#streams) throw new UpstreamError("The upstream streamed a reply that was asked for whole.");
    const index = choice.index ?? 0;
    const repair = this.#choices.get(index) ?? new ChoiceRepair(this.#options);
    this.#choices.set(index, repair);
    return repair.repair(choice, this.#streams ? "delta" : "message", isWhole);
  }
}
