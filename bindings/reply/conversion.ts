/**
 * One reply, from the upstream's chunks to the client's bytes, with no streams or promises. `respond`, `relay` and
 * `createTranscoder` all drive one of these. Nothing that the upstream does makes it throw.
 */

import { FastPath } from "./fast-path.js";
import type { RespondOptions } from "./options.js";
import { Outbox } from "./outbox.js";
import { Translation } from "./translation.js";
import { type BodyStage, bodyStage } from "./upstream/body.js";
import { type UpstreamSettings, upstreamSettings } from "./upstream/options.js";
import type { RecordStage, UpstreamRecord } from "./upstream/records.js";

/** Each method that returns bytes returns the next to send, which may be none. */
export class Conversion {
  readonly #translation: Translation;
  readonly #outbox = new Outbox();
  readonly #settings: UpstreamSettings;
  #stage: RecordStage | undefined;
  #fastPath: FastPath | undefined;
  /** A hook needs each token as a string. */
  readonly #showsOutput: boolean;

  constructor(options: RespondOptions) {
    this.#settings = upstreamSettings(options);
    this.#showsOutput = Boolean(options.onOutput);
    this.#translation = new Translation(options);
  }

  get ended(): boolean {
    return this.#translation.ended;
  }

  /** The upstream has stopped generating, so its connection need not be closed to stop it. */
  get upstreamFinished(): boolean {
    return this.#translation.upstreamFinished;
  }

  /** The HTTP status that the reply has earned. */
  get status(): number {
    return this.#translation.status;
  }

  /** Says what the chunks are, before the first. By default, they are the body of a successful response. */
  begin(stage: RecordStage | BodyStage = bodyStage(this.#settings)): void {
    this.#stage = stage;
    this.#fastPath =
      "isPlain" in stage && !this.#showsOutput
        ? new FastPath(stage, this.#translation, this.#outbox, (bytes) => this.#readChunk(bytes))
        : undefined;
  }

  push(chunk: unknown): Uint8Array<ArrayBuffer> {
    const fastPath = this.#fastPath;
    if (fastPath && chunk instanceof Uint8Array) {
      try {
        fastPath.push(chunk);
      } catch (error) {
        // The parser has failed: the core is out of memory, or `generateId` threw.
        fastPath.pause();
        this.#translation.fail(error, [], 500);
      }
    } else {
      fastPath?.stop();
      this.#readChunk(chunk);
    }
    return this.take();
  }

  /** The upstream has ended. */
  finish(): Uint8Array<ArrayBuffer> {
    this.#fastPath?.stop();
    this.#read((records) => this.#stage?.end(records));
    return this.take();
  }

  /** The upstream could not be read. */
  fail(error: unknown): Uint8Array<ArrayBuffer> {
    this.#fastPath?.stop();
    if (!this.ended) this.#fail(error, []);
    return this.take();
  }

  keepAlive(): Uint8Array<ArrayBuffer> {
    // The next frame opens a lane again.
    this.#fastPath?.stop();
    this.#translation.keepAlive();
    return this.take();
  }

  /** The client has left. */
  abort(): void {
    this.#fastPath?.pause();
    this.#translation.abort();
    this.#translation.hooks.flush();
  }

  /** What is ready to send: at first, the frames that open a stream. */
  take(): Uint8Array<ArrayBuffer> {
    this.#outbox.addText(this.#translation.take());
    const bytes = this.#outbox.take();
    this.#translation.hooks.flush();
    return bytes;
  }

  #readChunk(chunk: unknown): void {
    this.#read((records) => this.#stage?.push(chunk, records));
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
      this.#stage?.abort(records);
    } catch {
      // What could be released is in `records`; the first error is the cause.
    }
    this.#translation.fail(error, records, 502);
  }
}
