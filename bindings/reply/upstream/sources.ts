/** Opens each kind of source as a feed. */

import type { Chunk } from "../../shared/events.js";
import { isObject } from "../../shared/json.js";
import { type Feed, openFeed, readWithin, type Source } from "../streams/feed.js";
import { bodyDecoder } from "./body.js";
import { statusError } from "./faults.js";
import type { UpstreamError } from "./records.js";

/**
 * A server's response, or the model's raw output in chunks. Among chunks, an object is an `UpstreamRecord`, or a
 * frame that the server's own client has parsed.
 */
export type UpstreamSource = Response | Source<Chunk | object>;

export interface OpenedSource {
  readonly feed: Feed<unknown>;
  /** The feed is an HTTP body, whose connection serves another request only if it is read to its end. */
  readonly isBody: boolean;
  /** Set for a response that is no success. */
  readonly errorStatus: number | undefined;
  headers(): Iterable<[name: string, value: string]>;
}

/** An error's status is known at once, and is worth more to a client than the words of a body that is slow to come. */
const ERROR_BODY_WAIT_MS = 1000;
const MOST_ERROR_BODY_LENGTH = 65_536;

/** By shape, since a Response may come from another realm or library. */
function isResponse(source: unknown): source is Response {
  return isObject(source) && typeof source.status === "number" && typeof source.ok === "boolean" && "body" in source;
}

export function openSource(source: UpstreamSource): OpenedSource {
  if (!isResponse(source)) return { feed: openFeed(source), isBody: false, errorStatus: undefined, headers: () => [] };
  const errorStatus = source.ok ? undefined : source.status || 502;
  return { feed: openFeed<unknown>(source.body ?? []), isBody: true, errorStatus, headers: () => source.headers ?? [] };
}

/** The error for a response with an error status, whatever becomes of its body. */
export async function readRefusal(status: number, feed: Feed<unknown>): Promise<UpstreamError> {
  const decode = bodyDecoder();
  const rest = readWithin(feed, ERROR_BODY_WAIT_MS);
  let body = "";
  while (body.length <= MOST_ERROR_BODY_LENGTH) {
    const step = await rest.next();
    if (step.done) break;
    body += decode(step.value);
  }
  rest.cancel();
  return statusError(status, body.slice(0, MOST_ERROR_BODY_LENGTH));
}
