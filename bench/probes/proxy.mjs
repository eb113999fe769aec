// A proxy in a process of its own, so that its CPU time is its own. The path of a request picks how it is served.
import { Agent, createServer, get } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { respond } from "toolsift/http";
import { relay } from "toolsift/node";
import { OPTIONS } from "../workloads/replies.mjs";

const upstream = process.argv[2];
const agent = new Agent({ keepAlive: true });
const options = { ...OPTIONS, protocol: "openai-chat" };

const WAYS = {
  "byte pipe": (response) => get(upstream, { agent }, (message) => message.pipe(response)),
  relay: (response) => get(upstream, { agent }, (message) => relay(message, response, options)),
  async "fetch and respond"(response) {
    await pipeline(Readable.fromWeb((await respond(fetch(upstream), options)).body), response);
  },
};

const server = createServer((request, response) => WAYS[decodeURI(request.url.slice(1))](response));
server.listen(0, "127.0.0.1", () => process.send(server.address().port));
process.on("message", () => process.send(process.cpuUsage()));
process.on("disconnect", () => process.exit());
