/** Reads records from the body of an HTTP response. */
import { Most } from "../../../assembly/abi/transcoder.js";
import { statusError } from "./faults.js";
import { FrameReader } from "./frames.js";
import { createFraming, type Framing } from "./framing.js";
import type { UpstreamSettings } from "./options.js";
import type { RecordStage, UpstreamRecord } from "./records.js";

/** The stage for the body of a successful response. Ordinary frames may bypass it while both of these hold. */
export interface BodyStage extends RecordStage, Pick<Framing, "endedFrame"> {
  /** It has read output and nothing else, and takes frames of any length that a lane does. */
  isPlain(): boolean;
}

const MAX_ERROR_BODY_LENGTH = 65_536;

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

export function errorStage(status: number): RecordStage {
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
