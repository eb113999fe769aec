// Every way that a reply can end, and what its calls and its hooks make of it.
import assert from "node:assert";
import { respond } from "toolsift/http";
import { readUpstream } from "toolsift/upstream";
import { describe, expect, test, vi } from "vitest";
import { anthropic, messages, official, protocols } from "./clients.js";
import { loopback } from "./loopback.js";
import { goodCall } from "./scenario.js";
import { chatDelta, collect, completion, fold, framesOf, replay, sse, stall, vllm } from "./upstreams.js";

const route = await loopback();
const options = { protocol: "openai-chat", model: "m", format: "hermes" };
const bodyOf = async (source, more) => (await respond(source, { ...options, ...more })).json();
const choiceOf = async (source, more) => (await bodyOf(source, more)).choices[0];
const argumentsOf = ({ message }) => message.tool_calls?.map((call) => call.function.arguments);
const piece = (fields) => chatDelta({ tool_calls: [{ index: 0, id: "a", function: fields }] });
const AMOUNT = '<tool_call>{"name": "pay", "arguments": {"amount": 12';

describe("an upstream's stop string", () => {
  const lastChoice = (text, fields) => [{ choices: [{ text, finish_reason: "stop", ...fields }] }];
  const servers = {
    vLLM: (text, stop_reason) => lastChoice(text, { stop_reason }),
    SGLang: (text, matched_stop) => lastChoice(text, { matched_stop }),
    "llama.cpp": (content, stopping_word) => [{ content, stop: true, stop_type: "word", stopping_word }],
    "older llama.cpp": (content, stopping_word) => [{ content, stop: true, stopped_word: true, stopping_word }],
  };

  describe.each(Object.entries(servers))("as %s names it", (_, server) => {
    test.each([".", "\n\n", "</tool"])("%j cuts a call", async (stop) => {
      const choice = await choiceOf(server(AMOUNT, stop));
      expect(choice.finish_reason).toBe("length");
      expect(() => JSON.parse(argumentsOf(choice)[0])).toThrow();
    });

    test.each(["</tool_call>", "\n</tool_call>", "<|im_end|>"])("the format's own %j does not", async (stop) => {
      const choice = await choiceOf(server(AMOUNT, stop));
      expect([choice.finish_reason, JSON.parse(argumentsOf(choice)[0])]).toEqual(["tool_calls", { amount: 12 }]);
    });

    test("Anthropic reports it, under a reason that runs no cut call", async () => {
      const stopOf = async (text) => {
        const { stop_reason, stop_sequence } = await bodyOf(server(text, "."), { protocol: "anthropic" });
        return [stop_reason, stop_sequence];
      };
      expect(await stopOf("Hi")).toEqual(["stop_sequence", "."]);
      expect(await stopOf(goodCall)).toEqual(["tool_use", null]);
      expect(await stopOf(AMOUNT)).toEqual(["max_tokens", "."]);
    });
  });

  test("one that is not named cuts, and an end token's id does not", async () => {
    expect((await choiceOf([completion(AMOUNT, "stop_sequence")])).finish_reason).toBe("length");
    expect((await choiceOf(servers.SGLang(AMOUNT, 151645))).finish_reason).toBe("tool_calls");
  });

  test("cuts an open call where the server does not say, unless none was sent", async () => {
    const open = '<tool_call>{"name": "pay", "arguments": {"amount": 12';
    const reasonUnder = async (upstreamStop) =>
      (await choiceOf([{ response: open, done: true, done_reason: "stop" }], { upstreamStop })).finish_reason;
    expect([await reasonUnder(undefined), await reasonUnder(["."])]).toEqual(["length", "length"]);
    expect([await reasonUnder([]), await reasonUnder(["</tool_call>"])]).toEqual(["tool_calls", "tool_calls"]);
  });

  test("readUpstream gives it in place of a reason", async () => {
    expect((await collect(readUpstream(servers.vLLM("Hi", ".")))).at(-1)).toEqual({
      type: "finish",
      stopSequence: ".",
    });
  });
});

describe("a call that the upstream parsed", () => {
  test.each([
    ["no reason", ["[DONE]"]],
    ["an unknown reason", [chatDelta({}, "unheard-of"), "[DONE]"]],
  ])("is cut if it ends after its name with %s", async (_, end) => {
    const choice = await choiceOf(replay([piece({ name: "reset" }), ...end].map(sse)), { holdCalls: false });
    expect([choice.finish_reason, argumentsOf(choice)]).toEqual(["length", ["{"]]);
  });

  test.each([[['{"a": 1}\n', "x"]], [['{"a": 1}', " ", "\n", "x"]]])(
    "never parses on its way to %j",
    async (pieces) => {
      const frames = [...pieces.map((text) => piece({ name: "f", arguments: text })), chatDelta({}, "stop")];
      const wire = await (await respond(frames, { ...options, stream: true, holdCalls: false })).text();
      let sent = "";
      for (const { choices } of framesOf(wire)) {
        sent += choices[0].delta.tool_calls?.[0].function.arguments ?? "";
        expect(() => JSON.parse(sent)).toThrow();
      }
      expect(sent).toBe(pieces.join(""));
    },
  );
});

describe("a call in the upstream's own reasoning", () => {
  const thinking = (text, ...rest) => [...[...text].map((each) => chatDelta({ reasoning_content: each })), ...rest];
  const stop = chatDelta({}, "stop");

  test("is recovered, and the reasoning before it is kept as it came", async () => {
    const choice = await choiceOf(thinking(`\nSo <b>\n${goodCall}`, chatDelta({ content: "Hi" }), stop));
    expect(choice.message).toMatchObject({ reasoning_content: "\nSo <b>\n", content: "Hi" });
    expect([choice.finish_reason, JSON.parse(argumentsOf(choice)[0])]).toEqual(["tool_calls", { city: "Oslo" }]);
  });

  test.each([{ callsInReasoning: false }, { toolCalls: false }])("stays reasoning under %o", async (more) => {
    const { message } = await choiceOf(thinking(goodCall, stop), more);
    expect([message.reasoning_content, message.tool_calls]).toEqual([goodCall, undefined]);
  });

  test("is cut if the reasoning ends inside it", async () => {
    expect((await choiceOf(thinking(AMOUNT, chatDelta({ content: ".50}}" }), stop))).finish_reason).toBe("length");
  });

  test("is a draft, with a warning, if another call follows", async () => {
    const onWarning = vi.fn();
    const { message } = await choiceOf(thinking(goodCall, chatDelta({ content: goodCall }), stop), { onWarning });
    expect(message).toMatchObject({ reasoning_content: goodCall, tool_calls: [{}] });
    expect(onWarning.mock.calls.flat()).toMatchObject([{ code: "draft-call" }]);
  });

  test("may be one of several", async () => {
    const frames = thinking(goodCall + goodCall, stop);
    const { message } = await choiceOf(frames, { generateId: ({ index }) => `id${index}` });
    expect(message.tool_calls.map(({ id }) => id)).toEqual(["id0", "id1"]);
  });
});

describe("holdCalls", () => {
  const MALFORMED = '<tool_call>{"name": "weather", "arguments": {"days": oops}}</tool_call>';

  describe.each(protocols)("%s", (protocol) => {
    const ask = (output, reason, stream) =>
      official[protocol](
        route(() => respond(vllm([...output], reason), { ...options, protocol, stream, holdCalls: true })),
        stream,
      );

    test.each([true, false])("leaves out what is broken, and says so, stream %s", async (stream) => {
      const good = ["call", "time", { city: "Oslo" }];
      expect(await ask(`Hi${AMOUNT}`, "length", stream)).toMatchObject({ parts: [["text", "Hi"]], stop: "length" });
      expect(await ask(MALFORMED, "stop", stream)).toMatchObject({ parts: [], stop: "length" });
      expect(await ask(MALFORMED + goodCall, "stop", stream)).toMatchObject({ parts: [good], stop: "calls" });
    });
  });
});

describe("stop", () => {
  const output = `<think>a END b</think>One EN${goodCall.replace("Oslo", "END")} two END three`;

  test.each([[[output]], [[...output]]])("matches in text alone, and cancels the upstream", async (chunks) => {
    const upstream = replay([...chunks.map((text) => sse(completion(text))), stall()]);
    const { message } = await choiceOf(upstream, { stop: ["END", "two END three!"] });
    expect(message).toMatchObject({ reasoning_content: "a END b", content: "One EN two " });
    expect(message.tool_calls[0].function.arguments).toContain("END");
    expect(upstream.state.cancelled).toBe(true);
  });

  test.each([[["xabc"]], [[..."xabc"]]])("the match that ends first wins, in %j", async (chunks) => {
    const url = route(() => respond(vllm(chunks), { ...options, protocol: "anthropic", stop: ["abc", "b"] }));
    expect(await anthropic(url).messages.create({ model: "m", max_tokens: 9, messages })).toMatchObject({
      content: [{ text: "xa" }],
      stop_reason: "stop_sequence",
      stop_sequence: "b",
    });
  });

  test("the start of one is text when the reply ends or fails in it", async () => {
    expect((await choiceOf(vllm(["a E", "N"]), { stop: ["END"] })).message.content).toBe("a EN");
    const broken = await respond(replay([sse(completion("EN"))]), { ...options, stream: true, stop: ["END"] });
    expect(await broken.text()).toMatch(/"content":"EN".*"error"/s);
  });
});

test("parallelCalls: false ends the reply with its first call, and keeps the usage of one that ends there", async () => {
  const upstream = replay([sse(completion(`${goodCall}\n${goodCall}`)), stall()]);
  const choice = await choiceOf(upstream, { parallelCalls: false });
  expect([choice.finish_reason, argumentsOf(choice).length, upstream.state.cancelled]).toEqual(["tool_calls", 1, true]);
  expect((await bodyOf(vllm([goodCall]), { parallelCalls: false })).usage.prompt_tokens).toBe(11);
});

test("a content filter is an error, or under contentFilter an ending in each protocol's words", async () => {
  const frames = [chatDelta({ refusal: "No." }), chatDelta({}, "content_filter")];
  const ending = (protocol) => bodyOf(frames, { protocol, contentFilter: "ending" });
  expect((await respond(frames, options)).status).toBe(502);
  expect((await ending("openai-chat")).choices).toMatchObject([
    { message: { content: "No." }, finish_reason: "content_filter" },
  ]);
  expect((await ending("openai-responses")).incomplete_details).toEqual({ reason: "content_filter" });
  expect((await ending("anthropic")).stop_reason).toBe("refusal");
});

describe("hooks", () => {
  test("hear the output, each call's end, and the reply's", async () => {
    const [onOutput, onCall, onEnd] = [vi.fn(), vi.fn(), vi.fn()];
    const chunks = [goodCall, AMOUNT];
    await bodyOf(vllm(chunks, "length"), { onOutput, onCall, onEnd, holdCalls: true });
    expect(onOutput.mock.calls.flat()).toEqual(chunks);
    expect(onCall.mock.calls.flat()).toMatchObject([
      { index: 0, name: "time", status: "complete", sent: true },
      { index: 1, name: "pay", status: "truncated", sent: false },
    ]);
    expect(onEnd.mock.calls).toEqual([
      [{ outcome: "length", reason: "length", usage: { inputTokens: 11, outputTokens: 7 } }],
    ]);
  });

  test.each([
    ["objects", ({ name }) => `no ${name}`, /no time/],
    ["throws", ({ name }) => assert.fail(`no ${name}`), /no time/],
    ["is asynchronous", async () => assert.fail(), /must return a string/],
  ])("a call is malformed if checkCall %s", async (_, checkCall, problem) => {
    const onCall = vi.fn();
    const choice = await choiceOf(vllm([...goodCall]), { checkCall, onCall });
    expect(() => JSON.parse(argumentsOf(choice)[0])).toThrow();
    expect(onCall.mock.calls.flat()).toMatchObject([
      { status: "malformed", problemCode: "refused", problem: expect.stringMatching(problem) },
    ]);
  });

  test("onEnd hears of an error, and of a client that leaves", async () => {
    const [error, onEnd] = [new Error("reset"), vi.fn()];
    await bodyOf(replay([error]), { onEnd });
    await (await respond(replay([stall()]), { ...options, stream: true, onEnd })).body.cancel();
    expect(onEnd.mock.calls.flat()).toEqual([{ outcome: "error", error }, { outcome: "aborted" }]);
  });

  test.each([
    ["throws", () => JSON.parse("{")],
    ["rejects", async () => JSON.parse("{")],
  ])("one that %s harms no reply", async (_, hook) => {
    const hooks = { onOutput: hook, onCall: hook, onEnd: hook, onError: hook, onWarning: hook };
    expect((await choiceOf(vllm([goodCall]), hooks)).finish_reason).toBe("tool_calls");
    const broken = await respond(replay([new Error("reset")]), { ...options, ...hooks, stream: true });
    expect(await broken.text()).toMatch(/connection to the upstream/);
  });

  test("describeError chooses the client's words", async () => {
    const messageOf = async (describeError) =>
      (await bodyOf(replay([new Error("secret")]), { describeError })).error.message;
    expect(await messageOf(() => "Try again.")).toBe("Try again.");
    expect(await messageOf(() => JSON.parse("{"))).toBe("The reply broke off.");
    expect(await messageOf(() => undefined)).toBe("The connection to the upstream failed.");
  });
});

test("readUpstream counts llama.cpp's cached tokens on either route", async () => {
  const timings = { cache_n: 3 };
  for (const frame of [
    { content: "", stop: true, stop_type: "eos", tokens_evaluated: 11, tokens_predicted: 7, timings },
    { ...completion("", "stop"), usage: { prompt_tokens: 11, completion_tokens: 7 }, timings },
  ])
    expect(fold(await collect(readUpstream([frame])))).toEqual([
      ["finish", "stop", { inputTokens: 11, outputTokens: 7, cachedTokens: 3 }],
    ]);
});
