// The routes around the three that generate, and what the gateway reports.
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { parse } from "toolsift";
import { expect, test } from "vitest";
import { bodyOf, hermesCall, PATHS } from "./clients.ts";
import { setUp } from "./upstreams.ts";

const tools = ["weather"];
const sound = hermesCall("weather", { city: "Lima" });
const repaired = '<tool_call>{"name": "weather", "arguments": {"city": "Lima",}}</tool_call>';
const malformed = '<tool_call>{"name": "weather", "arguments": {"city": oops}}</tool_call>';

test.each([OpenAI, Anthropic])("an official client lists and finds the models (%#)", async (Client) => {
  const data = [{ id: "Qwen/Qwen3-8B:q4", owned_by: "vllm", root: "/srv/models/qwen" }];
  const { gateway } = setUp("vllm", {}, { routes: { "GET /v1/models": () => ({ data }) } });
  const { models } = new Client({ apiKey: "unused", maxRetries: 0, ...gateway });
  const listed = [];
  for await (const model of models.list()) listed.push(model);
  expect(listed).toMatchObject([{ id: data[0].id, object: "model", type: "model" }]);
  expect(JSON.stringify(listed)).not.toContain("/srv");
  expect(await models.retrieve(data[0].id)).toEqual(listed[0]);
  await expect(models.retrieve("other")).rejects.toMatchObject({ status: 404 });
});

test.each([
  ["POST", "/chat/completions", 200],
  ["POST", "/v1/v1/messages/", 200],
  ["GET", "/v1/messages", 405],
  ["POST", "/v1/embeddings", 404],
  ["GET", "/v1/responses/resp_1", 400],
  ["HEAD", "/", 200],
])("%s %s gives %i", async (method, path, status) => {
  const body = method === "POST" ? JSON.stringify({ messages: [{ role: "user", content: "Hi" }] }) : undefined;
  expect((await setUp().get(path, { method, body })).status).toBe(status);
});

test("serves as a runtime's handler, whose further arguments are no settings of the request", async () => {
  const { fetch } = setUp().gateway;
  const request = new Request(`http://gateway.test${PATHS.chat}`, {
    method: "POST",
    body: JSON.stringify(bodyOf("chat")),
  });
  expect((await fetch(request, { method: "a binding", headers: 1 }, {})).status).toBe(200);
});

test("takes a Request with settings beside it, as fetch does", async () => {
  const { fetch } = setUp().gateway;
  const init = { method: "POST", body: JSON.stringify(bodyOf("chat")) };
  expect((await fetch(new Request(`http://gateway.test${PATHS.chat}`), init)).status).toBe(200);
});

test.each(["vllm", "chat"])("metrics count requests, tokens, and calls from %s by status and repair", async (kind) => {
  const { post, get, replies } = setUp(kind, { retryCalls: false });
  replies.push(sound + repaired + malformed);
  await (await post(PATHS.chat, bodyOf("chat", { tools, stream: true }))).text();
  await post(PATHS.anthropic, "{");
  const lines = (await (await get("/metrics")).text()).split("\n");
  expect(lines).toEqual(
    expect.arrayContaining([
      'toolsift_requests_total{route="chat",status="200"} 1',
      'toolsift_requests_total{route="messages",status="400"} 1',
      'toolsift_replies_total{route="chat",outcome="calls"} 1',
      'toolsift_tool_calls_total{status="complete",repaired="false"} 1',
      'toolsift_tool_calls_total{status="complete",repaired="true"} 1',
      'toolsift_tool_calls_total{status="malformed",repaired="false"} 1',
      expect.stringMatching(/^toolsift_repairs_total{repair="[\w-]+"} 1$/),
      expect.stringMatching(/^toolsift_problems_total{problem="[\w-]+"} 1$/),
      'toolsift_tokens_total{kind="output"} 7',
      "toolsift_open_replies 0",
    ]),
  );
});

test("a broken call is reported as a case that parses to the same call, and a sound one is not", async () => {
  const saved = [];
  const { post, replies, reports } = setUp("vllm", { onBrokenCall: (each) => saved.push(JSON.stringify(each)) });
  replies.push(sound, `Well. ${malformed}`);
  for (const _ of [1, 2]) await post(PATHS.chat, bodyOf("chat", { tools }));
  expect(saved).toHaveLength(1);
  const { input, options, finish } = JSON.parse(saved[0]);
  expect(parse(input, options, finish)).toMatchObject({ content: "Well. ", toolCalls: [{ status: "malformed" }] });
  expect(saved[0] + JSON.stringify(reports)).not.toContain("weather?");
});

test("a hook that throws harms no reply", async () => {
  const fail = () => {
    throw new Error("The log is full.");
  };
  const { post, errors } = setUp("vllm", { onPrompt: fail, onReply: fail });
  expect((await post(PATHS.chat, bodyOf("chat"))).status).toBe(200);
  await expect.poll(() => errors).toHaveLength(2);
});
