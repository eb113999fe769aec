/** The ways to give `relay` an upstream's response. */
import type { ClientRequest, IncomingMessage, ServerResponse } from "node:http";

/** A function that sends the request, the request itself, its response, or a promise of that. */
export type RelaySource = (() => ClientRequest) | ClientRequest | IncomingMessage | PromiseLike<IncomingMessage>;

export function messageFrom(source: RelaySource, client: ServerResponse): Promise<IncomingMessage> {
  if (typeof source === "function") return answerWithRetry(source, client);
  return isRequest(source) ? answerTo(source, client) : Promise.resolve(source);
}

/**
 * A server may close a kept connection just as it is used again, and llama.cpp closes one after every stream. The
 * request can then be sent again. Retries end, since a new connection never fails in this way.
 */
export function hitClosedConnection(request: ClientRequest, error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return request.reusedSocket && (code === "ECONNRESET" || code === "EPIPE");
}

const isRequest = (source: unknown): source is ClientRequest =>
  typeof (source as Partial<ClientRequest> | undefined)?.setHeader === "function";

async function answerWithRetry(send: () => ClientRequest, client: ServerResponse): Promise<IncomingMessage> {
  const request = send();
  try {
    return await answerTo(request, client);
  } catch (error) {
    if (client.destroyed || !hitClosedConnection(request, error)) throw error;
    return answerWithRetry(send, client);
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
