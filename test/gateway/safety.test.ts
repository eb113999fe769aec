// Keys, origins, limits, and what must not leak.
import { createGateway, defaultGatewayLimits } from "toolsift/gateway";
import { describe, expect, test } from "vitest";
import { completion, replay, sse, stall } from "../reply/upstreams.js";
import { rowsIn } from "../support/markdown.ts";
import { bodyOf, clientOf, PATHS, PROTOCOLS } from "./clients.ts";
import { setUp } from "./upstreams.ts";

const body = bodyOf("chat");
const failure = async (reply) => [(await reply).status, (await (await reply).json()).error.message];

describe("keys", () => {
  test.each(PROTOCOLS)("the %s client's key is checked, and stays behind", async (protocol) => {
    for (const kind of ["vllm", "chat"]) {
      const { gateway, asked } = setUp(kind, { apiKey: "client-key", upstreamKey: "upstream-key\n" });
      await expect(clientOf(protocol, { ...gateway, apiKey: "client-kez" })()).rejects.toMatchObject({ status: 401 });
      expect(asked).toEqual([]);
      expect((await clientOf(protocol, gateway)()).text).toBe("Hello.");
      expect(new Set(asked.map(({ headers }) => headers.authorization))).toEqual(new Set(["Bearer upstream-key"]));
      expect(JSON.stringify(asked)).not.toContain("client-key");
    }
  });

  test("only health is open", async () => {
    const { get } = setUp("vllm", { apiKey: "key" });
    const paths = ["/health", "/metrics", "/v1/models", "/other"];
    expect(await Promise.all(paths.map(async (path) => (await get(path)).status))).toEqual([200, 401, 401, 401]);
  });

  test.each([
    [{ apiKey: "" }, /apiKey/],
    [{ apikey: "key" }, /"apikey"/],
    [{ upstream: "localhost:8000" }, /upstream must be a URL/],
    [{ upstream: "http://me:secret@upstream.test" }, /^(?!.*secret).*upstreamKey/],
    [{ server: "tgi" }, /server must be/],
    [{ format: "hermez" }, /Did you mean hermes/],
    [{ chatTemplate: {} }, /chat_template/],
    [{ limits: { tool: 1 } }, /"limits.tool" is unknown/],
    [{ allowedOrigins: ["*"] }, /origin/],
  ])("%j is refused at the start", (options, message) => {
    expect(() => createGateway({ upstream: "http://upstream.test", ...options })).toThrow(message);
  });
});

describe("web pages", () => {
  const allowedOrigins = ["https://app.test/"];

  test.each([
    { origin: "https://other.test" },
    { origin: "null" },
    { origin: "http://gateway.test" },
    { "sec-fetch-site": "cross-site" },
  ])("a request with %j is refused before the upstream hears of it", async (headers) => {
    const { post, get, asked } = setUp("vllm", { allowedOrigins });
    for (const reply of [
      await post(PATHS.chat, body, { headers }),
      await get(PATHS.chat, { method: "OPTIONS", headers }),
    ])
      expect([reply.status, reply.headers.get("access-control-allow-origin")]).toEqual([403, null]);
    expect(asked).toEqual([]);
  });

  test("an allowed page passes its preflight with no key, and can read replies and errors", async () => {
    const { post, get } = setUp("vllm", { allowedOrigins, apiKey: "key" });
    const headers = { origin: "https://app.test", "access-control-request-headers": "x-api-key" };
    const replies = [
      await get(PATHS.chat, { method: "OPTIONS", headers }),
      await post(PATHS.chat, body, { headers }),
      await post(PATHS.chat, body, { headers: { ...headers, "x-api-key": "key" } }),
    ];
    expect(replies.map((reply) => reply.status)).toEqual([204, 401, 200]);
    for (const reply of replies) expect(reply.headers.get("access-control-allow-origin")).toBe("https://app.test");
  });
});

describe("limits", () => {
  const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;
  const call = (json) => ({ role: "assistant", tool_calls: [{ id: "a", function: { name: "f", arguments: json } }] });
  const twice = JSON.stringify;
  const names = (count) => Array.from({ length: count }, (_, index) => `tool${index}`);
  const namespace = { type: "namespace", name: "n", tools: names(2049).map((name) => ({ type: "function", name })) };

  test.each([
    ["nesting", PATHS.chat, `{"a":${nested(100_000)}}`, /nesting limit, 128/],
    ["nesting in arguments", PATHS.chat, bodyOf("chat", { history: [call(nested(100_000))] }), /arguments.*nesting/],
    ["values", PATHS.chat, `{"stop":[${"1,".repeat(100_000)}1]}`, /values limit, 100000/],
    [
      "values in arguments",
      PATHS.chat,
      { messages: Array(400).fill(call(`[${"1,".repeat(1000)}1]`)) },
      /arguments.*values/,
    ],
    [
      "values in arguments that are encoded twice",
      PATHS.responses,
      {
        input: [
          { type: "function_call", call_id: "a", name: "f", arguments: twice(`{"a":[${"1,".repeat(100_000)}1]}`) },
        ],
      },
      /arguments.*values/,
    ],
    [
      "nesting in such arguments",
      PATHS.chat,
      { messages: [call(twice(`{"a":${nested(200)}}`))] },
      /arguments.*nesting/,
    ],
    ["a model's name", PATHS.anthropic, bodyOf("anthropic", { model: "m".repeat(257) }), /^model: .*256/],
    [
      "past calls",
      PATHS.chat,
      { messages: [{ role: "assistant", tool_calls: Array(20_001).fill({ function: { name: "f" } }) }] },
      /20001 past calls/,
    ],
    [
      "faults in a list",
      PATHS.chat,
      { messages: [{ role: "user", content: Array(90_000).fill(1) }] },
      /^messages\[0\]\.content\[0\]: /,
    ],
    ["tools", PATHS.anthropic, bodyOf("anthropic", { tools: names(2049) }), /2049 tools, and the limit is 2048/],
    ["tools in a namespace", PATHS.responses, { input: "Hi", tools: [namespace] }, /2049 tools/],
    // These have no names, so the message shows that they are counted before they are read.
    ["unread tools", PATHS.responses, { tools: [{ ...namespace, tools: Array(40_000).fill({}) }] }, /40000 tools/],
    [
      "added tools",
      PATHS.responses,
      { input: [{ type: "additional_tools", tools: Array(3000).fill({}) }] },
      /3000 tools/,
    ],
    ["messages", PATHS.responses, { input: Array(20_001).fill({}) }, /20001 messages/],
    ["stop strings", PATHS.chat, { ...body, stop: names(65) }, /65 stop strings/],
    ["a stop string", PATHS.chat, { ...body, stop: "x".repeat(1025) }, /1025 characters/],
  ])("of %s refuse a request before the upstream hears of it", async (_, path, request, message) => {
    const { post, asked } = setUp();
    expect(await failure(post(path, request))).toEqual([400, expect.stringMatching(message)]);
    expect(asked).toEqual([]);
  });

  test("brackets in text are no nesting", async () => {
    const history = [
      { role: "user", content: `\\"${"[".repeat(1000)}\\` },
      { role: "user", content: "{".repeat(1000) },
    ];
    expect((await setUp().post(PATHS.chat, bodyOf("chat", { history }))).status).toBe(200);
  });

  test.each([1, 199, 200, 201, 5000])("nor are they after %i escaped quotes, but are after the text", async (count) => {
    const { post } = setUp();
    const content = `${'"'.repeat(count)}${"[".repeat(200)}\\`;
    const text = JSON.stringify({ messages: [{ role: "user", content }], metadata: 0 });
    expect((await post(PATHS.chat, text)).status).toBe(200);
    expect((await post(PATHS.chat, text.replace(/0}$/, `${nested(200)}}`))).status).toBe(400);
  });

  test("other work runs between the steps that read a long body", async () => {
    let turns = 0;
    const timer = setInterval(() => turns++);
    const { status } = await setUp().post(PATHS.chat, { messages: [{ role: "nobody", content: "x".repeat(300_000) }] });
    clearInterval(timer);
    expect([status, turns >= 2]).toEqual([400, true]);
  });

  test("the page on the gateway has their defaults", () => {
    const listed = rowsIn("docs/gateway.md", "Limit").map(([name, value]) => [
      name.slice(1, -1),
      Number(value.replaceAll(",", "")),
    ]);
    expect(Object.fromEntries(listed)).toEqual(defaultGatewayLimits);
  });

  test("a body is read up to its limit, and no further", async () => {
    const { post } = setUp("vllm", { limits: { bodyBytes: 1000 } });
    expect((await post(PATHS.chat, JSON.stringify(body).padEnd(1000))).status).toBe(200);
    const endless = replay(Array(10_000).fill(" ".repeat(100)));
    const reply = post(PATHS.chat, "", { body: endless.body, duplex: "half" });
    expect(await failure(reply)).toEqual([413, expect.stringContaining("1000 bytes")]);
    expect(endless.state).toEqual({ reads: 11, cancelled: true });
  });

  test("a stated length past the limit is refused unread", async () => {
    const headers = { "content-length": String(defaultGatewayLimits.bodyBytes + 1) };
    const init = { headers, body: replay([stall()]).body, duplex: "half" };
    expect((await setUp().post(PATHS.chat, "", init)).status).toBe(413);
  });

  test("a body that stalls times out", async () => {
    const { post } = setUp("vllm", { limits: { bodyTimeout: 20 } });
    expect((await post(PATHS.chat, "", { body: replay(["{", stall()]).body, duplex: "half" })).status).toBe(408);
  });

  test.each(["vllm", "chat"])("a silent %s times out, before its reply or within it", async (kind) => {
    const { post, replies } = setUp(kind, { limits: { upstreamTimeout: 200 } });
    const stalled = replay([sse(completion("Hel")), stall()]);
    replies.push(stall(), stalled);
    expect(await failure(post(PATHS.chat, body))).toEqual([504, expect.stringContaining("silent for 200 ms")]);
    expect(await (await post(PATHS.chat, { ...body, stream: true })).text()).toMatch(/"error".*silent for 200 ms/);
    expect(stalled.state.cancelled).toBe(true);
  });
});

describe.each(["vllm", "chat"])("errors from %s", (kind) => {
  const secret = "/srv/secret 10.0.0.7";
  const refusal = (status, message, headers) => () => Response.json({ error: { message } }, { status, headers });

  test.each([
    ["a failed connection", () => new Error(secret), 502],
    ["a body that breaks", () => replay([new Error(secret)]), 502],
    ["its internal error", refusal(500, secret), 500],
    ["its refusal of the gateway's key", refusal(401, secret), 400],
    ["a redirect", refusal(307, secret, { location: "http://elsewhere.test" }), 400],
    ["a quoted key", refusal(429, `Slow down, ${secret}`), 429],
  ])("hide the text of %s", async (_, reply, status) => {
    for (const protocol of PROTOCOLS) {
      const { post, replies, errors, reports, asked } = setUp(kind, status === 429 ? { upstreamKey: secret } : {});
      replies.push(reply());
      expect(await failure(post(PATHS[protocol], bodyOf(protocol)))).toEqual([
        status,
        expect.not.stringContaining("secret"),
      ]);
      expect(errors).toHaveLength(1);
      expect(reports).toMatchObject([{ outcome: "error" }]);
      expect(asked.at(-1).redirect).toBe("manual");
    }
  });
});

describe.each(["vllm", "chat"])("a client of %s that leaves", (kind) => {
  test.each([
    ["aborts a whole reply", false, (_, controller) => controller.abort()],
    ["aborts a stream", true, (_, controller) => controller.abort()],
    ["cancels a stream", true, (reader) => reader.cancel()],
  ])("and %s stops the upstream", async (how, stream, leave) => {
    const { post, replies, reports, errors } = setUp(kind);
    const endless = replay([": waiting\n\n", stall()]);
    replies.push(endless);
    const controller = new AbortController();
    let reader: ReadableStreamDefaultReader;
    const reading = post(PATHS.chat, { ...body, stream }, { signal: controller.signal })
      .then(async (reply) => {
        reader = reply.body.getReader();
        while (!(await reader.read()).done);
      })
      .catch((error) => error.name);
    await expect.poll(() => endless.state.reads).toBe(2);
    leave(reader, controller);
    expect(await reading).toBe(how.startsWith("aborts") ? "AbortError" : undefined);
    await expect.poll(() => endless.state.cancelled).toBe(true);
    await expect.poll(() => reports).toMatchObject([{ outcome: "aborted" }]);
    expect(errors).toEqual([]);
  });
});
