/** Reads records from a source that is no HTTP body: raw output, frames that are already parsed, or records. */
import { describe, ToolsiftError } from "../../shared/errors.js";
import { isObject } from "../../shared/json.js";
import { FrameReader } from "./frames.js";
import type { UpstreamSettings } from "./options.js";
import type { RecordStage, UpstreamRecord } from "./records.js";

/** Raw chunks have no final record: their end is the reply's, for no stated reason. Frames must have theirs. */
export function chunkStage({ allowsFilter }: UpstreamSettings): RecordStage {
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
