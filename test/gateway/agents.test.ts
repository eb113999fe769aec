// Requests in the shapes that Codex and Claude Code send.
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { hermesCall } from "./clients.ts";
import { setUp } from "./upstreams.ts";

const parameters = (name) => ({ type: "object", properties: { [name]: { type: "string" } } });

describe("Codex", () => {
  const message = (role, text) => ({ type: "message", role, content: [{ type: "input_text", text }] });
  const lookup = { type: "function", name: "lookup", strict: false, parameters: parameters("zip") };
  const request = (...input) => ({
    model: "gpt-5.5",
    input: [message("developer", "Be brief."), message("developer", "Sandbox: on."), message("user", "Go."), ...input],
    tools: [
      { type: "namespace", name: "mcp__crm", description: "Customers", tools: [lookup] },
      { type: "namespace", name: "mcp__post", description: "Post", tools: [lookup] },
      { type: "custom", name: "apply_patch", format: { type: "grammar", syntax: "lark", definition: "start: hunk+" } },
      { type: "tool_search", execution: "client", parameters: parameters("query") },
      { type: "web_search", external_web_access: false },
    ],
    tool_choice: "auto",
    reasoning: { summary: "auto" },
    store: false,
    include: ["reasoning.encrypted_content"],
    client_metadata: { turn_id: "1" },
  });

  test("is shown every tool that it runs, and is told which were skipped", async () => {
    const { post, sent } = setUp();
    const reply = await post("/v1/responses", request());
    expect(reply.headers.get("x-toolsift-ignored")).toBe("tools.web_search");
    expect(sent[0].prompt).toMatch(/Be brief\..*Sandbox: on\..*mcp__crm__lookup.*mcp__post__lookup.*start: hunk\+/s);
    expect(sent[0].prompt).not.toMatch(/web_search/);
  });

  test("gets namespaced and custom calls in their own shapes, and can send them back", async () => {
    const { post, replies, sent } = setUp();
    const calls = [
      hermesCall("mcp__post__lookup", { zip: "10115" }),
      hermesCall("apply_patch", { input: "*** Begin" }),
    ];
    replies.push(`<think>Both.</think>On it.${calls.join("\n")}`);
    const { output } = await (await post("/v1/responses", request())).json();
    expect(output.slice(2)).toMatchObject([
      { type: "function_call", namespace: "mcp__post", name: "lookup" },
      { type: "custom_tool_call", name: "apply_patch", input: "*** Begin" },
    ]);

    const results = output.slice(2).map(({ type, call_id }) => ({
      type: `${type}_output`,
      call_id,
      output: [{ type: "input_text", text: "Done" }],
    }));
    await post("/v1/responses", request({ ...output[0], summary: [] }, ...output.slice(1), ...results));
    const turn = sent[1].prompt.slice(sent[0].prompt.length).split("<|im_end|>")[0];
    expect(turn).toMatch(/^<think>\nBoth\..*On it\..*"mcp__post__lookup".*"apply_patch".*"input": ?"\*\*\* Begin"/s);
  });

  test("searches for its MCP tools, and calls what it found beside apply_patch", async () => {
    const { gateway, post, replies, sent } = setUp();
    const [crm, , ...tools] = request().tools;
    replies.push(hermesCall("tool_search", { query: "zip" }), hermesCall("lookup", { zip: "10115" }));
    const stream = new OpenAI({ apiKey: "unused", ...gateway }).responses.stream({ ...request(), tools });
    const [search] = (await stream.finalResponse()).output;
    expect(search).toMatchObject({ type: "tool_search_call", execution: "client", arguments: { query: "zip" } });

    const found = { type: "tool_search_output", execution: "client", call_id: search.call_id, tools: [crm] };
    const reply = await post("/v1/responses", { ...request(search, found, search, found), tools });
    expect((await reply.json()).output).toMatchObject([{ namespace: "mcp__crm", name: "lookup" }]);
    expect(sent[1].prompt.slice(0, sent[0].prompt.length)).toBe(sent[0].prompt);
    expect(sent[1].prompt.match(/"name":"lookup".*"zip"/g)).toHaveLength(1);
  });

  test("can give its tools as an item of the input", async () => {
    const { post, replies, sent } = setUp();
    const { tools, input } = request();
    await post("/v1/responses", request());
    replies.push(hermesCall("mcp__crm__lookup", { zip: "1" }));
    const reply = await post("/v1/responses", {
      input: [{ type: "additional_tools", role: "developer", tools }, ...input],
    });
    expect(sent[1].prompt).toBe(sent[0].prompt);
    expect((await reply.json()).output).toMatchObject([{ namespace: "mcp__crm", name: "lookup" }]);
  });

  test("starts a new turn after a message that was finished", async () => {
    const { post, sent } = setUp();
    await post("/v1/responses", request({ ...message("assistant", "So far."), status: "completed" }));
    expect(sent[0].prompt).toMatch(/So far\.<\|im_end\|>\n<\|im_start\|>assistant\n$/);
  });
});

describe("Claude Code", () => {
  const tool = (name, defer_loading) => ({ name, input_schema: parameters("zip"), defer_loading });
  const request = (billing, more = [], tools = []) => ({
    model: "claude-sonnet-4-5",
    system: [
      { type: "text", text: `x-anthropic-billing-header: cch=${billing};` },
      { type: "text", text: "You are an agent.", cache_control: { type: "ephemeral" } },
    ],
    messages: [{ role: "user", content: "Go." }, { role: "system", content: "It is Monday." }, ...more],
    tools: [tool("ToolSearch"), ...tools],
    max_tokens: 32_000,
    thinking: { type: "adaptive", display: "omitted" },
    output_config: { effort: "high" },
    metadata: { user_id: "someone" },
  });
  const step = (name, result) => [
    { role: "assistant", content: [{ type: "tool_use", id: "a", name, input: {} }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "a", ...result }] },
  ];

  test("keeps its prompt's head when its billing line changes and it loads a tool", async () => {
    const { post, replies, sent } = setUp();
    replies.push("Hello.", hermesCall("lookup", { zip: "10115" }));
    await post("/v1/messages?beta=true", request("1"));
    const loaded = step("ToolSearch", { content: [{ type: "tool_reference", tool_name: "lookup" }] });
    const reply = await post("/v1/messages?beta=true", request("2", loaded, [tool("lookup", true)]));

    expect(sent[0].prompt).toMatch(/You are an agent\..*Go\..*It is Monday\./s);
    expect(sent[1].prompt.slice(0, sent[0].prompt.length)).toBe(sent[0].prompt);
    expect(sent[1].prompt.slice(sent[0].prompt.length)).toMatch(/"lookup".*"zip"/);
    expect((await reply.json()).content).toMatchObject([{ type: "tool_use", name: "lookup" }]);
  });

  test("is shown deferred tools at once when only a hosted search could load them", async () => {
    const { post, sent } = setUp();
    const search = { type: "tool_search_tool_regex_20251119", name: "tool_search_tool_regex" };
    await post("/v1/messages", request("1", [], [search, tool("lookup", true)]));
    expect(sent[0].prompt).toContain('"lookup"');
  });

  test("is refused a web search, whose results the model could only guess", async () => {
    const { post, sent } = setUp();
    const search = { type: "web_search_20250305", name: "web_search" };
    const reply = await post("/v1/messages", { ...request("1"), tools: [search] });
    expect([reply.status, await reply.text(), sent]).toEqual([400, expect.stringMatching(/web_search.* hosted/), []]);
    expect((await post("/v1/responses", { input: "Hi", tools: [{ type: "web_search" }] })).status).toBe(400);
    expect((await post("/v1/messages", request("1", [], [search]))).status).toBe(200);
  });

  test("tells the model that a tool failed", async () => {
    const { post, sent } = setUp();
    await post("/v1/messages", request("1", step("ToolSearch", { content: "No match", is_error: true })));
    expect(sent[0].prompt).toContain("Error:\nNo match");
  });

  test("counts the tokens of the prompt that it would send", async () => {
    const { post, sent, routes } = setUp();
    await post("/v1/messages", request("1"));
    routes["POST /tokenize"] = ({ content }) => ({ tokens: content === sent[0].prompt ? [5, 6, 7] : [] });
    expect(await (await post("/v1/messages/count_tokens?beta=true", request("1"))).json()).toEqual({ input_tokens: 3 });
  });

  test.each(["ollama", "chat"])("is told that a count from %s is an estimate", async (kind) => {
    const more = [{ role: "user", content: "abc".repeat(5000) }];
    const reply = await setUp(kind).post("/v1/messages/count_tokens", request("1", more));
    expect(reply.headers.get("x-toolsift-warnings")).toBe("estimated-count");
    expect(Math.round((await reply.json()).input_tokens / 1000)).toBe(5);
  });
});
