// `relay`, and `respond` over `fetch`, between real sockets.
import { once } from "node:events";
import { Agent, createServer, get } from "node:http";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { respond } from "toolsift/http";
import { relay } from "toolsift/node";
import { readUpstream } from "toolsift/upstream";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { official, protocols } from "./clients.js";
import { goodCall } from "./scenario.js";
import { collect, completion, sse } from "./upstreams.js";

const options = { protocol: "openai-chat", model: "m", format: "hermes", stream: true };
const END = sse(completion("", "stop")) + sse("[DONE]");

async function serve(handler) {
  const server = createServer(handler);
  const served = { url: "", connections: 0 };
  server.on("connection", () => served.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  served.url = `http://127.0.0.1:${server.address().port}`;
  return served;
}

const ask = (url, settings = {}) => new Promise((resolve, reject) => get(url, settings, resolve).on("error", reject));

/** A relay in front of a model server. `relays` holds what each call of `relay` returned. */
async function relayed(model, more, agent?) {
  const upstream = await serve((_, response) => model(response));
  const relays = [];
  const { url } = await serve((_, response) => {
    response.setHeader("x-mine", "kept");
    relays.push(relay(ask(upstream.url, { agent }), response, { ...options, ...more }));
  });
  return { url, upstream, relays };
}

/** As servers do, it ends the body a moment after its final record. */
const answering = (tokens) => (response) => {
  for (const token of tokens) response.write(sse(completion(token)));
  response.write(END);
  setTimeout(() => response.end(), 1);
};

describe.each(protocols)("%s", (protocol) => {
  test.each([true, false])("the official client reads the reply, stream %s", async (stream) => {
    const { url } = await relayed(answering([...`<think>Hm</think>東京${goodCall}`]), { protocol, stream });
    expect(await official[protocol](url, stream)).toMatchObject({
      parts: [
        ["reasoning", "Hm"],
        ["text", "東京"],
        ["call", "time", { city: "Oslo" }],
      ],
      stop: "calls",
    });
  });
});

test("an error status keeps its status, Retry-After and the caller's own headers", async () => {
  const { url } = await relayed((response) => response.writeHead(429, { "retry-after": "3" }).end("Slow down"));
  const reply = await ask(url);
  expect([reply.statusCode, reply.headers["retry-after"], reply.headers["x-mine"]]).toEqual([429, "3", "kept"]);
  expect(JSON.parse(await text(reply)).error.message).toMatch(/Slow down/);
});

test.each([
  ["hangs up at once", (response) => response.destroy(), 502, /connection to the upstream/],
  [
    "dies in its body",
    (response) => response.write(sse(completion("Hi")), () => response.destroy()),
    200,
    /connection to the upstream/,
  ],
  ["stops short", (response) => response.end(sse(completion("Hi"))), 200, /final record/],
  ["dies in an error's body", (response) => response.writeHead(429).write("Slo", () => response.destroy()), 429, /429/],
  ["compresses", (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(END)), 200, /gzip/],
])("an upstream that %s gives the protocol's error", async (_, model, status, message) => {
  const { url, relays } = await relayed(model);
  const reply = await ask(url);
  expect([reply.statusCode, await text(reply)]).toEqual([status, expect.stringMatching(message)]);
  await relays[0];
});

test("keep-alives begin before the upstream's headers come", async () => {
  const responses = [];
  const { url } = await relayed((response) => responses.push(response), { keepAlive: 5 });
  let wire = "";
  const reply = (await ask(url)).on("data", (chunk) => (wire += chunk));
  await vi.waitFor(() => expect([wire, responses.length]).toEqual([expect.stringContaining(": keep-alive"), 1]));
  answering(["Hi"])(responses[0]);
  await once(reply, "end");
  expect(wire).toMatch(/"content":"Hi".*\[DONE\]/s);
});

test("a client that leaves closes the upstream's connection", async () => {
  const [onEnd, closed] = [vi.fn(), vi.fn()];
  const model = (response) => response.on("close", closed).write(sse(completion("Hi")));
  const { url, relays } = await relayed(model, { onEnd });
  (await ask(url)).destroy();
  await relays[0];
  await vi.waitFor(() => expect(closed).toHaveBeenCalled());
  expect(onEnd.mock.calls).toEqual([[{ outcome: "aborted" }]]);
});

test("given the request, it answers from its response, and cancels it if the client leaves before that", async () => {
  const [responses, onEnd] = [[], vi.fn()];
  const upstream = await serve((_, response) => responses.push(response));
  const { url } = await serve((_, response) => relay(get(upstream.url), response, { ...options, onEnd }));
  const staying = ask(url);
  await vi.waitFor(() => answering(["Hi"])(responses[0]));
  expect(await text(await staying)).toMatch(/"content":"Hi"/);

  const leaving = get(url).on("error", () => {});
  await vi.waitFor(() => expect(responses).toHaveLength(2));
  leaving.destroy();
  await once(responses[1], "close");
  await vi.waitFor(() => expect(onEnd.mock.calls.flat()).toMatchObject([{ outcome: "stop" }, { outcome: "aborted" }]));
});

test("a client that does not read holds the upstream back, and later gets everything", async () => {
  const [frame, frames] = [sse(completion("x".repeat(1 << 16))), 1000];
  let written = 0;
  const { url } = await relayed(async (response) => {
    for (; written < frames; written++) if (!response.write(frame)) await once(response, "drain");
    response.end(END);
  });
  const reply = await ask(url);
  for (let before = -1; before !== written; await new Promise((resolve) => setTimeout(resolve, 200))) before = written;
  expect(written).toBeLessThan(frames / 2);
  let length = 0;
  for await (const chunk of reply) length += chunk.length;
  expect(length).toBeGreaterThan(frames << 16);
});

test("a client's pause does not count towards the upstream's timeout", async () => {
  const upstream = await serve((_, response) => response.end(sse(completion("x".repeat(1 << 16))).repeat(400) + END));
  const { url } = await serve((_, response) => {
    const request = get(upstream.url, { timeout: 1000 }).on("timeout", () => request.destroy(new Error("silent")));
    return relay(request, response, options);
  });
  const reply = await ask(url);
  await new Promise((resolve) => setTimeout(resolve, 2500));
  expect((await text(reply)).slice(-20)).toContain("[DONE]");
});

test("frames that arrive together leave in one chunk, without waiting for more", async () => {
  const upstreams = [];
  const { url } = await relayed((response) => upstreams.push(response) && response.write(sse(completion("Hi"))));
  const chunks = [];
  (await ask(url)).on("data", (chunk) => chunks.push(String(chunk)));
  await vi.waitFor(() => expect(chunks.join("")).toContain("Hi"));
  chunks.length = 0;
  for (const token of ["one", "two", "three"]) upstreams[0].write(sse(completion(token)));
  await vi.waitFor(() => expect(chunks.join("")).toContain("three"));
  expect(chunks).toEqual([expect.stringMatching(/one.*two.*three/s)]);
});

test("middleware that wraps write sees every byte", async () => {
  const upstream = await serve((_, response) => {
    response.write(sse(completion("Hi")));
    setTimeout(answering([..."Hello"]), 50, response);
  });
  const { url } = await serve((_, response) => {
    const capitals = (bytes) => Buffer.from(bytes).toString().toUpperCase();
    const { write, end } = response;
    response.write = (bytes) => write.call(response, capitals(bytes));
    response.end = (bytes) => end.call(response, capitals(bytes));
    return relay(get(upstream.url), response, options);
  });
  const wire = await text(await ask(url));
  expect([wire, wire.includes("[DONE]")]).toEqual([wire.toUpperCase(), true]);
});

test("misuse rejects, writes nothing, and lets the upstream go", async () => {
  const upstream = await serve((_, response) => response.write(sse(completion("Hi"))));
  const message = await ask(upstream.url);
  const { url } = await serve(async (_, response) => {
    const wrongFormat = await relay(message, response, { ...options, format: "none-such" }).catch((error) => error);
    const wrongSource = await relay(new Response(""), response, options).catch((error) => error);
    response.end(`${wrongFormat.code} ${wrongSource.code}`);
  });
  expect(await text(await ask(url))).toBe("unknown-format invalid-chunk");
  expect(message.destroyed).toBe(true);
});

describe("a kept connection that the server closes as it is used again", () => {
  /** The statuses of two requests in a row. `source` turns a function that sends a request into what `relay` gets. */
  async function statuses(source) {
    const used = new WeakSet();
    const upstream = await serve(({ socket }, response) => {
      if (used.has(socket)) socket.destroy();
      else response.end(sse(completion("Hi")) + END);
      used.add(socket);
    });
    const agent = new Agent({ keepAlive: true });
    const send = () => get(upstream.url, { agent });
    const { url } = await serve((_, response) => relay(source(send), response, { ...options, stream: false }));
    return [(await fetch(url)).status, (await fetch(url)).status];
  }

  test("fails a request", async () => expect(await statuses((send) => send())).toEqual([200, 502]));

  test("does not have a request that crashes the server tried on every pooled connection", async () => {
    let crashes = 0;
    const upstream = await serve(({ url, socket }, response) => {
      if (url === "/warm") return void setTimeout(() => response.end(), 50);
      crashes++;
      socket.destroy();
    });
    const agent = new Agent({ keepAlive: true });
    await Promise.all(Array.from({ length: 8 }, async () => text(await ask(`${upstream.url}/warm`, { agent }))));
    const { url } = await serve((_, response) => relay(() => get(upstream.url, { agent }), response, options));
    expect([(await fetch(url)).status, crashes]).toEqual([502, 2]);
  });

  test("makes relay call a function again", async () => expect(await statuses((send) => send)).toEqual([200, 200]));
});

describe("the upstream's connection", () => {
  const REQUESTS = 20;

  test("is reused by relay", async () => {
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    const { url, upstream } = await relayed(answering(["Hi"]), {}, agent);
    for (let sent = 0; sent < REQUESTS; sent++) await text(await ask(url));
    expect(upstream.connections).toBeLessThan(REQUESTS / 4);
  });

  test.each([
    ["respond", async (url) => (await respond(fetch(url), options)).text()],
    ["readUpstream", async (url) => collect(readUpstream(await fetch(url)))],
  ])("is reused by %s", async (_, read) => {
    const upstream = await serve((_, response) => answering(["Hi"])(response));
    for (let sent = 0; sent < REQUESTS; sent++) await read(upstream.url);
    expect(upstream.connections).toBeLessThan(REQUESTS / 2);
  });

  test.each([
    ["relay", async (model) => text(await ask((await relayed(model)).url))],
    ["respond", async (model) => (await respond(fetch((await serve((_, r) => model(r))).url), options)).text()],
  ])("is closed by %s if it stays open after the final record", async (_, read) => {
    const closed = vi.fn();
    expect(await read((response) => response.on("close", closed).write(END))).toMatch(/\[DONE\]/);
    await vi.waitFor(() => expect(closed).toHaveBeenCalled(), { timeout: 4000 });
  });
});
