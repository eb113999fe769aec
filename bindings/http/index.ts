/** `toolsift/http`: an upstream's raw output in, a response in the client's protocol out. */

import type { ParserOptions } from "../parser/options.js";
import { createAnthropicEncoder } from "../protocols/anthropic/reply.js";
import { type ChatEncoderOptions, createChatEncoder } from "../protocols/chat/reply.js";
import type { Encoder } from "../protocols/encoder.js";
import { createResponsesEncoder, type ResponsesEncoderOptions } from "../protocols/responses/reply.js";
import { describe, ToolsiftError } from "../shared/errors.js";
import { Sifter } from "../streams/sifter.js";
import { isResponse, openUpstream, type UpstreamOptions, type UpstreamSource } from "../upstream/sources.js";
import { streamBody } from "./body.js";
import { Relay } from "./relay.js";

export type Protocol = "openai-chat" | "openai-responses" | "anthropic";

export interface RespondOptions
  extends ParserOptions,
    UpstreamOptions,
    Omit<ChatEncoderOptions & ResponsesEncoderOptions, "closeTruncated"> {
  protocol: Protocol;
  /** Milliseconds of silence after which a stream sends an SSE comment. Default: never. */
  keepAlive?: number | undefined;
  /** Told of the error that ended the reply, which the client is sent in any case. */
  onError?: ((error: unknown) => void) | undefined;
}

/** Timers take a longer delay as none. */
const MAX_DELAY = 2_147_483_647;

/** Rejects only for misuse. Whatever goes wrong with the upstream becomes the protocol's error. */
export async function respond(
  source: UpstreamSource | PromiseLike<UpstreamSource>,
  options: RespondOptions,
): Promise<Response> {
  const [opened] = await Promise.allSettled([source]);
  const given = opened.status === "fulfilled" ? opened.value : failing(opened.reason);
  const {
    protocol,
    model,
    stream,
    reasoningField,
    reasoningAs,
    keepAlive = 0,
    maxFrameLength,
    onError,
    ...parsing
  } = options;
  // A reply that has not begun can still fail with a status, which is what clients retry on.
  const refused = opened.status === "rejected" || (isResponse(given) && !given.ok);
  const streams = refused && stream === true ? false : stream;

  const upstream = openUpstream(given, { maxFrameLength });
  let relay: Relay;
  try {
    if (!(typeof keepAlive === "number" && keepAlive >= 0 && keepAlive <= MAX_DELAY))
      throw new ToolsiftError(
        "invalid-option",
        `keepAlive must be a number of milliseconds, got ${describe(keepAlive)}.`,
      );
    if (onError !== undefined && typeof onError !== "function")
      throw new ToolsiftError("invalid-option", `onError must be a function, got ${describe(onError)}.`);
    const { closeTruncated } = parsing;
    const encoder = encoderFor(protocol)({ model, stream: streams, reasoningField, reasoningAs, closeTruncated });
    relay = new Relay(upstream, new Sifter(parsing), encoder, onError);
  } catch (error) {
    upstream.feed.cancel(error);
    throw error;
  }

  if (streams) {
    const headers = {
      "content-type": "text/event-stream; charset=utf-8",
      // Proxies must neither cache, compress nor buffer the stream.
      "cache-control": "no-cache, no-transform",
      "x-accel-buffering": "no",
    };
    return new Response(streamBody(relay, keepAlive), { headers });
  }
  const body = await relay.next();
  const headers = new Headers({ "content-type": "application/json" });
  const retryAfter = refused && isResponse(given) && given.headers.get("retry-after");
  if (retryAfter) headers.set("retry-after", retryAfter);
  return new Response(body, { status: relay.status, headers });
}

function encoderFor(protocol: Protocol): (options: ChatEncoderOptions & ResponsesEncoderOptions) => Encoder {
  if (protocol === "openai-chat") return createChatEncoder;
  if (protocol === "openai-responses") return createResponsesEncoder;
  if (protocol === "anthropic") return createAnthropicEncoder;
  const expected = '"openai-chat", "openai-responses" or "anthropic"';
  throw new ToolsiftError("invalid-option", `protocol must be ${expected}, got ${describe(protocol)}.`);
}

/** A source that could not be opened, as one that fails on its first read. */
async function* failing(error: unknown): AsyncGenerator<never> {
  yield await Promise.reject<never>(error);
}
