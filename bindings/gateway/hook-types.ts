/** What the gateway's hooks are told about a reply. */

import type { ParserOptions } from "../parser/options.js";
import type { Usage } from "../protocols/encoder.js";
import type { ReplyEnd } from "../reply/hooks.js";
import type { FinishReason, Status } from "../shared/events.js";

/** How a reply went. It holds names and counts, and no text of the conversation. */
export interface ReplyReport {
  route: string;
  model: string | undefined;
  outcome: ReplyEnd["outcome"];
  milliseconds: number;
  usage: Usage | undefined;
  calls: { name: string; status: Status; repairs?: readonly string[] | undefined; problemCode?: string | undefined }[];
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
