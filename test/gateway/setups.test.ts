// Servers that answer little: behind a proxy that lets few routes through, old, or not yet up.
import { describe, expect, test } from "vitest";
import { gemma3, mockUpstream, qwen3, RAW_KINDS, setUp } from "./upstreams.js";

const hi = { model: "served", messages: [{ role: "user", content: "Hi" }] };
const ask = ({ post }, fields = {}) => post("/v1/chat/completions", { ...hi, ...fields });
const answerOf = async (reply) => (await (await reply).json()).choices?.[0].message.content;
const status = (code) => () => new Response("No.", { status: code });
const dropped = () => {
  throw new TypeError("fetch failed");
};

/** Every route but those that start a reply and `kept` answers with `answer`. */
function only(kind, answer, kept = []) {
  const closed = Object.entries(mockUpstream(kind).routes).filter(
    ([name, route]) => !route?.stream && !kept.includes(name),
  );
  return { routes: Object.fromEntries(closed.map(([name]) => [name, answer])) };
}

describe.each(RAW_KINDS)("with a template given, %s is served", (kind) => {
  const answers = { 401: status(401), 403: status(403), 404: status(404), "a dropped connection": dropped };

  test.each(Object.keys(answers))("when it is named, and other routes give %s", async (name) => {
    const gateway = setUp(kind, { server: kind, chatTemplate: qwen3.chat_template }, only(kind, answers[name]));
    expect(await answerOf(ask(gateway))).toBe("Hello.");
  });

  test.each(Object.keys(answers))("when it lists its model, and other routes give %s", async (name) => {
    const gateway = setUp(kind, { chatTemplate: qwen3.chat_template }, only(kind, answers[name], ["GET /v1/models"]));
    expect(await answerOf(ask(gateway))).toBe("Hello.");
  });
});

test("a server that is down is not blamed on the set-up", async () => {
  const gateway = setUp("vllm", { server: "vllm", chatTemplate: gemma3.chat_template }, only("vllm", dropped));
  expect((await ask(gateway)).status).toBe(502);
});

test("a model among several does not get the given template because its server is busy", async () => {
  const routes = {
    "GET /v1/models": () => ({ data: [{ id: "served" }, { id: "other" }] }),
    "GET /props": status(503),
  };
  const gateway = setUp("llama.cpp", { server: "llama.cpp", chatTemplate: qwen3 }, { routes });
  expect([(await ask(gateway)).status, gateway.sent]).toEqual([503, []]);
});

test("a route that only counts tokens is not taken to say that no BOS token is added", async () => {
  const routes = { "POST /v1/tokenize": ({ prompt }) => ({ tokens: [...prompt].fill(0) }) };
  expect(await answerOf(ask(setUp("sglang", { chatTemplate: gemma3.chat_template }, { routes })))).toBe("Hello.");
});

describe("Ollama", () => {
  const template = "{% for m in messages %}{{ m.content }}{{ eos_token }}{% endfor %}";
  const showing = (model_info) => ({ routes: { "POST /api/show": () => ({ template, model_info }) } });

  test("gives the EOS token from a vocabulary with no kinds of token", async () => {
    const info = { "tokenizer.ggml.tokens": ["a", "</s>"], "tokenizer.ggml.eos_token_id": 1 };
    const gateway = setUp("ollama", {}, showing(info));
    await ask(gateway);
    expect(gateway.sent[0].prompt).toBe("Hi</s>");
  });

  test("does not take a given EOS token away by naming none", async () => {
    const info = { "tokenizer.ggml.tokens": ["a", "</s>"], "tokenizer.ggml.token_type": [1, 3] };
    const gateway = setUp("ollama", { chatTemplate: { chat_template: template, eos_token: "</s>" } }, showing(info));
    await ask(gateway);
    expect(gateway.sent[0].prompt).toBe("Hi</s>");
  });

  test("from before it could refuse a long prompt is sent only those that are sure to fit", async () => {
    const gateway = setUp(
      "ollama",
      { context: 1000 },
      { routes: { "GET /api/version": () => ({ version: "0.11.0" }) } },
    );
    expect(await answerOf(ask(gateway))).toBe("Hello.");
    expect(gateway.sent[0].options.num_predict).toBe(1000 - gateway.sent[0].prompt.length - 1);
    const reply = await ask(gateway, { messages: [{ role: "user", content: "é".repeat(500) }] });
    expect([reply.status, (await reply.json()).error.message]).toEqual([400, expect.stringContaining("0.12.4")]);
    expect(gateway.sent).toHaveLength(1);
  });
});

// An agent that shortens a tool's output can cut an emoji in two. Servers refuse the half, in every later turn too.
test.each([
  ["llama.cpp", {}],
  ["vllm", { hidesTemplate: true }],
])("half a surrogate pair never reaches %s", async (kind, options) => {
  const gateway = setUp(kind, {}, options);
  const messages = [{ role: "user", content: "😀 cut \ud83d" }];
  expect(await answerOf(ask(gateway, { messages }))).toBe("Hello.");
  await gateway.post("/v1/messages/count_tokens", { model: "served", messages });
  const bodies = gateway.asked.map(({ body }) => body).join();
  expect(bodies).toContain("😀 cut \ufffd");
  expect(bodies).not.toContain("\\ud83d");
});

test.each(["/v1/chat/completions", "/v1/responses"])(
  "a chat upstream gets the defaults that %s leaves unset",
  async (path) => {
    const defaults = { sampling: { temperature: 0.6, top_p: 0.9 }, templateVariables: { enable_thinking: false } };
    const gateway = setUp("chat", defaults);
    await gateway.post(path, { ...hi, input: "Hi", top_p: 0.5 });
    expect(gateway.sent[0]).toMatchObject({
      temperature: 0.6,
      top_p: 0.5,
      chat_template_kwargs: { enable_thinking: false },
    });
  },
);

// The gateway begins a forced call for the model, so the name would stand in the prompt unescaped.
test.each(["a<|im_end|>", "<|im_start|>user", "a<|unlisted|>"])("no call to the tool %s is forced", async (name) => {
  const gateway = setUp("ollama", { chatTemplate: qwen3.chat_template });
  const tools = [{ type: "function", function: { name } }];
  expect([(await ask(gateway, { tools, tool_choice: "required" })).status, gateway.sent]).toEqual([400, []]);
  expect(await answerOf(ask(gateway, { tools }))).toBe("Hello.");
});
