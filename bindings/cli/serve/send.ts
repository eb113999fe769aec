/** Sends a request to the upstream with `node:http`, whose response `relay` reads with no web stream between. */
import * as http from "node:http";
import * as https from "node:https";
import { releasePages, toPages } from "../../gateway/pages.js";
import type { UpstreamRequest } from "../../gateway/upstream.js";
import { accessError, timeoutError } from "../../gateway/upstream-errors.js";
import { connectionError } from "../../reply/failure.js";
import { hitClosedConnection } from "../../reply/node/source.js";
import { UpstreamError } from "../../reply/upstream/records.js";

/** `timeout` is how many milliseconds the connection may stay silent, before the response or within it. */
export async function send(
  request: UpstreamRequest,
  timeout: number,
  signal: AbortSignal,
  isResent = false,
): Promise<http.IncomingMessage> {
  const { url, headers, body } = request;
  signal.throwIfAborted();
  const pages = toPages(jsonPieces(body));
  const outgoing = (url.startsWith("https:") ? https : http).request(url, {
    method: "POST",
    headers: { ...headers, "content-length": pages.reduce((sum, { length }) => sum + length, 0) },
    timeout,
  });
  // The option `signal` would add a dozen listeners to each request.
  signal.addEventListener("abort", () => outgoing.destroy(signal.reason));
  try {
    for (const page of pages) outgoing.write(page);
    const response = await responseTo(outgoing.end(), timeout);
    // A server may answer before it has read the whole body, whose pages are then still in use.
    if (outgoing.writableFinished) releasePages(pages);
    const refitted = response.statusCode === 400 ? await request.refit?.() : undefined;
    if (!refitted) return response;
    response.resume();
    return send(refitted, timeout, signal);
  } catch (error) {
    // Only once, since a request that crashes the server looks the same.
    if (!isResent && hitClosedConnection(outgoing, error)) return send(request, timeout, signal, true);
    throw error instanceof UpstreamError ? error : connectionError(error);
  }
}

/** V8 maps new memory for each string of 128 KB or more. Writing the prompt in slices saves a tenth of a request. */
const SLICE_LENGTH = 16_000;

/** The body as JSON. A surrogate pair that a slice cuts is written as two escapes, which JSON reads as the pair. */
function* jsonPieces(body: object): Generator<string> {
  const { prompt, ...rest } = body as { prompt?: unknown };
  if (typeof prompt !== "string") return yield JSON.stringify(body);
  yield JSON.stringify({ ...rest, prompt: "" }).slice(0, -'"}'.length);
  for (let at = 0; at < prompt.length; at += SLICE_LENGTH)
    yield JSON.stringify(prompt.slice(at, at + SLICE_LENGTH)).slice(1, -1);
  yield '"}';
}

function responseTo(outgoing: http.ClientRequest, timeout: number): Promise<http.IncomingMessage> {
  return new Promise((resolve, reject) => {
    let response: http.IncomingMessage | undefined;
    outgoing.on("timeout", () => (response ?? outgoing).destroy(timeoutError(timeout)));
    outgoing.on("error", reject);
    outgoing.on("response", (incoming) => {
      response = incoming;
      const refusal = accessError(incoming.statusCode ?? 0);
      if (!refusal) return resolve(incoming);
      incoming.destroy();
      reject(refusal);
    });
  });
}
