/**
 * The gateway on `node:http`. A generated reply's tokens go from socket to socket through `relay`, because web streams
 * would double their cost.
 */
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { type AddressInfo, isIP, type Socket } from "node:net";
import { pipeline } from "node:stream/promises";
import type { Services } from "../../gateway/exchange.js";
import { handle } from "../../gateway/handler.js";
import { errorBody } from "../../protocols/wires.js";
import { relay } from "../../reply/node/relay.js";
import { Refusal } from "../../shared/errors.js";
import { clientRequest } from "./request.js";
import { send } from "./send.js";

export const isLoopback = (address: string): boolean => /^(::1$|(::ffff:)?127\.)/.test(address);

export interface GatewayServer {
  server: Server;
  /** Takes no more connections, and closes the server once its replies have ended or the time is up. */
  drain(milliseconds: number): void;
}

export function createGatewayServer(services: Services): GatewayServer {
  const { limits, apiKey, onError } = services.settings;
  // Longer than the 60 s for which balancers commonly keep an idle connection, so that they are first to close it.
  const server = createServer({ keepAliveTimeout: 65_000, requestTimeout: Math.max(limits.bodyTimeout * 2, 60_000) });
  let checksHost = false;
  server.on("listening", () => {
    checksHost = apiKey === undefined && isLoopback((server.address() as AddressInfo).address);
  });
  // Node does not count a connection as idle until it has had a request.
  const unused = new Set<Socket>();
  server.on("connection", (socket) => {
    unused.add(socket);
    socket.once("close", () => unused.delete(socket));
  });
  server.on("request", (incoming, outgoing) => {
    unused.delete(incoming.socket);
    outgoing.on("close", () => server.listening || server.closeIdleConnections());
    if (checksHost && !isLocalName(incoming.headers.host)) return refuse(outgoing, FOREIGN_HOST, services);
    answer(incoming, outgoing, services).catch((error) => {
      onError?.(error);
      outgoing.destroy();
    });
  });
  return {
    server,
    drain(milliseconds) {
      server.close();
      for (const socket of unused) socket.destroy();
      setTimeout(() => server.closeAllConnections(), milliseconds).unref();
    },
  };
}

const FOREIGN_HOST = new Refusal(403, "With no API key, the gateway answers only to localhost or an IP address.");

/** A web page can point its own host name at 127.0.0.1, and its GET requests then carry no origin. */
function isLocalName(host = "localhost"): boolean {
  const name = host.replace(/:\d+$/, "").replace(/^\[(.*)\]$/, "$1");
  return isIP(name) !== 0 || /(^|\.)localhost$|^host\.docker\.internal$/i.test(name);
}

function refuse(outgoing: ServerResponse, refusal: Refusal, { settings }: Services): void {
  settings.onRefusal?.({ route: "unknown", status: refusal.status, message: refusal.message });
  outgoing.writeHead(refusal.status, { "content-type": "application/json" }).end(errorBody("openai-chat", refusal));
}

async function answer(incoming: IncomingMessage, outgoing: ServerResponse, services: Services): Promise<void> {
  const clientLeft = new AbortController();
  outgoing.on("close", () => outgoing.writableFinished || clientLeft.abort());
  const request = clientRequest(incoming, clientLeft.signal);
  if (!request) return refuse(outgoing, new Refusal(400, "The request's address cannot be read."), services);

  const result = await handle(request, services, async (generation, headers) => {
    for (const [name, value] of Object.entries(headers)) outgoing.setHeader(name, value);
    const source = send(generation.request, services.settings.limits.upstreamTimeout, clientLeft.signal);
    return relay(source, outgoing, generation.options).then(() => ({ status: outgoing.statusCode }));
  });
  if (!(result instanceof Response)) return;
  discardBody(incoming);
  outgoing.writeHead(result.status, Object.fromEntries(result.headers));
  // The pipeline rejects when the client leaves, which is no fault.
  await pipeline(result.body ?? [], outgoing).catch(() => {});
}

const MOST_DISCARDED_BYTES = 16 * 1024 * 1024;

/** Reads on in a refused body for a while, since closing the connection at once could lose the refusal. */
function discardBody(incoming: IncomingMessage): void {
  let left = MOST_DISCARDED_BYTES;
  incoming.on("data", (chunk: Buffer) => {
    left -= chunk.length;
    if (left >= 0 || incoming.isPaused()) return;
    incoming.pause();
    setTimeout(() => incoming.socket.destroy(), 1000).unref();
  });
  incoming.resume();
}
