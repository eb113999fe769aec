/** Forced outputs through a real llama.cpp server, then `relay` between node:http's objects, then the official clients. */
import { once } from "node:events";
import { Agent, createServer, request } from "node:http";
import { json } from "node:stream/consumers";
import { relay } from "toolsift/node";
import { afterAll, expect, test } from "vitest";
import { official, protocols } from "../reply/clients.ts";
import { tools, writers } from "../reply/upstreams.ts";
import { startLlama } from "./llama.ts";

const llama = await startLlama();
const input = { city: 'Say "東京" 🦜\n', days: 3 };
const forced = await llama.force(`<think>Which city?</think>This one 🦜.${writers.hermes.call("weather", input)}`);

const agent = new Agent({ keepAlive: true });
const server = createServer(async (incoming, response) => {
  const [, protocol, upstreamPath] = incoming.url.split("/").map(decodeURIComponent);
  const { stream = false } = await json(incoming);
  const body = JSON.stringify({ prompt: "Hi", max_tokens: 200, stream, ...forced });
  const send = () => request(llama.url + upstreamPath, { method: "POST", agent }).end(body);
  await relay(send, response, { protocol, model: "m", stream, format: "hermes", tools });
}).listen(0, "127.0.0.1");
await once(server, "listening");
afterAll(() => {
  agent.destroy();
  server.closeAllConnections();
  server.close();
});

const ways = protocols.flatMap((protocol) =>
  ["/completion", "/v1/completions"].flatMap((path) => [true, false].map((stream) => [protocol, path, stream])),
);

test.each(ways)("a %s client reads the reply of %s, stream: %s", async (protocol, path, stream) => {
  const url = `http://127.0.0.1:${server.address().port}/${protocol}/${encodeURIComponent(path)}`;
  expect(await official[protocol](url, stream)).toMatchObject({
    parts: [
      ["reasoning", "Which city?"],
      ["text", "This one 🦜."],
      ["call", "weather", input],
    ],
    stop: "calls",
  });
});
