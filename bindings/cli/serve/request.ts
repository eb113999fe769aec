/** Shows the gateway an `IncomingMessage` as a web `Request`. A real one costs more to make, and to keep. */
import type { IncomingMessage } from "node:http";
import type { BodyReader, ClientRequest } from "../../gateway/exchange.js";

/** `undefined` if the address cannot be read. */
export function clientRequest(incoming: IncomingMessage, signal: AbortSignal): ClientRequest | undefined {
  const { method = "GET", headers } = incoming;
  const url = `http://gateway${incoming.url ?? "/"}`;
  if (!URL.canParse(url)) return undefined;
  return {
    method,
    url,
    signal,
    headers: { get: (name) => headers[name]?.toString() ?? null, has: (name) => headers[name] !== undefined },
    body: { getReader: () => readerOf(incoming) },
  };
}

function readerOf(incoming: IncomingMessage): BodyReader {
  // The connection has to outlive a body that is refused, to carry the refusal.
  const chunks: AsyncIterator<Uint8Array> = incoming.iterator({ destroyOnReturn: false });
  let endRead = () => {};
  return {
    read: () =>
      new Promise((resolve, reject) => {
        endRead = () => resolve({ done: true });
        chunks.next().then(resolve, reject);
      }),
    async cancel() {
      // The iterator returns only after the read in progress, whose chunk may never come.
      endRead();
      await chunks.return?.();
    },
  };
}
