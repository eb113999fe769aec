/** Reads records from the body of an HTTP response. */
import { Most } from "../../../assembly/abi/transcoder.js";
import { FrameReader } from "./frames.js";
import { createFraming, type Framing } from "./framing.js";
import type { UpstreamSettings } from "./options.js";
import type { RecordStage, UpstreamRecord } from "./records.js";

/** The stage for the body of a successful response. Ordinary frames may bypass it while both of these hold. */
export interface BodyStage extends RecordStage, Pick<Framing, "endedFrame"> {
  /** It has read output and nothing else, and takes frames of any length that a lane does. */
  isPlain(): boolean;
}

/** Decodes a body, which a hand-made Response may give as strings. */
export function bodyDecoder(): (chunk: unknown) => string {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  return (chunk) => {
    if (typeof chunk === "string") return chunk;
    decoder ??= new TextDecoder("utf-8", { ignoreBOM: true });
    return decoder.decode(chunk as Uint8Array, { stream: true });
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
