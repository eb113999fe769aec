/** Opens each kind of source as a feed, with the stage that reads records from it. */

import { Most } from "../../assembly/abi/transcoder.js";
import { choice, invalidOption } from "../shared/checks.js";
import { describe, ToolsiftError } from "../shared/errors.js";
import type { Chunk } from "../shared/events.js";
import { isObject } from "../shared/json.js";
import { type Feed, openFeed, readWithin, type Source } from "../streams/feed.js";
import type { Stage } from "../streams/stage.js";
import { statusError } from "./faults.js";
import { FrameReader } from "./frames.js";
import { createFraming, type Framing } from "./framing.js";
import type { UpstreamRecord } from "./records.js";

/**
 * A server's response, or the model's raw output in chunks. Among chunks, an object is an `UpstreamRecord`, or a
 * frame that the server's own client has parsed.
 */
export type UpstreamSource = Response | Source<Chunk | object>;

export interface UpstreamOptions {
  /** The most characters in one SSE event, NDJSON line or JSON body. Default: 33,554,432. */
  maxFrameLength?: number | undefined;
  /** `"ending"` takes the finish reason `content_filter` as the reply's end. Default: `"error"`. */
  contentFilter?: "error" | "ending" | undefined;
}

export type RecordStage = Stage<unknown, UpstreamRecord>;

/** The stage for the body of a successful response. Ordinary frames may bypass it while both of these hold. */
export interface BodyStage extends RecordStage, Pick<Framing, "endedFrame"> {
  /** It has read output and nothing else, and takes frames of any length that a lane does. */
  isPlain(): boolean;
}

export interface Upstream {
  readonly feed: Feed<unknown>;
  readonly stage: RecordStage;
  /** The feed is an HTTP body, whose connection serves another request only if it is read to its end. */
  readonly isBody: boolean;
}

const DEFAULT_MAX_FRAME_LENGTH = 33_554_432;
const MAX_ERROR_BODY_LENGTH = 65_536;
/** An error's status is known at once, and is worth more to a client than the words of a body that is slow to come. */
const ERROR_BODY_WAIT_MS = 1000;

/** By shape, since a Response may come from another realm or library. */
export function isResponse(source: unknown): source is Response {
  return isObject(source) && typeof source.status === "number" && typeof source.ok === "boolean" && "body" in source;
}

export interface UpstreamSettings {
  readonly maxFrameLength: number;
  readonly allowsFilter: boolean;
}

export function upstreamSettings({
  maxFrameLength = DEFAULT_MAX_FRAME_LENGTH,
  contentFilter,
}: UpstreamOptions): UpstreamSettings {
  if (!(typeof maxFrameLength === "number" && maxFrameLength >= 1))
    throw invalidOption("maxFrameLength", "1 or more", maxFrameLength);
  return { maxFrameLength, allowsFilter: choice("contentFilter", contentFilter, ["error", "ending"]) === "ending" };
}

/** A response with an error status. Reading it throws that status, whatever becomes of its body. */
export function openRefusal(status: number, body: Source<unknown>): Upstream {
  return { feed: readWithin(openFeed(body), ERROR_BODY_WAIT_MS), stage: errorStage(status), isBody: true };
}

export function openUpstream(source: UpstreamSource, options: UpstreamOptions): Upstream {
  const isBody = isResponse(source);
  if (isBody && !source.ok) return openRefusal(source.status, source.body ?? []);
  const feed = openFeed<unknown>(isBody ? (source.body ?? []) : source);
  try {
    return { feed, stage: (isBody ? bodyStage : chunkStage)(upstreamSettings(options)), isBody };
  } catch (error) {
    feed.cancel(error);
    throw error;
  }
}

const wholeCharacters = /* @__PURE__ */ new TextDecoder("utf-8", { ignoreBOM: true });

/**
 * Decodes a body, which a hand-made Response may give as strings. A streaming decoder is several times as slow to make
 * and to use, so one is made only for a chunk that may end inside a character.
 */
function bodyDecoder(): (chunk: unknown) => string {
  let streaming: TextDecoder | undefined;
  return (chunk) => {
    if (typeof chunk === "string") return chunk;
    const bytes = chunk as Uint8Array;
    if (!streaming && (bytes[bytes.length - 1] as number) < 0x80) return wholeCharacters.decode(bytes);
    streaming ??= new TextDecoder("utf-8", { ignoreBOM: true });
    return streaming.decode(bytes, { stream: true });
  };
}

export function bodyStage({ maxFrameLength, allowsFilter }: UpstreamSettings): BodyStage {
  const decode = bodyDecoder();
  const reader = new FrameReader(allowsFilter);
  let records: UpstreamRecord[] = [];
  const framing = createFraming(
    {
      frame: (value) => reader.read(value, records),
      done() {
        reader.closed = true;
      },
    },
    maxFrameLength,
  );
  return {
    push(chunk, out) {
      records = out;
      try {
        framing.push(decode(chunk));
      } catch (error) {
        // What follows the final record is read only if it shares a chunk with it, so it must not matter.
        if (!reader.closed) throw error;
      }
      if (reader.closed) reader.end(false, out);
      return reader.closed;
    },
    end(out) {
      records = out;
      reader.end(framing.end(), out);
    },
    abort: (out) => reader.abort(out),
    endedFrame: framing.endedFrame,
    isPlain: () => reader.isPlain && maxFrameLength >= Most.Frames,
  };
}

function errorStage(status: number): RecordStage {
  const decode = bodyDecoder();
  let body = "";
  return {
    push(chunk) {
      body += decode(chunk);
      if (body.length > MAX_ERROR_BODY_LENGTH) throw statusError(status, body);
      return false;
    },
    end() {
      throw statusError(status, body);
    },
    abort() {},
  };
}

/** Raw chunks have no final record: their end is the reply's, for no stated reason. Frames must have theirs. */
function chunkStage({ allowsFilter }: UpstreamSettings): RecordStage {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let decoding = false;
  let reader: FrameReader | undefined;

  function text(text: string, out: UpstreamRecord[]): void {
    if (text !== "") out.push({ type: "text", text });
  }

  function flushBytes(out: UpstreamRecord[]): void {
    if (decoding) text(decoder.decode(), out);
    decoding = false;
  }

  return {
    push(chunk, out) {
      if (ArrayBuffer.isView(chunk)) {
        decoding = true;
        text(decoder.decode(chunk as Uint8Array, { stream: true }), out);
        return false;
      }
      flushBytes(out);
      if (typeof chunk === "string") {
        text(chunk, out);
        return false;
      }
      if (isRecord(chunk)) {
        out.push(chunk);
        return chunk.type === "finish";
      }
      if (!isObject(chunk))
        throw new ToolsiftError(
          "invalid-chunk",
          `A chunk must be a string, bytes or a record, got ${describe(chunk)}.`,
        );
      reader ??= new FrameReader(allowsFilter);
      reader.read(chunk, out);
      if (reader.closed) reader.end(false, out);
      return reader.closed;
    },
    end(out) {
      flushBytes(out);
      if (reader) reader.end(false, out);
      else out.push({ type: "finish" });
    },
    abort: (out) => reader?.abort(out),
  };
}

function isRecord(value: unknown): value is UpstreamRecord {
  if (!isObject(value)) return false;
  switch (value.type) {
    case "text":
    case "reasoning":
      return typeof value.text === "string";
    case "tool-call-start":
    case "tool-call-delta":
    case "tool-call-end":
    case "finish":
      return true;
    default:
      return false;
  }
}
