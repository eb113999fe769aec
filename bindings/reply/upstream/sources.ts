/** Opens each kind of source as a feed, with the stage that reads records from it. */

import type { Chunk } from "../../shared/events.js";
import { isObject } from "../../shared/json.js";
import { type Feed, openFeed, readWithin, type Source } from "../streams/feed.js";
import { bodyStage, errorStage } from "./body.js";
import { chunkStage } from "./chunks.js";
import { type UpstreamOptions, upstreamSettings } from "./options.js";
import type { RecordStage } from "./records.js";

/**
 * A server's response, or the model's raw output in chunks. Among chunks, an object is an `UpstreamRecord`, or a
 * frame that the server's own client has parsed.
 */
export type UpstreamSource = Response | Source<Chunk | object>;

export interface Upstream {
  readonly feed: Feed<unknown>;
  readonly stage: RecordStage;
  /** The feed is an HTTP body, whose connection serves another request only if it is read to its end. */
  readonly isBody: boolean;
}

/** An error's status is known at once, and is worth more to a client than the words of a body that is slow to come. */
const ERROR_BODY_WAIT_MS = 1000;

/** By shape, since a Response may come from another realm or library. */
export function isResponse(source: unknown): source is Response {
  return isObject(source) && typeof source.status === "number" && typeof source.ok === "boolean" && "body" in source;
}

/** A response with an error status. Reading it throws that status, whatever becomes of its body. */
export function openRefusal(status: number, body: Source<unknown>): Upstream {
  return { feed: readWithin(openFeed(body), ERROR_BODY_WAIT_MS), stage: errorStage(status), isBody: true };
}

export function openUpstream(source: UpstreamSource, options: UpstreamOptions): Upstream {
  const isBody = isResponse(source);
  if (isBody && !source.ok) return openRefusal(source.status, source.body ?? []);
  const feed = openFeed<unknown>(isBody ? (source.body ?? []) : source);
  try {
    return { feed, stage: (isBody ? bodyStage : chunkStage)(upstreamSettings(options)), isBody };
  } catch (error) {
    feed.cancel(error);
    throw error;
  }
}
