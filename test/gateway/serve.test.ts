// `toolsift serve`, through real sockets.
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { folder, parsed, run, save } from "../cli/command.ts";
import { completion, replay, sse, stall } from "../reply/upstreams.js";
import { bodyOf, clientOf, hermesCall, PATHS, PROTOCOLS } from "./clients.ts";
import { listen, serve } from "./command.ts";
import { mockUpstream, qwen3 } from "./upstreams.ts";

const tools = ["weather"];
const soon = (value) => expect.poll(value, { timeout: 30_000 });

async function setUp(kind, flags, env) {
  const upstream = mockUpstream(kind);
  const { url, server } = await listen(upstream.fetch);
  const gateway = await serve(url, flags, env);
  const post = (body, init) =>
    fetch(gateway.baseURL + PATHS.chat, { method: "POST", body: JSON.stringify(bodyOf("chat", body)), ...init });
  return { ...upstream, ...gateway, url, server, post };
}

const plain = await setUp("vllm", ["--limit", "bodyBytes=10000", "--limit", "upstreamTimeout=2000"]);

test("listens on loopback, and says what it found", () => {
  expect(plain.banner).toMatch(/^Serving served \(format hermes\) from vllm at http:\/\/127\.0\.0\.1:\d+\n$/);
  expect(plain.printed.stderr).toContain("served: format hermes, context 32768 tokens, vllm's template");
});

test("logs each refusal, with its cause", async () => {
  await plain.post({ n: 2 });
  await soon(() => plain.log().at(-1)).toMatchObject({ event: "refusal", route: "chat", status: 400, param: "n" });
});

test("counts a prompt and sends it again, when its limit did not fit", async () => {
  const { post, sent } = await setUp("vllm");
  const reply = await post({ history: [{ role: "user", content: "+".repeat(20_000) }], max_tokens: 20_000 });
  expect([reply.status, sent.length]).toEqual([200, 2]);
});

test("long prompts arrive whole, while the upstream is slow to read an earlier one", async () => {
  const upstream = mockUpstream("vllm", { contextLength: 100_000_000 });
  const { url, server } = await listen(upstream.fetch);
  const { baseURL } = await serve(url);
  async function ask(content) {
    const body = JSON.stringify(bodyOf("chat", { history: [{ role: "user", content }], max_tokens: 10 }));
    await (await fetch(baseURL + PATHS.chat, { method: "POST", body })).text();
  }
  const [answer] = server.listeners("request");
  const waiting = new Promise((resolve) => {
    server.off("request", answer).on("request", (incoming, outgoing) => {
      if (Number(incoming.headers["content-length"]) > 10_000_000) resolve(() => answer(incoming, outgoing));
      else answer(incoming, outgoing);
    });
  });
  // The first is more than sockets buffer. The others have pairs of surrogates at odd and at even places.
  const texts = ["a".repeat(12_000_000), ...["b", "cd", "é\n"].map((start) => start + "😀".repeat(1_200_000))];
  const first = ask(texts[0]);
  const readFirst = await waiting;
  for (const text of texts.slice(1)) await ask(text);
  readFirst();
  await first;
  expect(texts.map((text) => upstream.sent.filter(({ prompt }) => prompt.includes(text)).length)).toEqual([1, 1, 1, 1]);
});

describe("--chat-template", () => {
  const model = join(folder, "model");
  mkdirSync(model);
  const files = {
    "chat_template.jinja":
      "{{ bos_token }}{% for m in messages %}<turn>{{ m.content }}{{ eos_token }}{% endfor %}{{ mood }}",
    "tokenizer_config.json": JSON.stringify({ bos_token: null, eos_token: { content: "</s>" } }),
    "generation_config.json": JSON.stringify({ temperature: 0.6, top_k: 20, eos_token_id: [2] }),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(model, name), text);
  const [jinja, config] = Object.keys(files).map((name) => join(model, name));

  test.each([
    ["a folder", [model], { top_k: 20 }],
    ["both files", [jinja, "--chat-template", config], {}],
    ["a file and its tokens", [jinja, "--bos-token", "", "--eos-token", "</s>"], {}],
  ])("takes %s, beside defaults for requests", async (_, flags, sampling) => {
    const defaults = ["--sampling", "temperature=0.2", "--template-variable", "mood=calm"];
    const { post, sent } = await setUp("sglang", ["--chat-template", ...flags, ...defaults]);
    await post({});
    expect(sent).toMatchObject([{ prompt: "<turn>How is the weather?</s>calm", temperature: 0.2, ...sampling }]);
  });
});

test.each(PROTOCOLS)("runs a tool loop in %s, and logs none of its text", async (protocol) => {
  const before = plain.log().length;
  plain.replies.push(hermesCall("weather", { city: "Lima" }), "It is sunny.");
  const ask = clientOf(protocol, { baseURL: plain.baseURL });
  const { calls, answered } = await ask({ tools });
  expect(calls).toEqual([["weather", { city: "Lima" }]]);
  expect((await ask({ tools, history: answered("22 degrees"), stream: false })).text).toBe("It is sunny.");
  await soon(() => plain.log().slice(before)).toMatchObject([
    { event: "reply", outcome: "calls", calls: [{ name: "weather", status: "complete" }] },
    { event: "reply", outcome: "stop" },
  ]);
  expect(plain.printed.stderr).not.toMatch(/How is|Lima|sunny|degrees|client-key/);
});

test("keeps its connections to the upstream", async () => {
  let opened = 0;
  plain.server.on("connection", () => opened++);
  for (let count = 0; count < 10; count++) await (await plain.post({ stream: true, max_tokens: 9 })).text();
  expect(opened).toBeLessThan(3);
});

test("tries again when a connection that it kept has been closed, but not when a new one is", async () => {
  const { post, replies, sent } = await setUp("llama.cpp");
  await post({});
  replies.push(new Error("closed"), "Hello.");
  expect([(await post({})).status, sent.length]).toEqual([200, 3]);
  replies.push(new Error("closed"), new Error("down"));
  expect([(await post({})).status, sent.length]).toEqual([502, 5]);
});

test("refuses a large body with or without a stated length, and goes on serving", async () => {
  const large = " ".repeat(2_000_000);
  expect((await plain.post({}, { body: large })).status).toBe(413);
  expect((await plain.post({}, { body: new Blob([large]).stream(), duplex: "half" })).status).toBe(413);
  expect((await plain.post({})).status).toBe(200);
});

test("stops reading a refused body that has no end", async () => {
  const outgoing = request(plain.baseURL + PATHS.chat, { method: "POST" }).on("error", () => {});
  const write = () => outgoing.write(Buffer.alloc(65_536, " "), (error) => error || write());
  write();
  const [{ statusCode, socket }] = await once(outgoing, "response");
  await new Promise((resolve) => socket.on("close", resolve));
  expect(statusCode).toBe(413);
});

test("keeps a line of the log short, whatever names a client chooses", async () => {
  const { baseURL, log } = await setUp("vllm");
  const long = "k".repeat(10_000);
  const unknown = Object.fromEntries(Array.from({ length: 100 }, (_, at) => [at + long, 1]));
  for (const fields of [unknown, { chat_template_kwargs: { [`${long}_token`]: "" } }])
    await fetch(baseURL + PATHS.chat, { method: "POST", body: JSON.stringify({ ...bodyOf("chat"), ...fields }) });
  await soon(() => log().map(({ event }) => event)).toEqual(["reply", "refusal"]);
  for (const line of log()) expect(JSON.stringify(line).length).toBeLessThan(3000);
});

test("with no key, answers to no host name but a local one", async () => {
  const statusFor = async (host) =>
    (await once(request(`${plain.baseURL}/v1/models`, { headers: { host } }).end(), "response"))[0].resume().statusCode;
  expect(await Promise.all(["rebound.test:8787", "localhost:8787", "[::1]"].map(statusFor))).toEqual([403, 200, 200]);
});

test.each([
  ["breaks off", () => replay([sse(completion("Hel")), sleep(50).then(() => new Error("gone"))]), 502],
  ["is silent", stall, 504],
  ["falls silent", () => replay([sse(completion("Hel")), stall()]), 504],
  ["refuses the gateway's key", () => new Response("Wrong key", { status: 401 }), 400],
  ["quotes the prompt in a refusal", () => new Response("Bad input: How is the weather?", { status: 422 }), 422],
])("an upstream that %s gives the client a status, and the log an error", async (_, reply, status) => {
  const errors = () => plain.log().filter(({ event }) => event === "error");
  const before = errors().length;
  plain.replies.push(reply());
  expect((await plain.post({})).status).toBe(status);
  await soon(() => errors().slice(before)).toMatchObject([{ status }]);
  expect(plain.printed.stderr).not.toContain("How is");
});

test.each([true, false])("a client that leaves stops the upstream (stream: %s)", async (stream) => {
  const endless = replay([sse(completion("Hel")), stall()]);
  plain.replies.push(endless);
  const leave = new AbortController();
  const reading = plain.post({ stream }, { signal: leave.signal }).then((reply) => reply.text());
  await soon(() => endless.state.reads).toBe(2);
  leave.abort();
  await expect(reading).rejects.toThrow(/aborted/);
  await soon(() => endless.state.cancelled).toBe(true);
  await soon(() => plain.log().at(-1)).toMatchObject({ outcome: "aborted" });
});

test("takes its keys from the environment, and repairs a chat upstream", async () => {
  const env = { TOOLSIFT_API_KEY: "client-key", TOOLSIFT_UPSTREAM_KEY: "upstream-key" };
  const { baseURL, post, replies, asked } = await setUp("chat", ["--server", "chat", "--format", "hermes"], env);
  expect((await post({})).status).toBe(401);
  replies.push(hermesCall("weather", { city: "Oslo" }));
  expect((await clientOf("chat", { baseURL })({ tools })).calls).toEqual([["weather", { city: "Oslo" }]]);
  expect(asked).toMatchObject([{ headers: { authorization: "Bearer upstream-key" } }]);
});

test("logs prompts when asked, and saves a broken call that the command replays", async () => {
  const template = save(`\ufeff${JSON.stringify(qwen3)}`);
  const flags = ["--chat-template", template, "--log-prompts", "--save-broken", join(folder, "broken")];
  const { post, replies, sent, log } = await setUp("vllm", flags);
  replies.push({ text: 'So. <tool_call>{"name": "weather", "arguments": {"city": "Li', reason: "length" });
  await post({ tools });
  await soon(log).toMatchObject([{ prompt: sent[0].prompt }, { outcome: "length" }, { event: "saved" }]);
  expect(await parsed(["--case", log()[2].file])).toMatchObject({
    content: "So. ",
    toolCalls: [{ name: "weather", status: "truncated" }],
  });
});

describe("on SIGTERM", () => {
  test("it takes no more connections, ends the open reply, and exits", async () => {
    const { post, replies, child, printed, ended } = await setUp("vllm");
    let finish = () => {};
    const rest = new Promise((resolve) => {
      finish = () => resolve(sse(completion("lo.", "stop")) + sse("[DONE]"));
    });
    replies.push(replay([sse(completion("Hel")), rest]));
    const reply = await post({ stream: true });
    child.kill();
    await soon(() => printed.stderr).toContain("stopping");
    await expect(post({})).rejects.toThrow("fetch failed");
    finish();
    expect(await reply.text()).toMatch(/"Hel".*"lo\.".*\[DONE\]/s);
    expect((await ended).code).toBe(0);
  });

  test("it does not wait for a connection that has sent nothing", async () => {
    const { baseURL, post, child, ended } = await setUp("vllm", ["--drain", "1000"]);
    await once(connect(new URL(baseURL).port, "127.0.0.1").resume(), "connect");
    await (await post({})).text();
    child.kill();
    expect((await ended).code).toBe(0);
  });

  test("it breaks off a reply that outlasts --drain", async () => {
    const { post, replies, child, ended } = await setUp("vllm", ["--drain", "0"]);
    replies.push(replay([sse(completion("Hel")), stall()]));
    const reply = await post({ stream: true });
    child.kill();
    await expect(reply.text()).rejects.toThrow("terminated");
    expect((await ended).code).toBe(0);
  });
});

test("starts before its upstream is ready, and serves once it is", async () => {
  const upstream = mockUpstream("llama.cpp");
  let isLoading = true;
  const { url } = await listen((...args) =>
    isLoading ? new Response("{}", { status: 503 }) : upstream.fetch(...args),
  );
  const { baseURL } = await serve(url);
  await expect(clientOf("chat", { baseURL })()).rejects.toThrow(/503 .*not ready/);
  isLoading = false;
  expect((await clientOf("chat", { baseURL })()).text).toBe("Hello.");
});

const sglang = await listen(mockUpstream("sglang").fetch);

function withModelFile(name, text) {
  const model = mkdtempSync(join(folder, "model-"));
  writeFileSync(join(model, "chat_template.jinja"), qwen3.chat_template);
  writeFileSync(join(model, name), text);
  return ["--upstream", sglang.url, "--chat-template", model];
}

test.each([
  [withModelFile("generation_config.json", '{"top_k": null, "temperature": "0.6"}'), 1, /config.json: temperature/],
  [withModelFile("tokenizer.json", "version https://git-lfs.github.com/spec/v1\n"), 1, /tokenizer.json: .*Git LFS/],
  [[], 2, /needs --upstream/],
  [["--upstream", plain.url, "--upstream", sglang.url], 2, /takes one --upstream/],
  [["--upstream", sglang.url, "--chat-template", save("{{ messages }}{{ eos_token }}", "jinja")], 2, /--eos-token/],
  [["--upstream", sglang.url, "--chat-template", folder], 1, /no "chat_template"/],
  [["--upstream", plain.url, "--sampling", "temprature=1"], 2, /"sampling.temprature" is unknown/],
  [["--upstream", plain.url, "--sampling", "top_p=high"], 2, /sampling.top_p/],
  [["--upstream", plain.url, "--context", "64k"], 2, /--context takes a whole number/],
  [["--upstream", plain.url, "--chat-template", save("{% if", "jinja")], 1, /--chat-template/],
  [["--upstream", plain.url, "--format", "hermez"], 2, /Did you mean hermes/],
  [["--upstream", plain.url, "--host", ""], 2, /--host is empty/],
  [["--upstream", plain.url, "--api-key", ""], 2, /apiKey/],
  [["--upstream", plain.url, "--port", new URL(plain.baseURL).port], 1, /address already in use/],
])("does not start with faulty flags, and says why (%#)", async (flags, code, cause) => {
  expect(await run(["serve", ...flags])).toMatchObject({ code, stderr: expect.stringMatching(cause) });
});
