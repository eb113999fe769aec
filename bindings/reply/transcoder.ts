/// <reference lib="esnext.disposable" preserve="true" />
/** `createTranscoder`: a streamed `respond` with no streams or promises. */
import { invalidOption } from "../shared/checks.js";
import { checkChunk } from "../shared/chunks.js";
import { ToolsiftError } from "../shared/errors.js";
import type { Chunk } from "../shared/events.js";
import { isObject } from "../shared/json.js";
import type { Conversion } from "./conversion.js";
import type { RespondOptions } from "./options.js";
import { createConversion } from "./start.js";

export type TranscoderOptions = Omit<RespondOptions, "keepAlive">;

/** Each method returns the next bytes for the client, which may be none. The caller may keep them. */
export interface Transcoder extends Disposable {
  /** Takes the next piece of the upstream's body, split anywhere. */
  push(bytes: Chunk): Uint8Array<ArrayBuffer>;
  /** The upstream's body has ended. If its final record never came, this gives the protocol's error. */
  finish(): Uint8Array<ArrayBuffer>;
  /** In place of `finish`: the upstream's body broke off with this error. */
  fail(error: unknown): Uint8Array<ArrayBuffer>;
  /** Something that adds nothing to the reply, and keeps a client from timing out. */
  keepAlive(): Uint8Array<ArrayBuffer>;
  /** Abandons the reply. It is harmless to call this again, or after `finish`. */
  dispose(): void;
  /** The client has been given the reply's end, and further bytes are ignored. */
  readonly ended: boolean;
}

class BodyTranscoder {
  #conversion: Conversion | undefined;

  constructor(options: TranscoderOptions) {
    this.#conversion = createConversion({ ...options, stream: options.stream ?? true });
    this.#conversion.start();
    this.#conversion.begin(true);
  }

  get ended(): boolean {
    return this.#conversion?.ended ?? true;
  }

  push(bytes: Chunk): Uint8Array<ArrayBuffer> {
    if (!(bytes instanceof Uint8Array)) checkChunk(bytes);
    const conversion = this.#open();
    conversion.push(bytes);
    return conversion.take();
  }

  finish(): Uint8Array<ArrayBuffer> {
    const conversion = this.#close();
    conversion.finish();
    return conversion.take();
  }

  fail(error: unknown): Uint8Array<ArrayBuffer> {
    const conversion = this.#close();
    conversion.fail(error);
    return conversion.take();
  }

  keepAlive(): Uint8Array<ArrayBuffer> {
    const conversion = this.#open();
    conversion.keepAlive();
    return conversion.take();
  }

  dispose(): void {
    if (this.#conversion) this.#close().abort();
  }

  [Symbol.dispose ?? Symbol.for("Symbol.dispose")](): void {
    this.dispose();
  }

  #open(): Conversion {
    if (this.#conversion) return this.#conversion;
    throw new ToolsiftError("finished", "This transcoder has finished, or was disposed. Create one for each reply.");
  }

  #close(): Conversion {
    const conversion = this.#open();
    this.#conversion = undefined;
    return conversion;
  }
}

/** Throws only for misuse. Whatever is wrong with the upstream's bytes becomes the protocol's error. */
export function createTranscoder(options: TranscoderOptions): Transcoder {
  if (!isObject(options)) throw invalidOption("options", "an object", options);
  return new BodyTranscoder(options) as BodyTranscoder & Disposable;
}
