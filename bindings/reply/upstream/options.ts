/** The options of the upstream readers, and their checks. */
import { choice, invalidOption } from "../../shared/checks.js";

export interface UpstreamOptions {
  /** The most characters in one SSE event, NDJSON line or JSON body. Default: 33,554,432. */
  maxFrameLength?: number | undefined;
  /** `"ending"` takes the finish reason `content_filter` as the reply's end. Default: `"error"`. */
  contentFilter?: "error" | "ending" | undefined;
}

export const UPSTREAM_OPTIONS: Record<keyof UpstreamOptions, true> = { maxFrameLength: true, contentFilter: true };

const DEFAULT_MAX_FRAME_LENGTH = 33_554_432;

export interface UpstreamSettings {
  readonly maxFrameLength: number;
  readonly allowsFilter: boolean;
}

export function upstreamSettings({
  maxFrameLength = DEFAULT_MAX_FRAME_LENGTH,
  contentFilter,
}: UpstreamOptions): UpstreamSettings {
  if (!(typeof maxFrameLength === "number" && maxFrameLength >= 1))
    throw invalidOption("maxFrameLength", "1 or more", maxFrameLength);
  return { maxFrameLength, allowsFilter: choice("contentFilter", contentFilter, ["error", "ending"]) === "ending" };
}
