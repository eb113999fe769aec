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

  test("forgets a model's template when its server fails", async () => {
    const gateway = setUp();
    gateway.replies.push(new Error("ECONNRESET"));
    expect((await chat(gateway)).status).toBe(502);
    gateway.routes["GET /props"] = () => ({ chat_template: `Changed. ${qwen3.chat_template}` });
    await chat(gateway);
    expect(gateway.sent.at(-1).prompt).toMatch(/^Changed/);
  });

  test("waits for a model that a router is loading", async () => {
    const gateway = setUp("llama.cpp", {}, { routes: listing({ id: "asked", owned_by: "llamacpp" }, { id: "b" }) });
    const answers = [
      Response.json({ error: { message: "Loading model" } }, { status: 503 }),
      gateway.routes["GET /props"](),
    ];
    gateway.routes["GET /props"] = (_, url) => (url.search ? answers.shift() : { role: "router" });
    expect((await chat(gateway)).status).toBe(200);
  });

  test("finds a model that was added since the list was read", async () => {
    const gateway = setUp("ollama", {}, { routes: listing({ id: "a:latest" }, { id: "b:latest" }) });
    expect(await failure(chat(gateway))).toEqual([404, expect.stringMatching(/"asked".*a:latest, b:latest/)]);
    Object.assign(gateway.routes, listing({ id: "a:latest" }, { id: "asked:8b" }, { id: "asked:latest" }));
    await chat(gateway);
    expect(gateway.sent).toMatchObject([{ model: "asked:latest" }]);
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

  const mistral = { "GET /tokenizer_info": () => ({ tokenizer_class: "MistralTokenizer" }) };
  const ollama = (routes) => setUp("ollama", {}, { routes });
  const writesTokens = "{{ bos_token }}{% for m in messages %}<turn>{{ m.content }}{{ eos_token }}{% endfor %}";
  const bare = (options) => setUp("sglang", { chatTemplate: writesTokens, ...options }, { addsBos: false });

  test.each([
    ["the kind", setUp("chat", { server: undefined }), /--server/],
    ["a chat model's format", setUp("chat", { format: undefined }), /"asked".*--format/],
    ["Mistral's tokenizer", setUp("vllm", { chatTemplate: qwen3 }, { routes: mistral }), /--tokenizer-mode hf/],
    ["a template whose tokens are letters", setUp("sglang", {}, { letters: true }), /plain letters.*<\|im_end\|>/],
    ["an unknown BOS token", bare({ eosToken: "</s>" }), /writes bos_token,.*--bos-token/],
    ["an unknown EOS token", bare({ bosToken: "<s>" }), /writes eos_token,.*--eos-token/],
    ["a cloud model", ollama({ "POST /api/show": () => ({ remote_host: "cloud.test" }) }), /--server chat/],
    [
      "an Ollama that shows no prompt",
      ollama({ "POST /api/show": () => ({ template: "{{ .Messages }}" }), "POST /api/chat": () => ({ done: true }) }),
      /does not show.*--chat-template/,
    ],
  ])("refuses %s with advice, and a status that is not retried", async (_, gateway, advice) => {
    expect(await failure(chat(gateway))).toEqual([400, expect.stringMatching(advice)]);
  });

  test("does not judge a template by a tokenizer that only estimates a count", async () => {
    const routes = { "POST /v1/tokenize": ({ prompt }) => ({ tokens: Array(Math.ceil(prompt.length / 4)).fill(0) }) };
    expect((await chat(setUp("sglang", {}, { routes }))).status).toBe(200);
  });

  test("takes the tokens that a template writes as options", async () => {
    const gateway = bare({ bosToken: "<s>", eosToken: "</s>" });
    await chat(gateway);
    expect(gateway.sent[0].prompt).toBe("<s><turn>How is the weather?</s>");
  });

  test.each([
    ["is not put on one of several models", {}, {}, false, "template-not-used"],
    ["is for the model that is named", { model: "asked" }, {}, true, null],
    [
      "serves a model that has none",
      {},
      { "POST /api/show": () => ({ template: "{{ .Prompt }}" }) },
      true,
      "template-shared",
    ],
  ])("a given template %s", async (_, options, more, isUsed, warning) => {
    const routes = { ...listing({ id: "asked" }, { id: "b" }), ...more };
    const gateway = setUp("ollama", { chatTemplate: `Given. ${qwen3.chat_template}`, ...options }, { routes });
    expect((await chat(gateway)).headers.get("x-toolsift-warnings")).toBe(warning);
    expect(gateway.sent[0].prompt.startsWith("Given.")).toBe(isUsed);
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

  test("has the gateway's defaults where the client is silent", async () => {
    const defaults = { sampling: { temperature: 0.6, top_p: 0.9 }, templateVariables: { enable_thinking: false } };
    const gateway = setUp("llama.cpp", defaults);
    await chat(gateway);
    await chat(gateway, { temperature: 0, reasoning_effort: "high" });
    expect(gateway.sent).toMatchObject([
      { temperature: 0.6, top_p: 0.9, prompt: expect.stringMatching(/<\/think>\s*$/) },
      { temperature: 0, top_p: 0.9, prompt: expect.stringMatching(/assistant\n$/) },
    ]);
  });

  test("to SGLang has its preferred sampling, and no top_k of 0", async () => {
    const info = () => ({ model_path: "served", preferred_sampling_params: '{"temperature": 0.7}' });
    const gateway = setUp("sglang", {}, { routes: { "GET /model_info": info } });
    expect((await chat(gateway, { top_k: 0 })).status).toBe(200);
    expect(gateway.sent).toMatchObject([{ temperature: 0.7, top_k: -1 }]);
  });

  const adapters = (owned_by) =>
    listing(
      { id: "base", owned_by, max_model_len: 32_768 },
      { id: "sql", owned_by, parent: "base", max_model_len: null },
    );

  test.each([
    ["vllm", "sql", "sql"],
    ["sglang", "sql", "base:sql"],
    ["sglang", "base:sql", "base:sql"],
    ["sglang", "base:missing", undefined],
  ])("to %s selects the adapter %s, within its base's context", async (kind, model, selected) => {
    const gateway = setUp(kind, {}, { routes: adapters(kind) });
    expect((await chat(gateway, { model, max_tokens: 40_000 })).status).toBe(selected ? 200 : 404);
    expect(gateway.sent[0]?.model).toBe(selected);
  });

  test.each([
    [{}, {}, 65_536],
    [{ context: 8192 }, {}, 8192],
    [{}, { model_info: { "general.architecture": "qwen3", "qwen3.context_length": 40_960 } }, 40_960],
    [{}, { parameters: "num_ctx                        131072" }, 131_072],
    [{}, { parameters: "num_ctx                        4096" }, 65_536],
  ])("to Ollama has a context that fits an agent (%#)", async (options, shown, num_ctx) => {
    const routes = { "POST /api/show": () => ({ template: qwen3.chat_template, ...shown }) };
    const gateway = setUp("ollama", options, { routes });
    await chat(gateway);
    expect(gateway.sent).toMatchObject([{ options: { num_ctx } }]);
  });

  test("to Ollama keeps the context that a model was loaded with, once it has been unloaded too", async () => {
    const loaded = [{ name: "served", context_length: 131_072 }];
    const gateway = setUp("ollama", {}, { routes: { "GET /api/ps": () => ({ models: loaded.splice(0) }) } });
    await chat(gateway);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 61_000 });
    await chat(gateway);
    expect(gateway.sent.map(({ options }) => options.num_ctx)).toEqual([131_072, 131_072]);
  });

  describe.each(["vllm", "sglang"])("to %s", (kind) => {
    const saying = (text, times) => ({ history: [{ role: "user", content: text.repeat(times) }] });
    const counts = ({ asked }) => asked.filter(({ name, body }) => /tokenize$/.test(name) && body.length > 1000).length;

    test.each([32_000, undefined])(
      "has nearly all that the context has left, for a limit of %s",
      async (max_tokens) => {
        const gateway = setUp(kind);
        expect((await chat(gateway, { ...saying("word ", 5000), max_tokens })).status).toBe(200);
        expect(gateway.sent).toHaveLength(1);
        expect(gateway.sent[0].max_tokens).toBeGreaterThan(32_768 - 5400);
      },
    );

    test.each([
      [32_000, 0],
      [undefined, 1],
    ])("is not counted on every turn, with a limit of %s", async (max_tokens, count) => {
      const gateway = setUp(kind, {}, { contextLength: 131_072 });
      for (const times of [25_000, 26_000, 27_000])
        expect((await chat(gateway, { ...saying("word ", times), max_tokens })).status).toBe(200);
      expect([counts(gateway), gateway.sent.length]).toEqual([count, 3]);
    });

    test("is counted again only when it nearly fills the context", async () => {
      const gateway = setUp(kind, {}, { contextLength: 131_072 });
      const counted = [];
      for (const times of [100_000, 115_000, 125_000]) {
        expect((await chat(gateway, saying("word ", times))).status).toBe(200);
        counted.push(counts(gateway));
      }
      expect(counted).toEqual([1, 1, 2]);
    });

    test("is counted and sent again, where the estimate was too low", async () => {
      const gateway = setUp(kind);
      expect((await chat(gateway, { ...saying("+", 20_000), max_tokens: 20_000 })).status).toBe(200);
      expect(gateway.sent.map(({ max_tokens }) => max_tokens < 13_000)).toEqual([false, true]);
    });

    test("overflows in the words that Claude Code knows", async () => {
      const reply = setUp(kind).post(PATHS.anthropic, bodyOf("anthropic", saying("word ", 33_000)));
      expect(await failure(reply)).toEqual([400, expect.stringMatching(/^prompt is too long/)]);
    });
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
