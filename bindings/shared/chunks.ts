/** The check that a chunk is a string or bytes. */
import { describe, ToolsiftError } from "./errors.js";
import type { Chunk } from "./events.js";

export const isBytes = (chunk: unknown): chunk is Uint8Array =>
  ArrayBuffer.isView(chunk) && (chunk as Uint8Array)[Symbol.toStringTag] === "Uint8Array";

export function checkChunk(chunk: unknown): asserts chunk is Chunk {
  if (typeof chunk !== "string" && !isBytes(chunk))
    throw new ToolsiftError("invalid-chunk", `A chunk must be a string or a Uint8Array, but is ${describe(chunk)}.`);
}
