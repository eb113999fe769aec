/** Reads records from a source that is no HTTP body: raw output, frames that are already parsed, or records. */
import { describe, ToolsiftError } from "../../shared/errors.js";
import { isObject } from "../../shared/json.js";
import { isBareBody } from "./bare-body.js";
import { FrameReader } from "./frames.js";
import type { UpstreamSettings } from "./options.js";
import type { RecordStage, UpstreamRecord } from "./records.js";

/** Raw chunks have no final record: their end is the reply's, for no stated reason. Frames must have theirs. */
export function chunkStage({ allowsFilter }: UpstreamSettings): RecordStage {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let decoding = false;
  let reader: FrameReader | undefined;

  /** The start of the output, for as long as it may be that of a server's body. */
  let opening: string | undefined = "";

  function text(given: string, out: UpstreamRecord[]): void {
    if (opening === undefined) {
      if (given !== "") out.push({ type: "text", text: given });
      return;
    }
    opening += given;
    const verdict = isBareBody(opening, decoding);
    if (verdict === false) release(out);
    if (verdict !== true) return;
    opening = undefined;
    throw new ToolsiftError(
      "invalid-chunk",
      "The source holds a server's events or JSON frames, not raw output. Give the Response itself, or new Response(stream).",
    );
  }

  function release(out: UpstreamRecord[]): void {
    if (!opening) return;
    out.push({ type: "text", text: opening });
    opening = undefined;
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
      release(out);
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
      release(out);
      if (reader) reader.end(false, out);
      else out.push({ type: "finish" });
    },
    abort(out) {
      release(out);
      reader?.abort(out);
    },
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
