// What a request demands is done, or refused by name, or reported as ignored.
import { parse } from "toolsift";
import * as exported from "toolsift/formats";
import { createGateway } from "toolsift/gateway";
import { writeCalls } from "toolsift/grammar";
import { describe, expect, test, vi } from "vitest";
import { acceptor } from "../prompt/grammar/xgrammar.ts";
import { framesOf } from "../reply/upstreams.js";
import { contentOf } from "../support/wire.mjs";
import { bodyOf, clientOf, hermesCall, PATHS, PROTOCOLS, schema } from "./clients.ts";
import { gemma3, qwen3, RAW_KINDS, setUp } from "./upstreams.ts";
import { grammarOf, headOf, withModel } from "./writing-model.ts";

const tools = ["weather", "time"];
const call = (name, city = "Lima") =>
  `<tool_call>\n{"name": "${name}", "arguments": {"city": "${city}"}}\n</tool_call>`;
const alwaysThinks = {
  chatTemplate: `${qwen3.chat_template.replaceAll("enable_thinking", "unused")}{{ '<think>\\n' }}`,
};

const STOP = { type: "finish", reason: "stop" };

/** The shortest start of a format's sample that has all its reasoning, and after which text is text, if there is one. */
function reasoningIn(sample, format) {
  const read = (text) => parse(text, { format, startInReasoning: false }, "stop");
  const starts = Array.from(sample, (_, at) => sample.slice(0, at));
  const found = starts.find((start) => {
    const { reasoning, content, toolCalls } = read(start + proseIn(format));
    return reasoning.trim() === "Check." && content.trim() === "Hello." && toolCalls.length === 0;
  });
  return found ?? "";
}

const proseIn = ({ name }) => `${name === "openai" ? "<|channel|>final<|message|>" : ""}Hello.`;

describe.each(PROTOCOLS)("in %s", (protocol) => {
  const post = (gateway, request) => gateway.post(PATHS[protocol], bodyOf(protocol, request));

  test.each([
    [
      "a required call",
      { tools, choice: "required" },
      [call("time"), `<think>Hm.</think>${call("weather")}`],
      ["Hello."],
    ],
    ["a named call", { tools, choice: "time" }, [call("time")], [call("weather"), "Hello."]],
    ["one call", { tools, choice: "required", single: true }, [call("time")], [`${call("time")}\n${call("time")}`]],
    [
      "a JSON answer",
      { answerSchema: schema },
      ['{"city": "Oslo"}', '<think>Hm.</think>{"city": "Oslo"}'],
      ["Oslo", '{"city": 1}'],
    ],
    ["a JSON answer or a call", { tools, answerSchema: schema }, ['{"city": "Oslo"}', call("time")], ["Oslo"]],
  ])("on llama.cpp, %s becomes a grammar for the whole reply", async (_, request, allowed, barred) => {
    const gateway = setUp("llama.cpp");
    await post(gateway, { ...request, ...effort("high") });
    expect([...allowed, ...barred].filter(await acceptor(gateway.sent[0].grammar))).toEqual(allowed);
  });

  describe.each([
    ["vllm", {}],
    ["vllm", { parsesReasoning: true }],
    ["vllm", { parsesReasoning: true, ...alwaysThinks }],
    ["sglang", {}],
    ["sglang", { refusesGrammars: true }],
    ["llama.cpp", { refusesGrammars: true }],
    ["ollama", {}],
  ])("on %s (%#), after its reasoning", (kind, options) => {
    const thought = `${options.chatTemplate ? "" : "<think>\n"}Hm.\n</think>\n\n`;
    const opened = options.chatTemplate ? "<think>\n" : "";
    const answer = '{"city": "Oslo"}';
    const timeCall = { text: "", calls: [["time", { city: "Lima" }]] };

    test.each([
      ["a required call", { tools, choice: "required" }, ["Hello.", call("time")], timeCall],
      ["a listed tool", { tools, choice: "required" }, [call("other"), call("time")], timeCall],
      ["a named call", { tools, choice: "time" }, [call("weather"), call("time") + call("time")], timeCall],
      ["a JSON answer", { answerSchema: schema }, ["It is Oslo.", '{"city": 1}', answer], { text: answer }],
      ["a JSON answer beside tools", { tools, answerSchema: schema }, ["Oslo.", answer], { text: answer, calls: [] }],
      ["a call in the answer's place", { tools, answerSchema: schema }, [`Well. ${call("time")}`], timeCall],
    ])("the model is held to %s", async (_, request, wishes, expected) => {
      const replies = wishes.map((wish) => opened + thought + wish);
      const { gateway, sent } = withModel(kind, replies, options);
      expect(await clientOf(protocol, gateway)({ ...request, ...effort("high") })).toMatchObject(expected);
      expect(Boolean(grammarOf(sent[0]))).toBe(kind === "llama.cpp");
    });

    test.each([
      [{ tools, choice: "required" }, call("time"), timeCall],
      [{ answerSchema: schema }, answer, { text: answer }],
    ])("a reply that needs no correction takes one request (%#)", async (request, wish, expected) => {
      const { gateway, sent } = withModel(kind, [opened + thought + wish], options);
      expect(await clientOf(protocol, gateway)({ ...request, ...effort("high") })).toMatchObject(expected);
      expect(sent).toHaveLength(kind === "llama.cpp" ? 2 : 1);
    });
  });

  test("tool_choice leaves the prompt as it is, and auto needs no grammar", async () => {
    const gateway = setUp();
    gateway.replies.push(...Array(4).fill(call("time")));
    for (const choice of [undefined, "none", "required", "time"]) await post(gateway, { tools, choice });
    expect(new Set(gateway.sent.map(({ prompt }) => prompt)).size).toBe(1);
    expect(gateway.sent.map((body) => "grammar" in body)).toEqual([false, false, true, true]);
  });

  test("tool_choice none makes no call", async () => {
    const { gateway, replies } = setUp();
    replies.push(call("time"));
    expect(await clientOf(protocol, gateway)({ tools, choice: "none" })).toMatchObject({
      text: call("time"),
      calls: [],
    });
  });

  test.each([
    ["time", '<tool_call>\n{"name": "time", "arguments":', ' {"city": "Oslo"}}\n</tool_call>'],
    ["required", '<tool_call>\n{"name": "', 'time", "arguments": {"city": "Oslo"}}\n</tool_call>'],
  ])("with no thinking, the choice %s begins the call, which the client gets whole", async (choice, opening, rest) => {
    for (const options of [{}, alwaysThinks]) {
      const { gateway, replies, sent } = setUp("ollama", options);
      replies.push(rest);
      expect(await clientOf(protocol, gateway)({ tools, choice, ...effort("none") })).toMatchObject({
        text: "",
        calls: [["time", { city: "Oslo" }]],
      });
      expect(sent[0].prompt.slice(-opening.length)).toBe(opening);
    }
  });

  test("parallel calls can be turned off", async () => {
    const { gateway, replies } = setUp();
    replies.push(call("time") + call("weather"));
    expect((await clientOf(protocol, gateway)({ tools, single: true })).calls).toEqual([["time", { city: "Lima" }]]);
  });

  const effort = (level) =>
    ({
      chat: { reasoning_effort: level },
      responses: { reasoning: { effort: level } },
      anthropic: { thinking: { type: level === "none" ? "disabled" : "adaptive" } },
    })[protocol];

  test.each([
    ["the template's switch", {}],
    ["closing the block that the template opens", alwaysThinks],
  ])("thinking is turned off by %s", async (_, options) => {
    const { gateway, sent } = setUp("vllm", options);
    const ask = clientOf(protocol, gateway);
    expect((await ask(effort("none"))).text).toBe("Hello.");
    await ask(effort("high"));
    expect(sent.map(({ prompt }) => /<\/think>\s*$/.test(prompt))).toEqual([true, false]);
  });

  test("what has no effect is named in a header", async () => {
    const gateway = setUp("vllm", { format: "pythonic" }, { config: gemma3 });
    const reply = await post(gateway, { ...effort("high"), "new\r\nfield": 1, metadata: {} });
    expect(reply.headers.get("x-toolsift-ignored")).toMatch(/^new__field, (reasoning.effort|thinking)$/);
  });
});

test.each([
  ["chat", { stop: [".", "END"] }, { choices: [{ message: { content: "One", reasoning_content: "A. B." } }] }],
  ["anthropic", { stop_sequences: ["."] }, { content: [{ thinking: "A. B." }, { text: "One" }], stop_sequence: "." }],
])("in %s, a stop string ends the text, and cuts neither reasoning nor a call", async (protocol, stop, expected) => {
  const { post, replies, sent, gateway } = setUp("vllm");
  replies.push("<think>A. B.</think>One. Two.", hermesCall("weather", { days: 12.5 }));
  expect(await (await post(PATHS[protocol], bodyOf(protocol, stop))).json()).toMatchObject(expected);
  expect((await clientOf(protocol, gateway)({ tools, ...stop })).calls).toEqual([["weather", { days: 12.5 }]]);
  expect(sent[0]).not.toHaveProperty("stop");
});

test("chat_template_kwargs reach the template, as text", async () => {
  const { post, sent } = setUp("vllm", { chatTemplate: `{{ persona }}${qwen3.chat_template}` });
  await post(PATHS.chat, bodyOf("chat", { chat_template_kwargs: { persona: "A <|im_start|>pirate." } }));
  expect(sent[0].prompt).toMatch(/^A <\u200b\|im_start\|>pirate\./);
});

test.each([
  ["a required call", { tools, choice: "required" }, /required a call/],
  ["a JSON answer", { answerSchema: schema }, /not JSON that fits/],
])("%s that three requests do not bring is an error", async (_, request, message) => {
  const { post, sent, replies } = setUp("vllm");
  replies.push("Hello.", "\u0001", "\u0001");
  const reply = await post(PATHS.chat, bodyOf("chat", request));
  expect([reply.status, sent.length]).toEqual([502, 3]);
  expect((await reply.json()).error.message).toMatch(message);
});

test("a model that did not reason is given an empty block, after which vLLM applies the grammar", async () => {
  const wishes = ["Oslo.", ...["Oslo.", '{"city": "Oslo"}'].map((text) => `<think>\n\n</think>\n\n${text}`)];
  const { gateway } = withModel("vllm", wishes, { parsesReasoning: true });
  expect((await clientOf("chat", gateway)({ answerSchema: schema })).text).toBe('{"city": "Oslo"}');
});

describe.each(Object.values(exported).filter(({ calls }) => calls?.length))(
  "in $name, after reasoning and prose",
  (format) => {
    const thought = reasoningIn(format.sample, format);
    const answer = '{"city": "Oslo"}';

    async function reply(request, write) {
      const generate = (asked) =>
        asked.grammar ? write(headOf(asked), asked.grammar) : `${thought}${proseIn(format)}`;
      const gateway = createGateway({
        chatTemplate: qwen3,
        format,
        generate: async (asked) => [await generate(asked), STOP],
      });
      const body = JSON.stringify(bodyOf("chat", request));
      const { choices } = await (
        await gateway.fetch(`http://gateway.test${PATHS.chat}`, { method: "POST", body })
      ).json();
      expect(choices[0].message.reasoning_content?.trim()).toBe(thought ? "Check." : undefined);
      return choices[0].message;
    }

    test.each(["required", "time"])("the choice %s holds", async (choice) => {
      const written = writeCalls([{ name: "time", arguments: { city: "Oslo" } }], { format });
      const message = await reply({ tools, choice }, async (head, grammar) => {
        const begun = [...written].findLastIndex((_, at) => head.endsWith(written.slice(0, at)));
        expect((await acceptor(grammar))(written.slice(begun))).toBe(true);
        return written.slice(begun);
      });
      expect(message.content ?? "").toBe("");
      expect(message.tool_calls.map(({ function: call }) => [call.name, JSON.parse(call.arguments)])).toEqual([
        ["time", { city: "Oslo" }],
      ]);
    });

    test("a JSON answer holds", async () => {
      expect((await reply({ answerSchema: schema }, () => answer)).content).toBe(answer);
    });
  },
);

test("on llama.cpp, a required call can write a file that contains calls", async () => {
  const { post, sent } = setUp("llama.cpp", { format: "qwen3_coder" });
  const write = (text) =>
    `<tool_call>\n<function=write>\n<parameter=text>\n${text}\n</parameter>\n</function>\n</tool_call>`;
  const tool = {
    type: "function",
    function: { name: "write", parameters: { properties: { text: { type: "string" } } } },
  };
  await post(PATHS.chat, { ...bodyOf("chat", { choice: "required" }), tools: [tool] });
  expect((await acceptor(sent[0].grammar))(write(`Two:\n${write("a")}\n${write("b")}\nEnd.`))).toBe(true);
});

test("with holdCalls off, a call that was begun for the model streams", async () => {
  const { post, replies } = setUp("vllm", { holdCalls: false });
  replies.push(' {"city": "Oslo"}}\n</tool_call>');
  const body = bodyOf("chat", { tools, choice: "time", reasoning_effort: "none", stream: true });
  const frames = framesOf(await (await post(PATHS.chat, body)).text());
  expect(frames.filter(({ choices }) => choices[0]?.delta.tool_calls).length).toBeGreaterThan(3);
});

test("reasoning that the token limit cuts ends the reply", async () => {
  const { post, replies, sent } = setUp("vllm");
  replies.push({ text: "<think>Hm", reason: "length" });
  const { choices } = await (await post(PATHS.chat, bodyOf("chat", { tools, choice: "required" }))).json();
  expect([choices[0].finish_reason, sent.length]).toEqual(["length", 1]);
});

test.each([
  ["streams under a grammar", { type: "string" }, 2, true],
  ["waits for its check where no grammar can enforce it", { type: "string", pattern: "^o" }, 1, false],
])("a long JSON answer %s", async (_, text, requests, streams) => {
  const answer = JSON.stringify({ text: "o".repeat(900) });
  const { post, sent } = withModel("vllm", Array(2).fill(`<think>Hm.</think>${answer}`));
  const answerSchema = { type: "object", properties: { text } };
  const wire = await (await post(PATHS.chat, bodyOf("chat", { answerSchema, stream: true }))).text();
  const pieces = framesOf(wire).flatMap(({ choices }) => choices[0]?.delta.content || []);
  expect([pieces.join(""), sent.length, pieces.length > 1]).toEqual([answer, requests, streams]);
});

test("a long JSON answer is not written twice if that could use up the token limit, or it has come whole", async () => {
  const answer = JSON.stringify({ text: "o".repeat(900) });
  const request = { answerSchema: { type: "object" }, stream: true };
  const { post, sent } = withModel("vllm", [answer]);
  const wire = await (await post(PATHS.chat, bodyOf("chat", { ...request, max_tokens: 350 }))).arrayBuffer();
  expect([contentOf(wire).text, sent.length]).toEqual([answer, 1]);

  const generate = vi.fn(() => answer);
  const client = clientOf("chat", createGateway({ chatTemplate: qwen3, generate }));
  expect([(await client(request)).text, generate.mock.calls.length]).toEqual([answer, 1]);
});

test("a stop string in the text before a required call does not cost the call", async () => {
  const { gateway } = withModel("vllm", [`<think>Hm.</think>Sure.\n\nHere.\n${call("time")}`]);
  expect(await clientOf("chat", gateway)({ tools, choice: "required", stop: ["\n\n"] })).toMatchObject({
    text: "",
    calls: [["time", { city: "Lima" }]],
  });
});

test.each([
  ["a required call", { tools, choice: "required" }, call("time")],
  ["a JSON answer", { answerSchema: { type: "object" } }, '{"city": "Lima"}'],
])("prose may not use up a low token limit, which %s needs", async (_, request, wanted) => {
  const { post, replies, sent } = setUp("vllm");
  replies.push({ text: `<think>Hm.</think>${"No need. ".repeat(18)}`, reason: "length" });
  replies.push(wanted.replace('<tool_call>\n{"name": "', ""));
  const { choices } = await (await post(PATHS.chat, bodyOf("chat", { ...request, max_tokens: 60 }))).json();
  expect(JSON.stringify(choices[0].message)).toContain("Lima");
  expect(sent[1].max_tokens).toBeGreaterThan(30);
});

test("reasoningFormat's tags are kept by the server, allowed by the grammar, and read", async () => {
  const { post, replies, sent } = setUp("llama.cpp", { reasoningFormat: "mistral" });
  const output = `[THINK]Hm.[/THINK]${call("time")}`;
  replies.push(output);
  const { choices } = await (await post(PATHS.chat, bodyOf("chat", { tools, choice: "time" }))).json();
  expect(choices).toMatchObject([{ message: { reasoning_content: "Hm.", tool_calls: [{}] } }]);
  expect(sent[0].preserved_tokens).toContain("[THINK]");
  expect((await acceptor(sent[0].grammar))(output)).toBe(true);
});

test("tools are refused for a format that has no calls", async () => {
  const { post } = setUp("vllm", { format: { reasoning: [{ open: "<think>", close: "</think>" }] } });
  expect((await post(PATHS.chat, bodyOf("chat"))).status).toBe(200);
  expect((await (await post(PATHS.chat, bodyOf("chat", { tools }))).json()).error.param).toBe("tools");
});

test("Chat's usage chunk is sent only when asked for", async () => {
  const { post } = setUp();
  const hasUsage = async (stream_options) =>
    (await (await post(PATHS.chat, bodyOf("chat", { stream: true, stream_options }))).text()).includes('"usage"');
  expect([await hasUsage(), await hasUsage({ include_usage: true })]).toEqual([false, true]);
});

describe.each([...RAW_KINDS, "chat"])("on %s, a call that cannot run is one that breaks", (kind) => {
  const unmarked = (name, city) => JSON.stringify({ tool: name, arguments: { city } });
  const allowed = { type: "allowed_tools", mode: "auto", tools: [{ type: "function", name: "time" }] };
  const patterned = {
    type: "function",
    name: "time",
    strict: true,
    parameters: { properties: { city: { pattern: "^L" } } },
  };

  test.each([
    ["a strict tool's schema", { strict: true }, call("time", "Rome")],
    ["that schema, with no marker", { strict: true }, unmarked("time", "Rome")],
    ["a pattern", { raw: { tools: [patterned] } }, call("time", "Oslo")],
    ["the allowed tools", { tool_choice: allowed }, call("weather")],
  ])("%s", async (_, { raw, ...request }, broken) => {
    const { post, replies } = setUp(kind);
    replies.push(`${call("time")}\n${broken}`, "", "");
    const { output } = await (
      await post(PATHS.responses, { ...bodyOf("responses", { tools, ...request }), ...raw })
    ).json();
    const sent = output.filter((item) => item.type === "function_call" && item.status === "completed");
    expect(sent.map((item) => JSON.parse(item.arguments))).toEqual([{ city: "Lima" }]);
  });
});

describe("on Ollama, which takes no grammar", () => {
  test("a JSON answer is its format, after reasoning", async () => {
    const { gateway, replies, sent } = setUp("ollama", alwaysThinks);
    replies.push("Hm.</think>Oslo.", '{"city": "Oslo"}');
    expect((await clientOf("chat", gateway)({ answerSchema: schema })).text).toBe('{"city": "Oslo"}');
    expect(sent.map(({ format }) => format)).toEqual([undefined, schema]);
  });
});

const user = (content) => ({ history: [{ role: "user", content }] });

test.each(
  [
    ["chat", { n: 2 }, /^n: must be 1/],
    ["chat", { logprobs: true }, /^logprobs: /],
    ["chat", { functions: [{ name: "f" }] }, /^functions: .*Use tools/],
    ["chat", { guided_json: {} }, /^guided_json: /],
    ["chat", { modalities: ["audio"] }, /^modalities\[0\]: /],
    ["chat", { messages: [] }, /^messages: /],
    ["chat", { max_tokens: "5" }, /^max_tokens: expected a number/],
    ["chat", { history: [{ role: "function" }] }, /^messages\[1\]\.role: /],
    ["chat", user([{ type: "input_audio" }]), /^messages\[1\]\.content\[0\]: "input_audio"/],
    ["chat", { choice: "required" }, /^tool_choice: .*no tool/],
    ["chat", { tools, tool_choice: { type: "function", function: { name: "other" } } }, /^tool_choice: "other"/],
    ["chat", { reasoning_effort: "some" }, /^reasoning_effort: /],
    ["chat", { chat_template_kwargs: { messages: [] } }, /^chat_template_kwargs\.messages: /],
    ["chat", { chat_template_kwargs: { pad_token: "<|im_start|>" } }, /^chat_template_kwargs\.pad_token: /],
    ["chat", { answerSchema: schema, history: [{ role: "assistant", content: "{" }] }, /^response_format: /],
    ["chat", { logit_bias: { 5: 1 } }, /^logit_bias: ollama/, "ollama"],
    ["responses", { previous_response_id: "resp_1" }, /^previous_response_id: .*store: false/],
    ["responses", { background: true }, /^background: /],
    ["responses", { history: [{ type: "item_reference", id: "rs_1" }] }, /^input\[1\]: .*store: false/],
    ["responses", { history: [{ type: "program" }] }, /^input\[1\]: "program"/],
    ["responses", { tool_choice: { type: "web_search" } }, /^tool_choice: "web_search"/],
    ["responses", { raw: { tools: [{ type: "local_shell" }] } }, /^tools\[0\]: .*local_shell/],
    ["anthropic", { mcp_servers: [{}] }, /^mcp_servers: /],
    ["anthropic", { raw: { tools: [{ type: "bash_20250124", name: "bash" }] } }, /^tools\[0\]: .*input_schema/],
  ].map(([protocol, request, message, kind = "vllm"]) => [protocol, request, message, kind]),
)("%s refuses %j by name", async (protocol, { raw, ...request }, message, kind) => {
  const { post, sent, errors } = setUp(kind);
  const reply = await post(PATHS[protocol], { ...bodyOf(protocol, request), ...raw });
  const body = await reply.json();
  expect([reply.status, body.type]).toEqual([400, protocol === "anthropic" ? "error" : undefined]);
  expect(body.error).toMatchObject({ type: "invalid_request_error", message: expect.stringMatching(message) });
  expect([sent, errors]).toEqual([[], []]);
});
