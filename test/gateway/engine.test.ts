// `createGateway({ chatTemplate, generate })`: an engine in the same process.
import { createGateway } from "toolsift/gateway";
import { describe, expect, test } from "vitest";
import { completion, replay, sse, stall } from "../reply/upstreams.js";
import { bodyOf, clientOf, hermesCall, PATHS, PROTOCOLS } from "./clients.ts";
import { gemma3, qwen3, tokensOf } from "./upstreams.ts";

const tools = ["weather"];
const finish = { type: "finish", reason: "stop" };

function setUp(write, options = {}) {
  const [requests, errors] = [[], []];
  const generate = (request) => {
    requests.push(request);
    return write(request);
  };
  const { fetch } = createGateway({
    chatTemplate: qwen3,
    generate,
    onError: (error) => errors.push(error),
    ...options,
  });
  const post = (request, init) =>
    fetch(`http://gateway${PATHS.chat}`, { method: "POST", body: JSON.stringify(bodyOf("chat", request)), ...init });
  return { fetch, post, requests, errors };
}

const RESULTS = {
  "a string": (text) => text,
  "strings and a finish record": async function* (text) {
    yield* [...tokensOf(text), finish];
  },
  "parsed frames": async (text) => [...tokensOf(text).map((token) => completion(token)), completion("", "stop")],
  "a Response": (text) => replay([completion(text), completion("", "stop"), "[DONE]"].map(sse)),
};

describe.each(PROTOCOLS)("%s", (protocol) => {
  test.each(Object.keys(RESULTS))("runs a tool loop on %s", async (kind) => {
    const { fetch, errors } = setUp(({ prompt }) =>
      RESULTS[kind](prompt.includes("22 degrees") ? "Mild." : hermesCall("weather", { city: "Lima" })),
    );
    const ask = clientOf(protocol, { fetch });
    const { calls, answered } = await ask({ tools });
    expect(calls).toEqual([["weather", { city: "Lima" }]]);
    expect((await ask({ tools, history: answered("22 degrees"), stream: false })).text).toBe("Mild.");
    expect(errors).toEqual([]);
  });
});

test("gets the whole prompt, and only the settings that were given", async () => {
  const { post, requests } = setUp(() => "Hi.", { chatTemplate: gemma3, format: "hermes", model: "gemma" });
  await post({ temperature: 0, max_tokens: 50, stop: ["x"] });
  expect(requests).toStrictEqual([
    {
      model: "gemma",
      prompt: expect.stringMatching(/^<bos><start_of_turn>user/),
      maxTokens: 50,
      sampling: { temperature: 0 },
      specialTokens: expect.arrayContaining(["<tool_call>"]),
      signal: expect.any(AbortSignal),
    },
  ]);
});

test("lists one model", async () => {
  const { fetch } = setUp(() => "");
  expect((await (await fetch("http://gateway/v1/models")).json()).data).toMatchObject([{ id: "local" }]);
});

test.each([
  ["the client leaves", {}, {}, true],
  ["a stop string is written", { stop: ["l"] }, {}],
  ["it falls silent", {}, { limits: { upstreamTimeout: 50 } }],
])("is stopped, by its signal and its iterator, when %s", async (_, request, options, leaves) => {
  const client = new AbortController();
  let isClosed = false;
  const steps = [{ value: "Hello" }];
  const iterator = {
    next: () => {
      if (leaves && steps.length === 0) client.abort();
      return steps.pop() ?? stall();
    },
    return: () => {
      isClosed = true;
    },
  };
  const { post, requests, errors } = setUp(() => ({ [Symbol.asyncIterator]: () => iterator }), options);
  await post(request, { signal: client.signal }).catch(() => {});
  await expect.poll(() => [requests[0].signal.aborted, isClosed]).toEqual([true, true]);
  expect(errors.map(({ status }) => status)).toEqual(options.limits ? [504] : []);
});

test("a reply that ends by itself is not aborted", async () => {
  const { post, requests } = setUp(() => ["Hi.", finish]);
  await (await post({ stream: true })).text();
  expect(requests[0].signal.aborted).toBe(false);
});

test.each([
  ["Prompt tokens exceed context window size", 400, "context_length_exceeded"],
  ["No /home/me/model.gguf", 502, "server_error"],
])("a throw of %j gives a stream a status", async (message, status, code) => {
  const { post } = setUp(() => ({
    [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(new Error(message)) }),
  }));
  const reply = await post({ stream: true });
  const { error } = await reply.json();
  expect([reply.status, error.code]).toEqual([status, code]);
  expect(error.message).not.toContain("/home");
});

test.each([
  [9, "length"],
  [10, "stop"],
])("with no finish reason, 9 tokens of %i end as %s", async (max_tokens, reason) => {
  const { post } = setUp(() => ["Hi", { type: "finish", usage: { inputTokens: 1, outputTokens: 9 } }]);
  expect((await (await post({ max_tokens })).json()).choices[0].finish_reason).toBe(reason);
});

test.each([{}, { chatTemplate: qwen3, upstream: "http://upstream.test" }])("refuses faulty options (%#)", (options) => {
  expect(() => createGateway({ generate: () => "", ...options })).toThrow(/generate needs chatTemplate/);
});
