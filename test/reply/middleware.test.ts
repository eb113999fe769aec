import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as ai6 from "ai";
import * as ai7 from "ai7";
import { toolsiftMiddleware } from "toolsift/ai-sdk";
import { describe, expect, test } from "vitest";
import { aiModels, askAi } from "./clients.js";
import { loopback } from "./loopback.js";
import { brokenCalls, expectReply, goodCall, scenarios, wronglyRun } from "./scenario.js";
import { chatDelta, collect, replay, sse } from "./upstreams.js";

const route = await loopback();
const usage = { prompt_tokens: 11, completion_tokens: 7 };

/** A chat server that leaves markup in its content. */
function chatServer(deltas, finish_reason) {
  const joined = (key) => deltas.map((delta) => delta[key] ?? "").join("");
  const message = {
    role: "assistant",
    content: joined("content"),
    reasoning_content: joined("reasoning_content"),
    tool_calls: deltas.flatMap((delta) => delta.tool_calls ?? []),
  };
  const frames = [...deltas.map((delta) => chatDelta(delta)), { ...chatDelta({}, finish_reason), usage }, "[DONE]"];
  return route(({ stream }) =>
    stream ? replay([frames.map(sse).join("")]) : Response.json({ choices: [{ message, finish_reason }], usage }),
  );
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

test("wrong options fail before any request", () => {
  expect(() => toolsiftMiddleware({ format: "no-such-format" })).toThrow(/no-such-format/);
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
