/** What is read from an upstream, and the error that ends the reading. */
import type { Ending } from "../../protocols/encoder.js";
import { ToolsiftError } from "../../shared/errors.js";
import type { Event, ToolCallEndEvent } from "../../shared/events.js";
import type { JsonObject } from "../../shared/json.js";
import type { Stage } from "../streams/stage.js";

export interface FinishRecord extends Ending {
  type: "finish";
  /** The server says `stop` both when the model ends and when a stop string matches, which may have cut a call. */
  mayBeStopString?: boolean | undefined;
}

/**
 * `text` is the model's raw output, markup and all. Reasoning and calls are those that the upstream parsed itself.
 * `finish` comes once, last.
 */
export type UpstreamRecord = Event | FinishRecord;

export type RecordStage = Stage<unknown, UpstreamRecord>;

/** The upstream reported an error, broke its own protocol, or stopped short. */
export class UpstreamError extends ToolsiftError {
  /** The upstream's own error status where it gave one, else 502. */
  readonly status: number;

  /** The upstream's own code for the error. A prompt that is too long is `context_length_exceeded` from any server. */
  readonly upstreamCode: string | undefined;

  /** The message without the upstream's own words, which may hold anything. */
  readonly summary: string;

  /** `words` are the upstream's own. They follow the summary in the message. */
  constructor(summary: string, status?: unknown, upstreamCode?: string, words?: string) {
    super("upstream", words ? `${summary.replace(/\.$/, "")}: ${words}` : summary);
    this.summary = summary;
    this.status = isErrorStatus(status) ? status : 502;
    this.upstreamCode = upstreamCode;
  }
}

export const isErrorStatus = (status: unknown): status is number =>
  Number.isInteger(status) && Number(status) >= 400 && Number(status) < 600;

/** The start of some text from the upstream, for an error message. */
export function excerpt(text: string): string {
  return JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}…` : text);
}

/** The upstream sent `text`, which cannot be read. */
export const unreadableError = (summary: string, text: string): UpstreamError =>
  new UpstreamError(summary, undefined, undefined, excerpt(text));

/** The fields of a call that the upstream parsed, beyond its id, name and arguments. Only passing it on needs them. */
export const furtherFields = /* @__PURE__ */ new WeakMap<ToolCallEndEvent, JsonObject>();
