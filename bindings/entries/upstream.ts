/** `toolsift/upstream`: an inference server's response in, raw text, finish reason and usage out. */
import { drain } from "../reply/streams/feed.js";
import { iterate } from "../reply/streams/stage.js";
import type { UpstreamOptions } from "../reply/upstream/options.js";
import type { UpstreamRecord } from "../reply/upstream/records.js";
import { openUpstream, type UpstreamSource } from "../reply/upstream/sources.js";

export type { UpstreamOptions } from "../reply/upstream/options.js";
export { type FinishRecord, UpstreamError, type UpstreamRecord } from "../reply/upstream/records.js";
export type { UpstreamSource } from "../reply/upstream/sources.js";

/** The caller's loop waits this long at most for a body to end after its final record. */
const DRAIN_MS = 50;

/** Ends with one `finish` record, or throws. Leaving the loop early cancels the upstream. */
export function readUpstream(
  source: UpstreamSource,
  options: UpstreamOptions = {},
): AsyncIterableIterator<UpstreamRecord> {
  const { feed, stage, isBody } = openUpstream(source, options);
  return iterate(feed, stage, isBody ? () => drain(feed, DRAIN_MS) : undefined);
}
