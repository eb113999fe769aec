import { createServer } from "node:http";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { afterAll } from "vitest";

/** A server on loopback. `route(handler)` gives the base URL at which a `(body) => Response` answers. */
export async function loopback() {
  const handlers = [];
  const server = createServer(async (request, response) => {
    const reply = await handlers[request.url.split("/")[1]](await json(request));
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    // A client that leaves, or a body that breaks on purpose, rejects the pipeline.
    await pipeline(Readable.fromWeb(reply.body), response).catch(() => {});
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  afterAll(() => {
    server.closeAllConnections();
    server.close();
  });
  return (handler) => `http://127.0.0.1:${server.address().port}/${handlers.push(handler) - 1}`;
}
