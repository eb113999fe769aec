/** Reads an upstream's records as an async iterable. */
import { checkOptionNames } from "../../shared/checks.js";
import { drain } from "../streams/feed.js";
import { iterate } from "../streams/stage.js";
import { bodyStage } from "./body.js";
import { chunkStage } from "./chunks.js";
import { UPSTREAM_OPTIONS, type UpstreamOptions, upstreamSettings } from "./options.js";
import type { UpstreamRecord } from "./records.js";
import { openSource, readRefusal, type UpstreamSource } from "./sources.js";

/** The caller's loop waits this long at most for a body to end after its final record. */
const DRAIN_MS = 50;

/** Ends with one `finish` record, or throws. Leaving the loop early cancels the upstream. */
export function readUpstream(
  source: UpstreamSource,
  options: UpstreamOptions = {},
): AsyncIterableIterator<UpstreamRecord> {
  const { feed, isBody, errorStatus } = openSource(source);
  try {
    checkOptionNames(options, UPSTREAM_OPTIONS);
    const stage = (isBody ? bodyStage : chunkStage)(upstreamSettings(options));
    if (!errorStatus) return iterate(feed, stage, isBody ? () => drain(feed, DRAIN_MS) : undefined);
    const next = async () => Promise.reject(await readRefusal(errorStatus, feed));
    return iterate({ next, cancel: feed.cancel }, stage);
  } catch (error) {
    feed.cancel(error);
    throw error;
  }
}
