// What the gateway finds out about each kind of server, and what it sends it.
import { afterEach, describe, expect, test, vi } from "vitest";
import { bodyOf, hermesCall, PATHS } from "./clients.ts";
import { gemma3, qwen3, RAW_KINDS, setUp } from "./upstreams.ts";

afterEach(() => vi.useRealTimers());

const chat = ({ post }, request) => post(PATHS.chat, bodyOf("chat", request));
const failure = async (reply) => [(await reply).status, (await (await reply).json()).error.message];
const listing = (...data) => ({ "GET /v1/models": () => ({ data }) });

describe("discovery", () => {
  test.each(RAW_KINDS)("knows %s by its own routes, when it lists no models", async (kind) => {
    const gateway = setUp(kind, {}, { routes: { "GET /v1/models": undefined } });
    expect((await chat(gateway)).status).toBe(200);
    expect(gateway.sent).toMatchObject([{ model: "asked" }]);
  });

  test("asks once for requests that come together, and again after a minute", async () => {
    const gateway = setUp();
    await Promise.all([chat(gateway), chat(gateway), chat(gateway)]);
    expect(gateway.asked.filter(({ method }) => method === "GET")).toHaveLength(2);

    gateway.routes["GET /props"] = () => ({ chat_template: `Changed. ${qwen3.chat_template}` });
    await chat(gateway);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 61_000 });
    await chat(gateway);
    expect(gateway.sent.slice(-2).map(({ prompt }) => prompt.startsWith("Changed."))).toEqual([false, true]);
  });

  test("does not remember a server that was down", async () => {
    const gateway = setUp();
    const working = gateway.routes["GET /v1/models"];
    gateway.routes["GET /v1/models"] = () => {
      throw new Error("ECONNREFUSED");
    };
    expect((await chat(gateway)).status).toBe(502);
    gateway.routes["GET /v1/models"] = working;
    expect((await chat(gateway)).status).toBe(200);
  });

  test("keeps what it knew when the server is too busy to say it again", async () => {
    const gateway = setUp();
    await chat(gateway);
    gateway.routes["GET /props"] = () => {
      throw new Error("ETIMEDOUT");
    };
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 61_000 });
    expect((await chat(gateway)).status).toBe(200);
  });

  test("refuses a model that is none of several", async () => {
    const routes = { ...listing({ id: "a" }, { id: "b" }), "POST /api/show": undefined };
    expect(await failure(chat(setUp("ollama", {}, { routes })))).toEqual([404, expect.stringContaining('"asked"')]);
  });

  test.each([
    ["the kind", setUp("chat", { server: undefined }), /--server/],
    [
      "vLLM's template",
      setUp("vllm", {}, { routes: { "GET /tokenizer_info": undefined } }),
      /tokenizer-info.*tokenizer_config/,
    ],
    ["SGLang's template", setUp("sglang", { chatTemplate: undefined }), /--chat-template/],
    ["Ollama's template", setUp("ollama", {}, { config: { chat_template: "{{ .Prompt }}" } }), /Go template.*jinja/],
    ["a chat model's format", setUp("chat", { format: undefined }), /"asked".*--format/],
  ])("says how to give %s", async (_, gateway, advice) => {
    expect(await failure(chat(gateway))).toEqual([500, expect.stringMatching(advice)]);
  });

  test("finds a chat model's format from its name", async () => {
    const gateway = setUp("chat", { format: undefined });
    gateway.replies.push(hermesCall("weather", {}));
    const reply = await chat(gateway, { model: "qwen/qwen3-32b", tools: ["weather"], stream: true });
    expect(await reply.text()).toContain('"finish_reason":"tool_calls"');
  });

  test.each([
    ["the only model", [{ id: "a" }], {}, "a"],
    ["the model that was asked for", [{ id: "a" }, { id: "asked" }], {}, "asked"],
    ["the base of several adapters", [{ id: "lora", parent: "a" }, { id: "a" }], {}, "a"],
    ["the asked name, for the server to refuse, when there are several", [{ id: "a" }, { id: "b" }], {}, "asked"],
    ["the configured model", [{ id: "a" }, { id: "asked" }], { model: "a" }, "a"],
  ])("sends %s, and answers under the client's name", async (_, models, options, model) => {
    const gateway = setUp("vllm", options, { routes: listing(...models) });
    expect(await (await chat(gateway)).json()).toMatchObject({ model: "asked" });
    expect(gateway.sent).toMatchObject([{ model }]);
  });

  test.each([
    ["http://upstream.test/v1/", "http://upstream.test/v1/chat/completions"],
    ["http://upstream.test/api", "http://upstream.test/api/v1/chat/completions"],
    ["http://upstream.test/api/paas/v4", "http://upstream.test/api/paas/v4/chat/completions"],
    ["http://upstream.test/?tenant=a", "http://upstream.test/v1/chat/completions?tenant=a"],
  ])("takes the upstream as %s", async (upstream, url) => {
    const gateway = setUp("chat", { upstream });
    await chat(gateway);
    expect(gateway.asked).toMatchObject([{ url }]);
  });
});

describe("the request", () => {
  const sampling = { temperature: 0, top_k: 5, seed: 7 };
  const openAi = { ...sampling, repetition_penalty: 1.1, max_tokens: 50, skip_special_tokens: false };

  test.each([
    ["vllm", { ...openAi, spaces_between_special_tokens: false, stream_options: { include_usage: true } }],
    ["sglang", openAi],
    [
      "llama.cpp",
      {
        ...sampling,
        repeat_penalty: 1.1,
        n_predict: 50,
        preserved_tokens: expect.arrayContaining(["<tool_call>", "</think>"]),
      },
    ],
    [
      "ollama",
      { raw: true, think: false, truncate: false, options: { ...sampling, repeat_penalty: 1.1, num_predict: 50 } },
    ],
  ])("to %s keeps special tokens, and has the client's settings", async (kind, fields) => {
    const gateway = setUp(kind);
    const reply = await chat(gateway, { ...sampling, repetition_penalty: 1.1, max_completion_tokens: 50 });
    expect(gateway.sent).toMatchObject([fields]);
    expect((await reply.json()).usage).toMatchObject({ prompt_tokens: 11, completion_tokens: 7 });
  });

  const format = "pythonic";

  test.each([
    ["vllm", {}, {}, "<bos><start_of_turn>", false],
    [
      "vllm",
      { chatTemplate: gemma3.chat_template },
      { routes: { "GET /tokenizer_info": undefined } },
      "<start_of_turn>",
      true,
    ],
    ["sglang", {}, {}, "<start_of_turn>"],
    ["sglang", {}, { addsBos: false }, "<bos><start_of_turn>"],
    ["llama.cpp", {}, {}, "<start_of_turn>"],
    ["llama.cpp", {}, { addsBos: false }, "<bos><start_of_turn>"],
    ["ollama", {}, {}, "<start_of_turn>"],
    ["ollama", { chatTemplate: gemma3.chat_template.replace("{{ bos_token }}", "<bos>") }, {}, "<start_of_turn>"],
  ])("to %s comes to one BOS token (%#)", async (kind, options, upstream, start, adds) => {
    const gateway = setUp(kind, { format, ...options }, { config: gemma3, ...upstream });
    await chat(gateway);
    const [{ prompt, add_special_tokens }] = gateway.sent;
    expect([prompt.split("user")[0], add_special_tokens]).toEqual([start, adds]);
  });

  test.each(["vllm", "sglang"])("to %s has a limit that fits beside the prompt", async (kind) => {
    const tokens = { tokens: Array(400).fill(1) };
    const routes = { "POST /tokenize": () => tokens, "POST /v1/tokenize": () => tokens };
    const gateway = setUp(kind, {}, { contextLength: 1000, routes });
    for (const max_tokens of [32_000, undefined, 20]) await chat(gateway, { max_tokens });
    expect(gateway.sent.map((body) => body.max_tokens)).toEqual([599, 599, 20]);
  });

  test("to a vLLM that says nothing of itself still has a limit", async () => {
    const silent = () => {
      throw new Error("Blocked");
    };
    const gateway = setUp("vllm", { server: "vllm", chatTemplate: qwen3 }, { routes: { "GET /v1/models": silent } });
    await chat(gateway);
    expect(gateway.sent).toMatchObject([{ max_tokens: 8192 }]);
  });
});
