import { Readable } from "node:stream";
import { respond } from "toolsift/http";
import { readUpstream } from "toolsift/upstream";
import { afterEach, describe, expect, test, vi } from "vitest";
import { messages, openai } from "./clients.js";
import { loopback } from "./loopback.js";
import { goodCall } from "./scenario.js";
import { chatDelta, completion, framesOf, replay, sse, stall, tools, vllm } from "./upstreams.js";

const route = await loopback();
const options = { protocol: "openai-chat", model: "m", format: "hermes" };
const streaming = { ...options, stream: true };
const choiceOf = async (source, more) => (await (await respond(source, { ...options, ...more })).json()).choices[0];
const read = async (reader) => new TextDecoder().decode((await reader.read()).value);

afterEach(() => vi.useRealTimers());

describe("sources", () => {
  const output = `é🌦${goodCall}`;
  const bytes = new TextEncoder().encode(output);
  const single = [...bytes].map((byte) => Uint8Array.of(byte));

  test.each([
    ["a string", () => output],
    ["bytes", () => bytes],
    ["an array of single bytes", () => single],
    ["a web stream", () => replay(single).body],
    ["a Node stream", () => Readable.from(single)],
    ["a promise of a Response", async () => vllm([output])],
    ["one JSON body", () => Response.json(completion(output, "stop"))],
    ["records", () => readUpstream(vllm([...output]))],
    [
      "the stream of an upstream's own client",
      () => openai(route(() => vllm([...output]))).completions.create({ model: "m", prompt: "", stream: true }),
    ],
  ])("reads %s", async (_, source) => {
    expect(await choiceOf(source())).toMatchObject({
      message: { content: "é🌦", tool_calls: [{ function: { name: "time" } }] },
      finish_reason: "tool_calls",
    });
  });

  test("chunks that end inside a call were cut, unless a record says otherwise", async () => {
    const open = '<tool_call>{"name": "f", "arguments": {"a": "b"';
    expect((await choiceOf([open])).finish_reason).toBe("length");
    expect((await choiceOf([open, { type: "finish", reason: "stop" }])).finish_reason).toBe("tool_calls");
  });

  test.each([
    ['data: {"choices":[{"text":"Hi"}]}\n\n'],
    [': ping\n\nevent: message\ndata: {"id":"a","response":"Hi"}\n\n'],
  ])("an SSE body given as a bare stream is refused, however it is split: %j", async (body) => {
    for (const chunks of [[body], [...body], [...body].map((unit) => Buffer.from(unit))]) {
      const response = await respond(chunks, { ...options, onError() {} });
      expect([response.status, (await response.json()).error.message]).toEqual([
        500,
        expect.stringMatching(/Response/),
      ]);
    }
  });

  test.each(["data", "data: 5\nis it.", ":)", "id: 7\nname: x", '\ndata: {"a": 1}'])(
    "%j is raw output",
    async (text) => {
      expect((await choiceOf([...text])).message.content).toBe(text);
    },
  );

  const bytesOf = (text) => [...text].map((unit) => Buffer.from(unit));

  test.each([
    ['{"model":"m","created_at":"2026-12-01T10:00:00Z","response":"Hi","done":false}\n'],
    ['{"model":"m","message":{"role":"assistant","content":"Hi"},"done":true,"done_reason":"stop"}'],
    ['{"response": "Hi", "done": false}\n{"response": "", "done": true}\n'],
    [`{"id":"a","object":"text_completion","choices":[{"text":"${"Hi".repeat(2000)}"}]}`],
    ['{\n  "id": "a",\n  "object": "chat.completion",\n  "choices": []\n}'],
    ['{"choices":[{"index":0,"text":"Hi","finish_reason":"stop"}]}'],
    ['{"index":0,"content":"Hi","stop":true,"tokens_predicted":1}'],
  ])("a JSON body given as a bare stream is refused, but an engine may write the same: %#", async (body) => {
    for (const chunks of [[Buffer.from(body)], bytesOf(body)]) {
      const response = await respond(chunks, { ...options, onError() {} });
      expect((await response.json()).error?.message).toMatch(/Response/);
    }
    expect((await choiceOf([body])).message.content).toBe(body);
  });

  test.each([
    '{"response": "Hi", "done": false}',
    '{"id": 1, "done": false}\n{"id": 2, "done": true}\n',
    '{"id": "q1", "choices": [{"text": "Yes"}, {"text": "No"}]}',
    '{"model": "T", "created_at": "1908"}',
  ])("the JSON answer %j is raw output", async (text) => {
    expect((await choiceOf(bytesOf(text))).message.content).toBe(text);
  });

  test("a JSON answer that no server's body starts like is not kept waiting", async () => {
    const { value } = await readUpstream(['{"city": "Os', "lo"].map((text) => Buffer.from(text))).next();
    expect(value).toEqual({ type: "text", text: '{"city": "Os' });
  });

  test.each(["none", { type: "none" }])("a request whose tool_choice is %j gets no calls", async (tool_choice) => {
    expect((await choiceOf([goodCall], { request: { tool_choice } })).message.content).toBe(goodCall);
  });

  test("a call never gets an id that the prompt or the request shows", async () => {
    const call = "<|tool_call_begin|>functions.f:0<|tool_call_argument_begin|>{}<|tool_call_end|>";
    const idUnder = async (more) => (await choiceOf([call], { format: "kimi_k2", ...more })).message.tool_calls[0].id;
    expect(await idUnder({ prompt: "Hi" })).toBe("functions.f:0");
    const histories = [
      { prompt: `Hi${call}` },
      { request: { input: [{ type: "function_call", call_id: "functions.f:0" }] } },
      { request: { messages: [{ role: "assistant", tool_calls: [{ id: "functions.f:0" }] }] } },
    ];
    for (const history of histories) expect(await idUnder(history)).not.toBe("functions.f:0");
  });

  test("a stream sends keep-alives unless told not to", async () => {
    vi.useFakeTimers();
    const afterSilence = async (more) => {
      const reader = (await respond(replay([stall()]), { ...options, stream: true, ...more })).body.getReader();
      await reader.read();
      const next = reader.read();
      await vi.advanceTimersByTimeAsync(15_000);
      await reader.cancel();
      return new TextDecoder().decode((await next).value);
    };
    try {
      expect([await afterSilence({}), await afterSilence({ keepAlive: 0 })]).toEqual([": keep-alive\n\n", ""]);
    } finally {
      vi.useRealTimers();
    }
  });

  test("closeTruncated lets a cut call parse, under the length reason", async () => {
    const cut = ['<tool_call>{"name": "f", "arguments": {"a": "b'];
    const { message, finish_reason } = await choiceOf(cut, { closeTruncated: true, holdCalls: false });
    expect([JSON.parse(message.tool_calls[0].function.arguments), finish_reason]).toEqual([{ a: "b" }, "length"]);
  });

  test("the upstream's reasoning breaks no marker and no call", async () => {
    const frames = [...goodCall].map((content) => chatDelta({ reasoning: ".", content }));
    const { message, finish_reason } = await choiceOf([...frames, chatDelta({}, "stop")]);
    expect(message).toMatchObject({ content: null, reasoning_content: ".".repeat(goodCall.length) });
    expect(finish_reason).toBe("tool_calls");
  });

  test("textAfterCalls counts the upstream's own calls", async () => {
    const calls = [{ index: 0, function: { name: "f", arguments: "{}" } }];
    const frames = [chatDelta({ content: "a", tool_calls: calls }), chatDelta({ content: "b" }, "stop")];
    expect((await choiceOf(frames, { textAfterCalls: "drop" })).message.content).toBe("a");
  });
});

describe("parser options", () => {
  test("reach the parser", async () => {
    const own = { holdCalls: true, keepAlive: 0, stop: [], request: {}, onEnd() {}, includeUsage: true };
    const frames = [
      chatDelta({ reasoning: "Hm" }),
      chatDelta({ content: '{"name": "time", "arguments": {}}' }, "stop"),
    ];
    const choice = await choiceOf(frames, { ...own, format: "glm45", tools, lenient: true });
    expect(choice.finish_reason).toBe("tool_calls");
  });

  test("what they say of the reply's start does not hold after a call of the upstream's own", async () => {
    const calls = [{ index: 0, function: { name: "f", arguments: "{}" } }];
    const frames = [chatDelta({ content: "a", tool_calls: calls }), chatDelta({ content: "b" }, "stop")];
    for (const start of [{ prefill: "<think>So " }, { reasoningFormat: "deepseek_r1" }])
      expect((await choiceOf(frames, start)).message).toMatchObject({ reasoning_content: "a", content: "b" });
  });
});

describe("flow", () => {
  test("reads the upstream only as fast as the client reads", async () => {
    const upstream = vllm(Array(100).fill("word "));
    const reader = (await respond(upstream, streaming)).body.getReader();
    for (let frames = 0; frames < 4; frames++) await reader.read();
    await new Promise((resolve) => setTimeout(resolve, 20));
    expect(upstream.state.reads).toBe(3);
  });

  test("a client that leaves cancels a stalled upstream, two hops away", async () => {
    const model = replay([sse(completion("Hi")), stall()]);
    const modelUrl = route(() => model);
    const url = route(() => respond(fetch(modelUrl, { method: "POST", body: "{}" }), streaming));
    for await (const chunk of await openai(url).chat.completions.create({ model: "m", messages, stream: true }))
      if (chunk.choices[0].delta.content) break;
    await vi.waitFor(() => expect(model.state.cancelled).toBe(true));
  });

  test("a client that leaves ends an iterable, and destroys a stalled Node stream", async () => {
    const iterator = { next: stall, return: vi.fn() };
    const nodeStream = new Readable({ read() {} });
    for (const source of [{ [Symbol.asyncIterator]: () => iterator }, nodeStream]) {
      const reader = (await respond(source, streaming)).body.getReader();
      await reader.read();
      const waiting = reader.read();
      await new Promise((resolve) => setTimeout(resolve));
      await reader.cancel();
      expect((await waiting).done).toBe(true);
    }
    expect(iterator.return).toHaveBeenCalledOnce();
    expect(nodeStream.destroyed).toBe(true);
  });

  test("keep-alives fill each silence, never pile up, and stop with the stream", async () => {
    vi.useFakeTimers();
    const reader = (await respond(replay([stall()]), { ...streaming, keepAlive: 1000 })).body.getReader();
    await reader.read();
    const seen = [];
    const listen = () => read(reader).then((text) => seen.push(text));
    listen();
    await vi.advanceTimersByTimeAsync(999);
    expect(seen).toEqual([]);
    await vi.advanceTimersByTimeAsync(60_000);
    for (let reads = 0; reads < 5; reads++) listen();
    await vi.advanceTimersByTimeAsync(0);
    expect(seen).toEqual([": keep-alive\n\n", ": keep-alive\n\n"]);
    await reader.cancel();
    expect(vi.getTimerCount()).toBe(0);
  });

  test("keep-alives begin before the upstream's headers come, and for Responses are events", async () => {
    vi.useFakeTimers();
    const refusal = new Promise((resolve) => setTimeout(resolve, 2500, new Response("Busy", { status: 429 })));
    const wire = respond(refusal, { ...streaming, protocol: "openai-responses", keepAlive: 1000 }).then((reply) =>
      reply.text(),
    );
    await vi.advanceTimersByTimeAsync(2500);
    expect(framesOf(await wire)).toMatchObject([
      { type: "response.created" },
      { type: "response.in_progress" },
      { type: "keepalive", sequence_number: 2 },
      { type: "error", code: "rate_limit_exceeded" },
      { type: "response.failed" },
    ]);
  });

  test("an upstream that answers after its client has left is cancelled", async () => {
    const upstream = vllm(["Hi"]);
    let answer = (_) => {};
    const reply = await respond(new Promise((resolve) => (answer = resolve)), { ...streaming, keepAlive: 1 });
    await reply.body.cancel();
    answer(upstream);
    await vi.waitFor(() => expect(upstream.state.cancelled).toBe(true));
  });
});

describe("errors", () => {
  test("an error status keeps its status and Retry-After, though a stream was asked for", async () => {
    const upstream = Response.json({ error: "slow down" }, { status: 429, headers: { "retry-after": "3" } });
    const response = await respond(upstream, { ...streaming, protocol: "anthropic" });
    expect([response.status, response.headers.get("retry-after")]).toEqual([429, "3"]);
    expect(await response.json()).toEqual({
      type: "error",
      error: { type: "rate_limit_error", message: "The upstream answered 429: slow down" },
    });
  });

  test("held text goes out before the error, and onError hears the cause", async () => {
    const [cause, onError] = [new Error("reset"), vi.fn()];
    const response = await respond(replay([sse(completion("<tool_")), cause]), { ...streaming, onError });
    const wire = await response.text();
    expect(wire).toMatch(/"content":"<tool_".*\n\ndata: \{"error":.*\n\n$/);
    expect(onError.mock.calls).toEqual([[cause]]);
  });

  test.each([
    ["a stream that stops short", () => replay([sse(completion("Hi"))]), {}, 502, /final record/],
    ["frames that stop short", () => [completion("Hi")], {}, 502, /final record/],
    ["a chunk of the wrong type", () => [7], {}, 500, /got 7/],
    ["a generateId that throws", () => [goodCall], { generateId: () => JSON.parse("{") }, 500, /log has the cause/],
  ])("%s has an error status when nothing has been sent", async (_, source, more, status, message) => {
    const response = await respond(source(), { ...options, ...more });
    expect(response.status).toBe(status);
    expect((await response.json()).error.message).toMatch(message);
  });

  test.each([
    [{ protocol: "openai" }, /protocol must be "openai-chat"/],
    [{ format: "no-such-format" }, /no-such-format/],
    [{ model: undefined }, /model/],
    [{ reasoningField: "thinking" }, /reasoningField/],
    [{ keepalive: 1 }, /"keepalive" is unknown.* keepAlive,.* lenient,/],
    [{ keepAlive: -1 }, /keepAlive/],
    [{ maxFrameLength: 0 }, /maxFrameLength/],
    [{ onError: true }, /onError/],
    [{ holdCalls: "yes" }, /holdCalls/],
    [{ stop: "." }, /stop must be/],
  ])("misuse %o rejects, and lets the upstream go", async (wrong, message) => {
    const upstream = vllm(["Hi"]);
    await expect(respond(upstream, { ...streaming, ...wrong })).rejects.toThrow(message);
    await vi.waitFor(() => expect(upstream.state.cancelled).toBe(true));
  });

  test("a source that cannot be read is misuse", async () => {
    await expect(respond({ response: "Hi" }, options)).rejects.toMatchObject({ code: "invalid-chunk" });
    const used = vllm(["Hi"]);
    await used.text();
    await expect(respond(used, options)).rejects.toThrow(/already been read/);
  });
});
