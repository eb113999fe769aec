/** A reply keeps its prompt for a retry: in pages that replies share or, when many are open, compressed or in a file. */
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { resolve } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { bodyOf, PATHS } from "./clients.ts";
import { listen, serve } from "./command.ts";
import { mockUpstream, setUp } from "./upstreams.ts";

const START = '<tool_call>\n{"name": "time';

/** Opens that many replies, breaks the call of each, and expects each to be asked again with its own whole prompt. */
async function retryCrowd(count, { sent, replies, post }) {
  sent.length = 0;
  let answer = (_text) => {};
  const broken = new Promise((resolve) => (answer = resolve));
  const responses = [];
  for (let at = 0; at < count; at++) {
    replies.push(broken);
    const messages = [{ role: "user", content: `${count} ${at} é 日本 😀\ufeff`.repeat(15_000 + at) }];
    responses.push(post(PATHS.chat, { ...bodyOf("chat", { tools: ["time"] }), messages }));
    await vi.waitFor(() => expect(sent).toHaveLength(at + 1), { interval: 5, timeout: 10_000 });
  }
  replies.push(...Array(count).fill('", "arguments": {"city": "Lima"}}\n</tool_call>'));
  answer(`${START}", "arguments": {"city" "Lima"}}\n</tool_call>`);
  for (const response of responses)
    expect((await (await response).json()).choices[0].message.tool_calls).toHaveLength(1);

  const prompts = sent.map(({ prompt }) => prompt);
  const again = new Set(prompts.slice(count));
  expect(prompts.slice(0, count).filter((prompt) => again.has(prompt + START)).length).toBe(count);
}

async function served(TMPDIR) {
  const upstream = mockUpstream("vllm", { contextLength: 100_000_000 });
  const { baseURL } = await serve((await listen(upstream.fetch)).url, [], { TMPDIR });
  return { ...upstream, post: (path, body) => fetch(baseURL + path, { method: "POST", body: JSON.stringify(body) }) };
}

test("createGateway compresses some prompts of a crowd, and those after it are whole too", async () => {
  const compressors = vi.spyOn(globalThis, "CompressionStream");
  const gateway = setUp("ollama");
  for (const count of [24, 3]) await retryCrowd(count, gateway);
  expect(compressors.mock.calls.length).toBeGreaterThan(0);
  expect(compressors.mock.calls.length).toBeLessThan(24);
  compressors.mockRestore();
}, 60_000);

test("serve makes a file only for a crowd, and leaves no name behind", async () => {
  // The system's own temporary folder may be in memory.
  mkdirSync("build", { recursive: true });
  const folder = mkdtempSync(resolve("build/prompts-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  utimesSync(folder, 0, 0);
  const gateway = await served(folder);
  await retryCrowd(3, gateway);
  expect(statSync(folder).mtimeMs).toBe(0);
  for (const count of [24, 22]) await retryCrowd(count, gateway);
  expect(statSync(folder).mtimeMs).toBeGreaterThan(0);
  expect(readdirSync(folder)).toEqual([]);
}, 60_000);

test("serve needs no folder that it can write to", async () => {
  await retryCrowd(24, await served(resolve("build/no-such-folder")));
}, 60_000);
