/** `respond`: an upstream's response, or its raw output, in; a web `Response` in the client's protocol out. */

import { streamBody } from "./body.js";
import { keepAliveOf, type ReplyOptions, type RespondOptions } from "./options.js";
import { headersOf, startReply } from "./start.js";
import { openSource, type UpstreamSource } from "./upstream/sources.js";

/** Rejects only for misuse. Whatever goes wrong with the upstream becomes the protocol's error. */
export async function respond(
  source: UpstreamSource | PromiseLike<UpstreamSource>,
  options: RespondOptions,
): Promise<Response> {
  const pump = await startReply(Promise.resolve(source), openSource, options);
  const { conversion } = pump;
  const headers = () => headersOf(pump, (options as ReplyOptions).passedHeaders);
  if (conversion.streams) return new Response(streamBody(pump, keepAliveOf(options)), { headers: headers() });
  return pump.next((body) => new Response(body, { status: conversion.status, headers: headers() }));
}
