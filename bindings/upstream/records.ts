import type { Ending } from "../protocols/encoder.js";
import { ToolsiftError } from "../shared/errors.js";
import type { Event } from "../shared/events.js";

export interface FinishRecord extends Ending {
  type: "finish";
}

/**
 * `text` is the model's raw output, markup and all. Reasoning and calls are those that the upstream parsed itself.
 * `finish` comes once, last.
 */
export type UpstreamRecord = Event | FinishRecord;

/** The upstream reported an error, broke its own protocol, or stopped short. */
export class UpstreamError extends ToolsiftError {
  /** The upstream's own error status where it gave one, else 502. */
  readonly status: number;

  constructor(message: string, status?: unknown) {
    super("upstream", message);
    this.status = Number.isInteger(status) && Number(status) >= 400 && Number(status) < 600 ? Number(status) : 502;
  }
}

/** The start of some text from the upstream, for an error message. */
export function excerpt(text: string): string {
  return JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}…` : text);
}
