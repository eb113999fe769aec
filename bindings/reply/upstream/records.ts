/** What is read from an upstream, and the error that ends the reading. */
import type { Ending } from "../../protocols/encoder.js";
import { ToolsiftError } from "../../shared/errors.js";
import type { Event } from "../../shared/events.js";
import type { Stage } from "../streams/stage.js";

export interface FinishRecord extends Ending {
  type: "finish";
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

  constructor(message: string, status?: unknown, upstreamCode?: string) {
    super("upstream", message);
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
