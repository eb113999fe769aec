// The example Worker, built by Wrangler from its own configuration and run in workerd.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import OpenAI from "openai";
import { expect, inject, test } from "vitest";
import { example, runExample, tokensOf, weekdayLoop } from "../examples/scripts.js";
import { loopback } from "../protocols/loopback.js";
import { replay, sse } from "../protocols/upstreams.js";
import { buildWorker, startWorker } from "./workerd.js";

const folder = join(inject("folders").consumer, "worker");
cpSync(example("worker"), folder, { recursive: true });
const config = JSON.parse(readFileSync(join(folder, "wrangler.jsonc"), "utf8"));
const worker = await buildWorker(folder, []);
const route = await loopback();

const llamaCpp = (output) =>
  replay(
    [
      ...tokensOf(output).map((content) => ({ content, stop: false })),
      { content: "", stop: true, stop_type: "eos" },
    ].map(sse),
  );

/** Starts the Worker before an upstream that gives these replies in turn, and records its requests. */
async function start(replies, secrets = { API_KEY: "key" }) {
  const requests = [];
  const UPSTREAM = route((body) => replies[requests.push(body) - 1]);
  const bindings = { ...config.vars, UPSTREAM, ...secrets };
  const baseURL = `${await startWorker({ ...worker, compatibilityDate: config.compatibility_date, bindings })}v1`;
  const ask = (apiKey, request = {}) =>
    new OpenAI({ baseURL, apiKey, maxRetries: 0 }).chat.completions.create({ model: "m", messages: [], ...request });
  return { requests, baseURL, ask };
}

test("the official client completes a two-turn tool loop", async () => {
  const { requests, baseURL } = await start(
    weekdayLoop.turns.flatMap((turn, index) => [Response.json({ prompt: `Prompt ${index}` }), llamaCpp(turn)]),
  );
  const { stdout } = await runExample("gateway/client.mjs", ["Which day?"], { BASE_URL: baseURL, API_KEY: "key" });

  expect(stdout).toMatch(weekdayLoop.printed);
  expect(requests).toMatchObject([
    { messages: [{ content: "Which day?" }], tools: [{ function: { name: "weekday" } }] },
    { prompt: "Prompt 0", preserved_tokens: expect.arrayContaining(["<tool_call>"]) },
    { messages: [{ role: "user" }, { role: "assistant" }, { role: "tool", content: "Friday" }] },
    { prompt: "Prompt 1" },
  ]);
});

test("answers in one body, from the reasoning that the prompt opens", async () => {
  const { ask } = await start([Response.json({ prompt: "<think>\n" }), llamaCpp("Hm.</think>Hi.")]);
  expect((await ask("key")).choices).toMatchObject([{ message: { reasoning_content: "Hm.", content: "Hi." } }]);
});

test("passes the upstream's refusal on", async () => {
  const { ask } = await start([Response.json({ error: { message: "Loading model" } }, { status: 503 })]);
  await expect(ask("key", { stream: true })).rejects.toThrow(/503 .*Loading model/);
});

test("refuses a wrong key and a faulty body without asking the upstream", async () => {
  const { ask, requests } = await start([]);
  await expect(ask("another")).rejects.toThrow(/^401 /);
  await expect(ask("key", { messages: "Hello" })).rejects.toThrow(/^400 .*messages/);
  expect(requests).toEqual([]);
});

test("serves nobody until it has a key", async () => {
  const { ask } = await start([], {});
  await expect(ask("undefined")).rejects.toThrow(/500 .*API_KEY/);
});
