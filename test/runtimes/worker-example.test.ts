// The gateway in workerd: the example Worker, built by Wrangler from its own configuration.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { example } from "../examples/scripts.js";
import { clientOf, hermesCall, PROTOCOLS } from "../gateway/clients.ts";
import { listen } from "../gateway/command.ts";
import { mockUpstream } from "../gateway/upstreams.ts";
import { buildWorker, startWorker } from "./workerd.js";

const folder = join(inject("folders").consumer, "worker");
cpSync(example("worker"), folder, { recursive: true });
const config = JSON.parse(readFileSync(join(folder, "wrangler.jsonc"), "utf8"));
const worker = await buildWorker(folder, []);

async function start(kind, secrets = { API_KEY: "client-key" }) {
  const upstream = mockUpstream(kind);
  const bindings = { UPSTREAM: (await listen(upstream.fetch)).url, ...secrets };
  const { origin } = await startWorker({ ...worker, compatibilityDate: config.compatibility_date, bindings });
  return { ...upstream, client: (protocol, options) => clientOf(protocol, { baseURL: origin, ...options }) };
}

test.each(["llama.cpp", "ollama"])(
  "each official client completes a tool loop with a strict tool, on %s",
  async (kind) => {
    const { client, replies, sent } = await start(kind);
    for (const protocol of PROTOCOLS) {
      replies.push(hermesCall("weather", { city: "Lima" }), "It is sunny.");
      const request = { tools: ["weather"], strict: true };
      const { calls, answered } = await client(protocol)(request);
      expect(calls).toEqual([["weather", { city: "Lima" }]]);
      const { text } = await client(protocol)({ ...request, history: answered("22 degrees"), stream: false });
      expect(text).toBe("It is sunny.");
      expect(sent.at(-1).prompt).toContain("<tool_response>\n22 degrees");
    }
  },
);

test("requests that arrive together at a cold Worker are all answered", async () => {
  const { client } = await start("vllm");
  const replies = await Promise.all(PROTOCOLS.map((protocol) => client(protocol)()));
  expect(replies.map(({ text }) => text)).toEqual(["Hello.", "Hello.", "Hello."]);
});

test("refuses a wrong key without asking the upstream", async () => {
  const { client, asked } = await start("vllm");
  await expect(client("chat", { apiKey: "another" })()).rejects.toThrow(/^401 /);
  expect(asked).toEqual([]);
});

test("serves nobody until it has a key", async () => {
  const { client } = await start("vllm", {});
  await expect(client("chat", { apiKey: "undefined" })()).rejects.toThrow(/500 .*API_KEY/);
});
