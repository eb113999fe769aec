/// <reference lib="esnext.disposable" preserve="true" />
/** What `createParser` returns. */
import type { Chunk, Event, FinishWord } from "../shared/events.js";

export interface Parser extends Disposable {
  /** Takes the next piece of output, and returns the events that it settles. `null` and `undefined` are empty. */
  push(chunk: Chunk | null | undefined): Event[];
  /** Releases what was held, and frees the stream. With no reason, the output counts as cut. */
  finish(reason?: FinishWord): Event[];
  /** Abandons the stream. It is harmless to call this again, or after `finish`. */
  dispose(): void;
  /** The input that has been pushed, and has not yet come out or proved to be markup. */
  readonly held: string;
}
