// Relays a completion between two servers on loopback, and prints what the client got.
import { once } from "node:events";
import { createServer, get } from "node:http";
import { relay } from "toolsift/node";
import { frames } from "./upstream.mjs";

async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}/`;
}

const upstream = await listen((_, response) => {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const frame of frames) response.write(frame);
  response.end();
});
const front = await listen(async (_, response) => {
  const [message] = await once(get(upstream), "response");
  await relay(message, response, { format: "hermes", protocol: "openai-chat", model: "m", stream: true });
});
const reply = await (await fetch(front)).text();
process.stdout.write(reply, () => process.exit());
