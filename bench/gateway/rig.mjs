// Three parties on loopback: an upstream and its clients in this process, and between them a proxy in its own.
import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { startUpstream } from "./upstream.mjs";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const serve = (upstream) => [path("../../dist/cli.js"), "serve", "--upstream", upstream, "--port", "0"];
const COMMANDS = {
  pipe: (upstream) => [path("plain-proxy.mjs"), upstream],
  floor: (upstream) => [path("plain-proxy.mjs"), upstream, "--reads"],
  gateway: serve,
  "chat gateway": (upstream) => [...serve(upstream), "--server", "chat"],
  llms: (upstream) => [path("../peers/llms.mjs"), upstream],
};

export const hasPeers = () => existsSync(path("../peers/node_modules/@musistudio/llms"));

async function startProxy(kind, upstream) {
  const [script, ...args] = COMMANDS[kind](upstream.url);
  const execArgv = [...process.execArgv, "--import", new URL("meter.mjs", import.meta.url).href];
  // With no environment, each has its default settings.
  const child = fork(script, args, { execArgv, env: {}, stdio: ["ignore", "pipe", "ignore", "ipc"] });
  const [banner] = await Promise.race([once(child.stdout, "data"), once(child, "exit").then(() => [])]);
  if (!banner) throw new Error(`The ${kind} did not start.`);
  const url = String(banner).trim().split(" ").at(-1);
  const agent = new Agent({ keepAlive: true });
  return {
    url,
    stop() {
      agent.destroy();
      child.disconnect();
    },
    async used({ collect = false } = {}) {
      child.send({ collect });
      return (await once(child, "message"))[0];
    },
    /**
     * Opens one stream from end to end. Opened one at a time, each client is known to belong to its `source`. `sent` is
     * the body that the upstream got.
     */
    async open(route, body) {
      const headers = { "content-type": "application/json" };
      const client = request(url + route, { method: "POST", headers, agent, timeout: 60_000 }).end(body);
      client.on("timeout", () => client.destroy(new Error("The proxy fell silent.")));
      const answered = once(client, "response").then(async ([response]) => {
        if (response.statusCode !== 200) throw new Error(await text(response));
        return response;
      });
      // Some proxies send no headers before the first token.
      const arrived = upstream.next();
      const { source, body: sent } = await Promise.race([arrived, answered.then(() => arrived)]);
      return { source, sent, client, received: answered.then(text).catch(() => "") };
    },
  };
}

/** Yields the rows of `measure(start)`, where `start(kind)` starts a proxy, and then stops all that was started. */
export async function* withRig(measure, tokenizerConfig) {
  const upstream = await startUpstream(tokenizerConfig);
  const proxies = [];
  try {
    yield* measure(async (kind) => {
      proxies.push(await startProxy(kind, upstream));
      return proxies.at(-1);
    });
  } finally {
    for (const proxy of proxies) proxy.stop();
    upstream.close();
  }
}
