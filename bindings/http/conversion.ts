/**
 * One reply, from the upstream's chunks to the client's bytes, with no streams or promises. `respond`, `relay` and
 * `createTranscoder` all drive one of these. Nothing that the upstream does makes it throw.
 */
import type { UpstreamRecord } from "../upstream/records.js";
import { bodyStage, type RecordStage, upstreamSettings } from "../upstream/sources.js";
import { type RespondOptions, sortOptions } from "./options.js";
import { Outbox } from "./outbox.js";
import { Translation } from "./translation.js";

/** Each method that returns bytes returns the next to send, which may be none. */
export class Conversion {
  readonly #translation: Translation;
  readonly #outbox = new Outbox();
  #stage: RecordStage;

  /** It reads the body of a successful response, unless `readWith` says otherwise. */
  constructor(options: RespondOptions) {
    const sorted = sortOptions(options);
    this.#stage = bodyStage(upstreamSettings(sorted.upstream));
    this.#translation = new Translation(sorted);
  }

  get ended(): boolean {
    return this.#translation.end !== undefined;
  }

  /** The upstream has stopped generating, so its connection need not be closed to stop it. */
  get upstreamFinished(): boolean {
    return this.#translation.upstreamFinished;
  }

  /** The HTTP status that the reply has earned. */
  get status(): number {
    return this.#translation.status;
  }

  readWith(stage: RecordStage): void {
    this.#stage = stage;
  }

  push(chunk: unknown): Uint8Array<ArrayBuffer> {
    this.#read((records) => this.#stage.push(chunk, records));
    return this.take();
  }

  /** The upstream has ended. */
  finish(): Uint8Array<ArrayBuffer> {
    this.#read((records) => this.#stage.end(records));
    return this.take();
  }

  /** The upstream could not be read. */
  fail(error: unknown): Uint8Array<ArrayBuffer> {
    if (!this.ended) this.#fail(error, []);
    return this.take();
  }

  keepAlive(): Uint8Array<ArrayBuffer> {
    this.#translation.keepAlive();
    return this.take();
  }

  /** The client has left. */
  abort(): void {
    this.#translation.abort();
    this.#translation.report();
  }

  /** What is ready to send: at first, the frames that open a stream. */
  take(): Uint8Array<ArrayBuffer> {
    this.#outbox.addText(this.#translation.take());
    const bytes = this.#outbox.take();
    this.#translation.report();
    return bytes;
  }

  #read(step: (records: UpstreamRecord[]) => void): void {
    if (this.ended) return;
    const records: UpstreamRecord[] = [];
    try {
      step(records);
    } catch (error) {
      this.#fail(error, records);
      return;
    }
    this.#translation.write(records);
  }

  #fail(error: unknown, records: UpstreamRecord[]): void {
    try {
      this.#stage.abort(records);
    } catch {
      // What could be released is in `records`; the first error is the cause.
    }
    this.#translation.fail(error, records, 502);
  }
}
