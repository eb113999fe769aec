/** The ways to give `relay` an upstream's response. */
import type { Agent, ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import { describe, ToolsiftError } from "../../shared/errors.js";
import { type Feed, openFeed } from "../streams/feed.js";
import { UpstreamError } from "../upstream/records.js";
import type { OpenedSource } from "../upstream/sources.js";

/** A function that sends the request, the request itself, its response, or a promise of that. */
export type RelaySource = (() => ClientRequest) | ClientRequest | IncomingMessage | PromiseLike<IncomingMessage>;

export function messageFrom(source: RelaySource, client: ServerResponse): Promise<IncomingMessage> {
  if (typeof source === "function") return answerWithRetry(source, client);
  return isRequest(source) ? answerTo(source, client) : Promise.resolve(source);
}

export function openMessage(message: IncomingMessage): OpenedMessage {
  if (typeof message?.on !== "function" || typeof message.pause !== "function")
    throw new ToolsiftError(
      "invalid-chunk",
      `relay reads an IncomingMessage, but got ${describe(message)}. For the Response of fetch, use respond.`,
    );
  if (message.readableDidRead) throw new ToolsiftError("invalid-chunk", "The upstream's body has already been read.");
  return new OpenedMessage(message);
}

/** A pipe reads the message by its events. The feed serves the rare rest: an error's body, and what follows the end. */
export class OpenedMessage implements OpenedSource {
  readonly isBody = true;
  readonly errorStatus: number | undefined;
  readonly feed: Feed<unknown>;

  constructor(readonly message: IncomingMessage) {
    const { statusCode = 200 } = message;
    this.errorStatus = statusCode >= 200 && statusCode < 300 ? undefined : statusCode;
    // An error with no listener would end the process.
    message.on("error", () => {});
    let chunks: Feed<unknown> | undefined;
    this.feed = {
      next() {
        chunks ??= openFeed(message);
        return chunks.next();
      },
      cancel: () => message.destroy(),
    };
  }

  /** The error for a body that cannot be read as it comes. */
  get encodingError(): UpstreamError | undefined {
    const encoding = this.message.headers?.["content-encoding"] ?? "identity";
    if (encoding === "identity") return undefined;
    return new UpstreamError(`The upstream's body is compressed (${encoding}). Send it no accept-encoding.`);
  }

  headers(): [string, string][] {
    return Object.entries(this.message.headers ?? {}).map(([name, value]) => [name, String(value)]);
  }
}

/**
 * A server may close a kept connection just as it is used again, and llama.cpp closes one after every stream. The
 * request may then be sent once more. The pool's other idle connections are closed first: they may be as stale, and a
 * request that crashes the server must not be tried on each.
 */
export function hitClosedConnection(request: ClientRequest, error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  if (!request.reusedSocket || (code !== "ECONNRESET" && code !== "EPIPE")) return false;
  const { agent, host } = request as ClientRequest & { agent?: Agent };
  for (const [name, sockets] of Object.entries(agent?.freeSockets ?? {}))
    if (name.startsWith(`${host}:`)) for (const socket of [...(sockets ?? [])]) socket.destroy();
  return true;
}

const isRequest = (source: unknown): source is ClientRequest =>
  typeof (source as Partial<ClientRequest> | undefined)?.setHeader === "function";

async function answerWithRetry(send: () => ClientRequest, client: ServerResponse): Promise<IncomingMessage> {
  const request = send();
  try {
    return await answerTo(request, client);
  } catch (error) {
    if (client.destroyed || !hitClosedConnection(request, error)) throw error;
    return answerTo(send(), client);
  }
}

/** A server may read a long prompt before it sends its headers, and should stop if the client leaves meanwhile. */
function answerTo(request: ClientRequest, client: ServerResponse): Promise<IncomingMessage> {
  const cancel = () => request.destroy();
  return new Promise<IncomingMessage>((resolve, reject) => {
    request.on("error", reject).once("response", resolve);
    if (client.destroyed) cancel();
    else client.once("close", cancel);
  }).finally(() => client.off("close", cancel));
}
