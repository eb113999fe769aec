/** What the gateway's hooks are told about a reply. */

import type { ParserOptions } from "../parser/options.js";
import type { Usage } from "../protocols/encoder.js";
import type { ReplyEnd } from "../reply/hooks.js";
import type { FinishReason, Status } from "../shared/events.js";

/** One time that the upstream was asked again. */
export interface Retry {
  /** A malformed call, one that broke its strict schema, a required call not made, or an answer not yet held to JSON. */
  cause: "malformed" | "schema" | "no-call" | "answer";
  /** `"cut"`: the token limit, an error or the client ended it first. */
  outcome: "fixed" | "failed" | "cut";
}

/** How a reply went. It holds names and counts, and no text of the conversation. */
export interface ReplyReport {
  route: string;
  model: string | undefined;
  outcome: ReplyEnd["outcome"];
  milliseconds: number;
  usage: Usage | undefined;
  calls: { name: string; status: Status; repairs?: readonly string[] | undefined; problemCode?: string | undefined }[];
  retries: Retry[];
  /** The request's fields and tools that had no effect. */
  ignored: string[];
  /** The codes of its warnings. */
  warnings: string[];
}

/** A model's raw output, with all that is needed to parse it again. */
export interface BrokenCallCase {
  version: 2;
  input: string;
  options: Omit<ParserOptions, "generateId" | "onWarning">;
  finish: FinishReason | undefined;
}
