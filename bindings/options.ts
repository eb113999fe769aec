import type { Format } from "./format.js";

/**
 * Tool definitions in the OpenAI Chat, OpenAI Responses, Anthropic, MCP or AI SDK shape: a list, or an object
 * keyed by tool name.
 */
export type Tools = readonly object[] | Readonly<Record<string, object>>;

export interface IdRequest {
  index: number;
  name: string;
  /** The id that the model wrote, if any. */
  modelId: string | undefined;
}

/** Past a limit, held text is released as text, and an open call ends `malformed` with the limit's name. */
export interface Limits {
  /** Characters of input held at one time. */
  held: number;
  /** Depth of nested arrays and objects in arguments. */
  nesting: number;
  /** Characters in a tool's name. */
  nameLength: number;
  /** Characters in a key. */
  keyLength: number;
  /** Calls in one response. */
  calls: number;
  /** Steps through `$ref`, `anyOf`, `oneOf` and `allOf` to find one value's type. */
  schemaDepth: number;
}

export interface ParserOptions<F = string | Format> {
  /** A built-in format's name or alias, or a format object. */
  format: F;
  tools?: Tools | null;
  /** The prompt already opened the reasoning block. */
  startInReasoning?: boolean;
  /** The rendered prompt, or its tail. One that ends in a reasoning opener implies `startInReasoning`. */
  prompt?: string;
  /** `false` leaves reasoning tags as text. */
  reasoning?: boolean;
  /** `false` leaves call markup as text. */
  toolCalls?: boolean;
  /** A call inside open reasoning is a real call, and ends the block. The default depends on the format. */
  callsInReasoning?: boolean;
  /** `false` leaves call markup inside a code fence as text. */
  callsInFences?: boolean;
  /** `"drop"` discards all text after the first call. */
  textAfterCalls?: "keep" | "drop";
  /** `"text"`: a call whose name is not in `tools` comes out as text. */
  unknownTools?: "call" | "text";
  /** Unquotes a top-level value, such as `"20"`, when its schema allows no string and it fits. */
  coerce?: boolean;
  /** Closes a cut call's arguments wherever the cut fell, so that they parse. */
  closeTruncated?: boolean;
  /** Each call delta event carries the arguments so far, as the value `partial`. */
  partialArguments?: boolean;
  /** Default: the model's id, else a random one. */
  generateId?: (request: IdRequest) => string;
  limits?: Partial<Limits>;
}
