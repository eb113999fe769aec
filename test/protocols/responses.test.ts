// What OpenAI Responses asks of a reply beyond the other protocols.
import { readFileSync } from "node:fs";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText } from "ai";
import { respond } from "toolsift/http";
import { describe, expect, test } from "vitest";
import { fromEncryptedContent } from "../../bindings/protocols/responses/encrypted-content.js";
import { openai } from "../reply/clients.js";
import { loopback } from "../reply/loopback.js";
import { goodCall } from "../reply/scenario.js";
import { framesOf, schema, vllm, writers } from "../reply/upstreams.js";

const route = await loopback();
const options = { protocol: "openai-responses", model: "m", format: "hermes" };
const tools = [
  { type: "custom", name: "apply_patch" },
  { type: "namespace", name: "mcp__crm", tools: [{ type: "function", name: "lookup", parameters: schema }] },
  { type: "web_search" },
];
const PATCH = '*** Begin Patch\n+"a"\n*** End Patch';
const { call } = writers.hermes;

describe.each([true, false])("tools as Codex declares them, stream %s", (stream) => {
  function ask(output, reason, more) {
    const url = route(() => respond(vllm([...output], reason), { ...options, stream, tools, ...more }));
    const { responses } = openai(url);
    const request = { model: "m", input: "Hi" };
    return stream ? responses.stream(request).finalResponse() : responses.create(request);
  }

  test.each(["lookup", "mcp__crm__lookup"])("%s is answered with its namespace and name apart", async (name) => {
    const { output } = await ask(writers.qwen3_coder.call(name, { city: 10115 }), "stop", { format: "qwen3_coder" });
    expect(output).toMatchObject([{ type: "function_call", namespace: "mcp__crm", name: "lookup" }]);
    expect(JSON.parse(output[0].arguments)).toEqual({ city: "10115" });
  });

  test.each(["input", "patch"])("a custom tool is given its one string, written as %s", async (key) => {
    const { output, status } = await ask(call("apply_patch", { [key]: PATCH }));
    expect([status, output]).toMatchObject([
      "completed",
      [{ type: "custom_tool_call", name: "apply_patch", input: PATCH }],
    ]);
  });

  test.each([
    ["cut", call("apply_patch", { input: PATCH }).slice(0, -25), "length"],
    ["without a string", call("apply_patch", { a: 1, b: 2 }), "stop"],
  ])("a custom call that is %s is not sent", async (_, output, reason) => {
    expect(await ask(output, reason, { closeTruncated: true })).toMatchObject({ status: "incomplete", output: [] });
  });
});

/** The fields that an interface of the `openai` package requires. */
function requiredFields(name) {
  const types = readFileSync("node_modules/openai/resources/responses/responses.d.ts", "utf8");
  const [, body] = types.match(new RegExp(`^export interface ${name} \\{\\n(.*?)^\\}`, "ms"));
  return [...body.matchAll(/^ {4}(\w+):/gm)].map((match) => match[1]);
}

/** What Open Responses' `ResponseResource` requires besides. */
const OPEN_RESPONSES = `completed_at status previous_response_id truncation text presence_penalty frequency_penalty
  top_logprobs reasoning usage max_output_tokens max_tool_calls store background service_tier safety_identifier
  prompt_cache_key`.split(/\s+/);

const ITEMS = {
  message: "ResponseOutputMessage",
  reasoning: "ResponseReasoningItem",
  function_call: "ResponseFunctionToolCall",
  custom_tool_call: "ResponseCustomToolCall",
};
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);
const eventInterface = (type) =>
  `Response${type
    .replace(/^response\.(output_(?=text))?/, "")
    .split(/[._]/)
    .map(capitalised)
    .join("")}Event`;

test.each(["stop", "length", "error"])(
  "every object of a reply that ends in %s has its required fields",
  async (end) => {
    const output = `<think>Hm</think>Hi${goodCall}${call("apply_patch", { input: PATCH })}`;
    const wire = await (await respond(vllm([output], end), { ...options, stream: true, tools })).text();
    const expectFields = (value, fields) => expect(fields.filter((field) => !(field in value))).toEqual([]);
    for (const frame of framesOf(wire)) {
      expectFields(frame, requiredFields(eventInterface(frame.type)));
      if (frame.item) expectFields(frame.item, requiredFields(ITEMS[frame.item.type]));
      if (frame.response) expectFields(frame.response, [...requiredFields("Response"), ...OPEN_RESPONSES]);
    }
  },
);

test("a response repeats its request's settings, and nothing else of it", async () => {
  const request = {
    input: "secret",
    instructions: "Be brief.",
    temperature: 0,
    store: true,
    reasoning: { effort: "low" },
    tools: [{ type: "function", name: "f" }],
  };
  const body = await (await respond(["Hi"], { ...options, request })).json();
  expect(body).toMatchObject({
    instructions: "Be brief.",
    temperature: 0,
    top_p: 1,
    store: false,
    reasoning: { effort: "low", summary: null },
    text: { format: { type: "text" } },
    tools: [{ type: "function", name: "f", description: null, parameters: null, strict: null }],
  });
  expect(body).not.toHaveProperty("input");
});

test("the AI SDK sends reasoning back under store: false, and it can be read", async () => {
  const requests = [];
  const url = route((body) => requests.push(body) && respond(["<think>Hm 東京</think>Hi"], options));
  const model = createOpenAI({ baseURL: url, apiKey: "none" }).responses("m");
  const settings = { model, providerOptions: { openai: { store: false } } };
  const question = { role: "user", content: "Hi" };
  const { response } = await generateText({ ...settings, messages: [question] });
  await generateText({ ...settings, messages: [question, ...response.messages, question] });
  const { encrypted_content } = requests[1].input.find(({ type }) => type === "reasoning");
  expect(fromEncryptedContent(encrypted_content)).toBe("Hm 東京");
  expect(["gAAAA", "toolsift:%"].map(fromEncryptedContent)).toEqual([undefined, undefined]);
});
