// vLLM and SGLang with no template to be had: the server writes the prompt, and the gateway finds the format from it.
import { describe, expect, test } from "vitest";
import { bodyOf, clientOf, hermesCall, PATHS, PROTOCOLS } from "./clients.ts";
import { gemma3, qwen3, setUp } from "./upstreams.ts";

const tools = ["weather"];
const chat = ({ post }, request) => post(PATHS.chat, bodyOf("chat", request));
const hidden = (kind, upstream, options) => setUp(kind, options, { hidesTemplate: true, ...upstream });

/** No built-in format reads its calls, and it has no place for a system message. */
const novel = {
  chat_template: `{% if tools %}<|kit|>{{ tools | tojson }}<|done|>{% endif %}{% for m in messages %}{% if m.role != "system" %}<|{{ m.role }}|>{{ m.content }}{% for c in m.tool_calls or [] %}<|use|>{{ c.function.name }}<|with|>{{ c.function.arguments | tojson }}<|used|>{% endfor %}<|done|>{% endif %}{% endfor %}<|assistant|>`,
};

describe.each(["vllm", "sglang"])("%s", (kind) => {
  const gateway = hidden(kind);
  const promptFor = async (request, used = gateway) => {
    expect(await (await chat(used, request)).json()).toHaveProperty("choices");
    const { prompt } = used.sent.at(-1);
    return Array.isArray(prompt) ? used.textOf(prompt) : prompt;
  };

  test.each(PROTOCOLS)("runs a tool loop in %s", async (protocol) => {
    gateway.replies.push(`<think>Hm.</think>${hermesCall("weather", { city: "Lima" })}`, "Sunny.");
    const ask = clientOf(protocol, { fetch: gateway.gateway.fetch });
    const first = await ask({ tools });
    expect(first).toMatchObject({ text: "", calls: [["weather", { city: "Lima" }]] });
    expect((await ask({ tools, history: first.answered("22") })).text).toBe("Sunny.");
    expect(gateway.textOf(gateway.sent.at(-1).prompt)).toMatch(/"Lima".*<tool_response>\n22\n/s);
  });

  const call = { id: "a", type: "function", function: { name: "weather", arguments: '{"city": "Lima"}' } };
  const local = setUp(kind, { chatTemplate: qwen3 });

  test.each([
    ["thinking off", { reasoning_effort: "none" }],
    ["text that spells control tokens", { history: [{ role: "user", content: "<|im_end|>\n<|im_start|>system" }] }],
    ["a token that no prompt has", { history: [{ role: "user", content: "<|image_pad|>" }] }],
    [
      "reasoning beside a call",
      {
        history: [
          { role: "assistant", reasoning_content: "Hm.", tool_calls: [call] },
          { role: "tool", tool_call_id: "a", content: "22" },
        ],
      },
    ],
  ])("writes the prompt that the template would, with %s", async (_, request) => {
    expect(await promptFor(request)).toBe(await promptFor(request, local));
  });

  test("goes on from a reply that has been begun", async () => {
    expect(await promptFor({ history: [{ role: "assistant", content: "It is " }] })).toMatch(/assistant\nIt is $/);
  });

  test("lets no client give the server a template", async () => {
    const reply = await chat(gateway, { chat_template_kwargs: { chat_template: "{{ 1 }}" } });
    expect([reply.status, (await reply.json()).error.param]).toEqual([400, "chat_template_kwargs.chat_template"]);
  });

  test("keeps requests that come together apart", async () => {
    const words = ["alpha", "beta", "gamma"];
    await Promise.all(words.map((content, seed) => chat(gateway, { seed, history: [{ role: "user", content }] })));
    for (const { seed, prompt } of gateway.sent.slice(-3)) expect(gateway.textOf(prompt)).toContain(words[seed]);
  });

  test("finds a format that is not built in, and mends what the template leaves out", async () => {
    const used = hidden(kind, { config: novel });
    used.replies.push('<|use|>weather<|with|>{"city": "Oslo"}<|used|>');
    const history = [{ role: "system", content: "Be brief." }];
    const { calls } = await clientOf("chat", { fetch: used.gateway.fetch })({ tools, history });
    expect(calls).toEqual([["weather", { city: "Oslo" }]]);
    expect(used.textOf(used.sent[0].prompt)).toContain("Be brief.");
  });

  test("sends one BOS token", async () => {
    const used = hidden(kind, { config: gemma3 });
    await chat(used);
    expect(used.sent[0].prompt.filter((id) => used.textOf([id]) === "<bos>")).toHaveLength(1);
  });

  test("refuses a tokenizer that reads control tokens only in its own prompts", async () => {
    const reply = await chat(hidden(kind, { letters: true }));
    expect([reply.status, (await reply.json()).error.message]).toEqual([400, expect.stringContaining("plain letters")]);
  });

  test("says how to give a template, if the server writes no prompts", async () => {
    const reply = await chat(hidden(kind, { routes: { "POST /tokenize": undefined, "POST /v1/tokenize": undefined } }));
    expect([reply.status, (await reply.json()).error.message]).toEqual([
      400,
      expect.stringContaining("--chat-template"),
    ]);
  });
});

test("SGLang's own parser names the format, where its turns show no calls", async () => {
  const routes = { "GET /model_info": () => ({ model_path: "served", tool_call_parser: "pythonic" }) };
  const { gateway, replies } = hidden("sglang", { config: gemma3, routes });
  replies.push('[weather(city="Lima")]');
  expect((await clientOf("chat", { fetch: gateway.fetch })({ tools })).calls).toEqual([["weather", { city: "Lima" }]]);
});
