import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import * as ai6 from "ai";
import * as ai7 from "ai7";
import { parse } from "toolsift";
import { toolsiftMiddleware } from "toolsift/ai-sdk";
import { describe, expect, test } from "vitest";
import { aiModels, askAi } from "./clients.js";
import { loopback } from "./loopback.js";
import { brokenCalls, expectReply, goodCall, scenarios, wronglyRun } from "./scenario.js";
import { chatDelta, collect, replay, sse } from "./upstreams.js";

const route = await loopback();
const usage = { prompt_tokens: 11, completion_tokens: 7 };

/** A chat server that leaves markup in its content. */
function chatServer(deltas, finish_reason, requests = []) {
  const joined = (key) => deltas.map((delta) => delta[key] ?? "").join("");
  const message = {
    role: "assistant",
    content: joined("content"),
    reasoning_content: joined("reasoning_content"),
    tool_calls: deltas.flatMap((delta) => delta.tool_calls ?? []),
  };
  const frames = [...deltas.map((delta) => chatDelta(delta)), { ...chatDelta({}, finish_reason), usage }, "[DONE]"];
  return route((request) => {
    requests.push(request);
    if (request.stream) return replay([frames.map(sse).join("")]);
    return Response.json({ choices: [{ message, finish_reason }], usage });
  });
}

const contents = (chunks) => chunks.map((content) => ({ content }));

describe.each([
  [6, true, ai6],
  [6, false, ai6],
  [7, true, ai7],
  [7, false, ai7],
])("AI SDK %i, stream %s", (_, stream, sdk) => {
  function ask(deltas, { reason = "stop", options, settings } = {}) {
    const middleware = toolsiftMiddleware({ format: "hermes", ...options });
    const model = sdk.wrapLanguageModel({ model: aiModels["openai-chat"](chatServer(deltas, reason)), middleware });
    return askAi(model, stream, { sdk, ...settings });
  }

  // In the tagged format, the request's schema is what keeps a city named "null" a string.
  test("takes tools from the request", async () => {
    const content = "<tool_call><function=time><parameter=city>null</parameter></function></tool_call>";
    expect((await ask([{ content }], { options: { format: "qwen3_coder" } })).ran).toEqual([{ city: "null" }]);
  });

  test("the provider's calls get ids of their own, if it repeats one or the history has it", async () => {
    const own = (city, index) => ({
      tool_calls: [{ index, id: "c0", type: "function", function: { name: "time", arguments: `{"city":"${city}"}` } }],
    });
    const modelOf = (deltas) =>
      sdk.wrapLanguageModel({
        model: aiModels["openai-chat"](chatServer(deltas, "tool_calls")),
        middleware: toolsiftMiddleware({ format: "hermes" }),
      });
    async function callsOf(deltas, prompt) {
      const model = modelOf(deltas);
      const parts = stream
        ? await collect((await model.doStream({ prompt })).stream)
        : (await model.doGenerate({ prompt })).content;
      return parts.filter(({ type }) => type === "tool-call").map(({ toolCallId, input }) => [toolCallId, input]);
    }
    const fresh = expect.not.stringMatching(/^c0$/);
    expect(await callsOf([own("Oslo", 0), own("Lima", 1)], [])).toEqual([
      ["c0", '{"city":"Oslo"}'],
      [fresh, '{"city":"Lima"}'],
    ]);
    const past = { role: "assistant", content: [{ type: "tool-call", toolCallId: "c0", toolName: "time", input: {} }] };
    expect(await callsOf([own("Oslo", 0)], [past])).toEqual([[fresh, '{"city":"Oslo"}']]);
  });

  test.each(scenarios)("$title", async ({ options, chunkings, parts }) => {
    for (const chunks of chunkings) {
      const reply = await ask(contents(chunks), { options });
      expectReply(reply, parts, { stream });
      expect(reply.ran).toEqual(parts.filter(([type]) => type === "call").map((part) => part[2]));
    }
  });

  test.each(brokenCalls)("never runs a call that is %s", async (title, output, reason) => {
    const reply = await ask(contents([...output]), { reason });
    expect(wronglyRun(reply.ran)).toEqual([]);
    expect(reply.stop).toBe(title.startsWith("cut") ? "length" : "calls");
  });

  test.each(["eos", "eos_token"])("runs calls after the finish reason %s", async (reason) => {
    expect(await ask([{ content: goodCall }], { reason })).toMatchObject({ ran: [{ city: "Oslo" }], stop: "calls" });
  });

  test("takes a stop as a cut under a stop string that is no closer", async () => {
    const open = [{ content: '<tool_call>{"name": "time", "arguments": {"city": "Oslo", "days": 1' }];
    expect(await ask(open, { settings: { stopSequences: ["."] } })).toMatchObject({ ran: [], stop: "length" });
    expect((await ask(open, { settings: { stopSequences: ["</tool_call>"] } })).ran).toHaveLength(1);
  });

  test("leaves a cut call out under holdCalls", async () => {
    const reply = await ask([{ content: goodCall.slice(0, -17) }], { reason: "length", options: { holdCalls: true } });
    expect(reply).toMatchObject({ parts: [], stop: "length" });
  });

  test("recovers a call from the provider's reasoning", async () => {
    const reply = await ask([...`Hm <${goodCall}`].map((reasoning_content) => ({ reasoning_content })));
    expect(reply.parts).toEqual([
      ["reasoning", "Hm <"],
      ["call", "time", { city: "Oslo" }],
    ]);
    expect(reply.ran).toEqual([{ city: "Oslo" }]);
  });

  test("leaves markup as text under toolChoice none", async () => {
    const reply = await ask([{ content: goodCall }], { settings: { toolChoice: "none" } });
    expect(reply).toMatchObject({ parts: [["text", goodCall]], stop: "stop" });
  });

  test("tells the model what was wrong with a malformed call", async () => {
    const broken = '<tool_call>{"name": "time", "arguments": {"city": oops}}</tool_call>';
    const requests = [];
    const model = sdk.wrapLanguageModel({
      model: aiModels["openai-chat"](chatServer([{ content: broken }], "stop", requests)),
      middleware: toolsiftMiddleware({ format: "hermes" }),
    });
    await askAi(model, stream, { sdk, stopWhen: sdk.stepCountIs(2) });
    const { problem } = parse(broken, { format: "hermes" }).toolCalls[0];
    expect(requests[1].messages.at(-1)).toMatchObject({ role: "tool", content: expect.stringContaining(problem) });
    expect(JSON.stringify(requests[1])).not.toMatch(/JSON parsing failed|toolsift/);
  });

  test("gives a call that the provider parsed and also left in its text once", async () => {
    const own = { index: 0, id: "a", type: "function", function: { name: "time", arguments: '{"city": "Oslo"}' } };
    const copies = [{ content: goodCall }, { tool_calls: [own] }];
    for (const deltas of [copies, copies.toReversed()])
      expect(await ask(deltas, { reason: "tool_calls" })).toMatchObject({ ran: [{ city: "Oslo" }], stop: "calls" });
  });

  test("gives no call an id that the history has", async () => {
    const past = { toolCallId: "same", toolName: "time" };
    const messages = [
      { role: "user", content: "Hi" },
      { role: "assistant", content: [{ type: "tool-call", ...past, input: {} }] },
      { role: "tool", content: [{ type: "tool-result", ...past, output: { type: "text", value: "Noon" } }] },
    ];
    const settings = { prompt: undefined, messages };
    const { ids } = await ask([{ content: goodCall }], { options: { generateId: () => "same" }, settings });
    expect(ids).toEqual([expect.stringMatching(/^\w{9}$/)]);
  });

  test("keeps what the provider parsed itself, in order", async () => {
    const call = { index: 0, id: "a", type: "function", function: { name: "time", arguments: '{"city":"Oslo"}' } };
    const deltas = [{ reasoning_content: "Hm." }, { content: "So a <" }, { tool_calls: [call] }];
    // Without streaming, this provider puts its text before its reasoning.
    const reply = await ask(deltas, { reason: "tool_calls", options: { startInReasoning: true } });
    expect(reply.parts.slice(0, 2).sort()).toEqual([
      ["reasoning", "Hm."],
      ["text", "So a <"],
    ]);
    expect(reply.parts.slice(2)).toEqual([["call", "time", { city: "Oslo" }]]);
    expect(reply.ran).toEqual([{ city: "Oslo" }]);
  });
});

test("one parser spans a provider's text parts, and unknown parts pass", async () => {
  const parts = [...goodCall].flatMap((delta, id) => [
    { type: "text-start", id },
    { type: "text-delta", id, delta },
    { type: "text-end", id },
  ]);
  const doStream = async () => ({
    stream: ai6.simulateReadableStream({ chunks: [...parts, { type: "custom" }], chunkDelayInMs: null }),
  });
  const { stream } = await toolsiftMiddleware({ format: "hermes" }).wrapStream({
    doStream,
    params: { tools: [{ type: "function", name: "time" }] },
  });
  expect([...new Set((await collect(stream)).map(({ type }) => type))]).toEqual([
    "tool-input-start",
    "tool-input-delta",
    "tool-input-end",
    "tool-call",
    "custom",
  ]);
});

const modelNamed = (id, content, options) =>
  ai6.wrapLanguageModel({
    model: createOpenAICompatible({ name: "test", baseURL: chatServer(contents([...content]), "stop") })(id),
    middleware: toolsiftMiddleware(options),
  });

test("an answer that looks like a call is an answer where the request has no tools", async () => {
  const answer = { name: "Ada", parameters: { born: 1815 } };
  const model = modelNamed("m", JSON.stringify(answer), { format: "llama3_json" });
  const { object } = await ai6.generateObject({ model, prompt: "Hi", schema: ai6.jsonSchema({ type: "object" }) });
  expect(object).toEqual(answer);
});

test("finds the format from the model's id, or says that it cannot", async () => {
  expect((await askAi(modelNamed("Qwen/Qwen3-8B", goodCall), true)).ran).toEqual([{ city: "Oslo" }]);
  await expect(askAi(modelNamed("mine", goodCall), false)).rejects.toThrow(/"mine" is not known/);
});

test("reasoning that the model's template opened is not its answer", async () => {
  const { parts } = await askAi(modelNamed("qwen/qwq-32b", "Hm.</think>Four."), true);
  expect(parts).toEqual([
    ["reasoning", "Hm."],
    ["text", "Four."],
  ]);
});

test("wrong options fail before any request", () => {
  expect(() => toolsiftMiddleware({ format: "no-such-format" })).toThrow(/no-such-format/);
  expect(() => toolsiftMiddleware({ holdcalls: true })).toThrow(/holdcalls/);
});

test("its type fits both versions of the SDK", { timeout: 60_000 }, async () => {
  const flags = ["--ignoreConfig", "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  const check = promisify(execFile)(process.execPath, [
    "node_modules/typescript/bin/tsc",
    ...flags,
    `${import.meta.dirname}/middleware-types.ts`,
  ]);
  expect((await check.catch((error) => error)).stdout).toBe("");
});
