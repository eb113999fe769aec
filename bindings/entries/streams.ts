/** `toolsift/streams`: the parser as an async iterable, and as a pair of web streams. */

import type { ParserOptions } from "../parser/options.js";
import { createParser } from "../parser/registry/create-parser.js";
import { openFeed, type Source } from "../reply/streams/feed.js";
import { iterate, type Stage, toReadable } from "../reply/streams/stage.js";
import { describe, ToolsiftError } from "../shared/errors.js";
import type { Chunk, Event, FinishReason } from "../shared/events.js";

export interface StreamOptions extends ParserOptions {
  /** Asked once the source has ended, for the reason to give to the parser's `finish`. */
  finishReason?: () => FinishReason | undefined;
}

/** The events of a stream or iterable of chunks. Leaving the loop early cancels the source. */
export function parseStream(source: Source<Chunk>, options: StreamOptions): AsyncIterableIterator<Event> {
  const stage = parserStage(options);
  try {
    return iterate(openFeed(source), stage);
  } catch (error) {
    stage.dispose();
    throw error;
  }
}

/** Chunks in and events out, for `pipeThrough`. */
export function createParserStream(options: StreamOptions): {
  readable: ReadableStream<Event>;
  writable: WritableStream<Chunk>;
} {
  // Not a transformer: browsers never tell one that its reader left, so its parser could not be freed.
  const { readable, writable } = new TransformStream<Chunk, Chunk>();
  return { writable, readable: toReadable(parseStream(readable, options)) };
}

function parserStage({ finishReason, ...options }: StreamOptions): Required<Stage<Chunk, Event>> {
  if (finishReason !== undefined && typeof finishReason !== "function")
    throw new ToolsiftError("invalid-option", `finishReason must be a function, got ${describe(finishReason)}.`);
  const parser = createParser(options);
  const append = (out: Event[], events: readonly Event[]) => {
    for (const event of events) out.push(event);
  };
  return {
    push(chunk, out) {
      append(out, parser.push(chunk));
      return false;
    },
    end: (out) => append(out, parser.finish(finishReason?.())),
    abort: (out) => append(out, parser.finish("length")),
    dispose: () => parser.dispose(),
  };
}
