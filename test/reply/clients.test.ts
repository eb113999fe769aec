import { respond } from "toolsift/http";
import { describe, expect, test } from "vitest";
import { aiModels, askAi, official, openai, protocols } from "./clients.js";
import { loopback } from "./loopback.js";
import { byType, expectReply, goodCall, scenarios } from "./scenario.js";
import { chatDelta, completion, replay, sse, tools, vllm } from "./upstreams.js";

const route = await loopback();

describe.each(protocols)("%s", (protocol) => {
  const gateway = (upstream, options) =>
    route(({ stream }) => respond(upstream(), { protocol, model: "m", stream, format: "hermes", tools, ...options }));
  const arrange = protocol === "openai-chat" ? byType : undefined;
  const askers = [official[protocol], (url, stream) => askAi(aiModels[protocol](url), stream)];
  const everyWay = askers.flatMap((ask) => [(url) => ask(url, true), (url) => ask(url, false)]);

  test.each(scenarios)("$title", async ({ options, chunkings, parts }) => {
    for (const chunks of chunkings) {
      const url = gateway(() => vllm(chunks), options);
      for (const ask of askers)
        for (const stream of [true, false]) {
          const reply = await ask(url, stream);
          expectReply(reply, parts, { stream, arrange });
          if (protocol === "anthropic") for (const id of reply.ids) expect(id).toMatch(/^[\w-]+$/);
        }
    }
  });

  test.each([
    ["text alone", ["Hi ", "there"], "stop", [["text", "Hi there"]], "stop"],
    ["nothing", [], "stop", [], "stop"],
    ["held text, once", ["a <tool_", "ca"], "length", [["text", "a <tool_ca"]], "length"],
    ["a whole call, then the limit", [goodCall], "length", [["call", "time", { city: "Oslo" }]], "length"],
    ["a call with no arguments", ['<tool_call>{"name": "time"}</tool_call>'], "stop", [["call", "time", {}]], "calls"],
  ])("ends rightly after %s", async (_, chunks, reason, parts, stop) => {
    const url = gateway(() => vllm(chunks, reason));
    for (const ask of everyWay) expect(await ask(url)).toMatchObject({ parts, stop });
  });

  test("passes on what the upstream parsed itself, in order", async () => {
    const frames = [
      chatDelta({ reasoning: "Hm." }),
      chatDelta({ content: "So a <" }),
      chatDelta({ tool_calls: [{ index: 0, id: "x", function: { name: "weather", arguments: '{"city"' } }] }),
      chatDelta({ tool_calls: [{ index: 0, function: { arguments: ':"Rome"}' } }] }),
      chatDelta({ content: `and${goodCall}` }, "tool_calls"),
    ];
    const url = gateway(() => replay(frames.map(sse)), { startInReasoning: true, generateId: () => "x" });
    const parts = [
      ["reasoning", "Hm."],
      ["text", "So a <"],
      ["call", "weather", { city: "Rome" }],
      ["text", "and"],
      ["call", "time", { city: "Oslo" }],
    ];
    for (const ask of everyWay) {
      const reply = await ask(url);
      expect(arrange?.(reply.parts) ?? reply.parts).toEqual(arrange?.(parts) ?? parts);
      expect(new Set(reply.ids).size).toBe(2);
    }
  });

  const begun = sse(completion('Hi<tool_call>{"name": "weather", "arguments": {"city": "Tokyo"'));
  test.each([
    ["an error status", () => Response.json({ error: { message: "too long" } }, { status: 400 }), /too long/],
    [
      "an error frame",
      () => replay([begun, sse({ error: { message: "engine died" } }), sse("[DONE]")]),
      /reported an error/,
    ],
    ["a broken frame", () => replay([begun, sse('{"choices": ['), sse("[DONE]")]), /broken frame/],
    ["no final record", () => replay([begun]), /before its final record/],
    ["a lost connection", () => replay([begun, new Error("reset")]), /connection to the upstream/],
    ["a failed fetch", () => Promise.reject(new Error("refused")), /connection to the upstream/],
  ])("makes each client throw on %s", async (_, upstream, message) => {
    const url = gateway(upstream);
    for (const ask of everyWay) {
      const error = await ask(url).catch((error) => error);
      expect(error.message).toMatch(message);
      expect(error.message).not.toMatch(/engine died|reset|refused/);
      expect(error.ran ?? []).toEqual([]);
    }
  });

  test("keep-alives harm no client", async () => {
    const slow = async function* () {
      yield "Hi";
      await new Promise((resolve) => setTimeout(resolve, 30));
      yield " there";
    };
    const url = gateway(slow, { keepAlive: 2 });
    for (const ask of askers) expect((await ask(url, true)).parts).toEqual([["text", "Hi there"]]);
  });
});

const thinker = (options) =>
  route(({ stream }) => respond(["<think>H", "m</think>Hi"], { model: "m", stream, format: "hermes", ...options }));

test("Chat can carry reasoning as `reasoning`", async () => {
  const url = thinker({ protocol: "openai-chat", reasoningField: "reasoning" });
  const { choices } = await openai(url).chat.completions.create({ model: "m", messages: [] });
  expect(choices[0].message).toEqual({ role: "assistant", content: "Hi", refusal: null, reasoning: "Hm" });
  const deltas = [];
  for await (const chunk of await openai(url).chat.completions.create({ model: "m", messages: [], stream: true }))
    deltas.push(chunk.choices[0].delta);
  expect(deltas).toEqual([{ role: "assistant" }, { reasoning: "H" }, { reasoning: "m" }, { content: "Hi" }, {}]);
});

test("Responses can carry reasoning as content", async () => {
  const { responses } = openai(thinker({ protocol: "openai-responses", reasoningAs: "content" }));
  const deltas = [];
  const streamed = responses
    .stream({ model: "m", input: "" })
    .on("response.reasoning_text.delta", ({ delta }) => deltas.push(delta));
  for (const { output } of [await streamed.finalResponse(), await responses.create({ model: "m", input: "" })])
    expect(output[0]).toMatchObject({ summary: [], content: [{ type: "reasoning_text", text: "Hm" }] });
  expect(deltas).toEqual(["H", "m"]);
});
