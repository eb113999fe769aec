/// <reference lib="esnext.disposable" preserve="true" />
/** The types of `toolsift/json`. */
import type { Chunk, FinishReason, Status } from "../../shared/events.js";

export type JsonValue = null | boolean | number | string | JsonValue[] | { [key: string]: JsonValue };

/** Keys and indexes from the top-level value, whose own path is empty. Patches to one value may share a path. */
export type JsonPath = readonly (string | number)[];

export type JsonPatch =
  /** A value begins: an empty array or object, the start of a string, or a whole number or literal. */
  | { op: "add"; path: JsonPath; value: JsonValue }
  | { op: "append"; path: JsonPath; text: string }
  /** The value is final. */
  | { op: "done"; path: JsonPath };

export interface JsonOptions {
  /** Reads the slips that have one reading, such as single quotes and a trailing comma. */
  repair?: boolean | undefined;
  limits?:
    | {
        /** Depth of nested arrays and objects. */
        nesting?: number | undefined;
      }
    | undefined;
}

export interface JsonResult {
  /** What the end of the input settled, such as a top-level number. */
  patches: JsonPatch[];
  status: Status;
  /** The value is complete thanks to a repair. */
  repaired: boolean;
  /** What is wrong with malformed input. */
  problem?: string;
  /** Where it is wrong, in UTF-16 code units from the start. */
  offset?: number;
}

export interface JsonDiffer extends Disposable {
  /** Takes the next piece of JSON text, and returns what it changed. */
  push(delta: Chunk): JsonPatch[];
  /** The value so far, updated in place; `undefined` until it begins. */
  readonly value: JsonValue | undefined;
  /** The value so far, which later pushes never change. It shares its finished parts with other snapshots. */
  snapshot(): JsonValue | undefined;
  /** Ends the input, and frees the stream. */
  finish(reason?: FinishReason): JsonResult;
  /** Abandons the stream. It is harmless to call this again, or after `finish`. */
  dispose(): void;
}
