// A chat upstream: leaked markup is repaired, and nothing else is lost.
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { chatDelta, replay, sse } from "../reply/upstreams.js";
import { bodyOf, clientOf, hermesCall, PATHS, schema } from "./clients.ts";
import { setUp, tokensOf } from "./upstreams.ts";

const envelope = { id: "gen-7", created: 5, model: "provider/model", system_fingerprint: "fp", provider: "Some" };
const usage = { prompt_tokens: 3, completion_tokens: 4, total_tokens: 7, cost: 0.0021 };
const headers = { "x-ratelimit-remaining-requests": "9", "x-request-id": "req-1", "set-cookie": "session=1" };
const logprobs = { content: [{ token: "Hi", logprob: -0.1, bytes: null, top_logprobs: [] }] };
const annotations = [{ type: "url_citation", url_citation: { url: "https://example.com" } }];
const own = { id: "own", type: "function", function: { name: "time", arguments: "{}" }, extra_content: { sign: "s" } };
const leaked = hermesCall("weather", { city: "Lima" });
const tools = ["weather", "time"];

const streamOf = (...frames) =>
  replay([...frames.map((frame) => (frame instanceof Error ? frame : sse({ ...envelope, ...frame }))), sse("[DONE]")], {
    headers,
  });
const deltas = (text) => [chatDelta({ role: "assistant" }), ...tokensOf(text).map((content) => chatDelta({ content }))];

async function streamed(upstream, request = {}, options = {}) {
  const { gateway, replies, sent } = setUp("chat", options);
  replies.push(upstream);
  const stream = new OpenAI({ apiKey: "k", ...gateway }).chat.completions.stream(bodyOf("chat", { tools, ...request }));
  return { ...(await stream.finalChatCompletion()), sent };
}

describe("for a Chat client", () => {
  test("the request goes on whole", async () => {
    const image = { role: "user", content: [{ type: "image_url", image_url: { url: "data:," } }] };
    const request = bodyOf("chat", {
      history: [image],
      tools,
      n: 2,
      logprobs: true,
      provider: { sort: "price" },
      stream: true,
    });
    const { post, sent } = setUp("chat");
    await post(PATHS.chat, request);
    expect(sent).toEqual([request]);
  });

  test("a whole reply changes only where it leaked", async () => {
    const { post, replies } = setUp("chat");
    const choices = [
      {
        index: 0,
        message: { role: "assistant", content: `<think>Hm.</think>Hi.${leaked}`, annotations, tool_calls: [own] },
        logprobs,
        finish_reason: "stop",
      },
      {
        index: 1,
        message: { role: "assistant", content: null, refusal: "No." },
        finish_reason: "content_filter",
        content_filter_results: { hate: true },
      },
    ];
    replies.push(Response.json({ ...envelope, choices, usage }, { headers }));
    const reply = await post(PATHS.chat, bodyOf("chat", { tools, n: 2 }));

    const call = {
      id: expect.any(String),
      type: "function",
      function: { name: "weather", arguments: '{"city":"Lima"}' },
    };
    const message = { ...choices[0].message, content: "Hi.", reasoning_content: "Hm.", tool_calls: [call, own] };
    expect(await reply.json()).toEqual({
      ...envelope,
      usage,
      choices: [{ ...choices[0], message, finish_reason: "tool_calls" }, choices[1]],
    });
    expect(Object.keys(headers).map((name) => reply.headers.get(name))).toEqual(["9", "req-1", null]);
  });

  test("a stream with nothing to repair is the same, frame for frame", async () => {
    const frames = [
      chatDelta({ role: "assistant", content: "" }),
      chatDelta({ reasoning: "Hm.", reasoning_details: [{ type: "reasoning.text" }] }),
      { choices: [{ index: 0, delta: { content: "Hi\u2028", annotations }, logprobs, finish_reason: null }] },
      chatDelta({ refusal: "No." }),
      chatDelta({ tool_calls: [{ index: 0, ...own }] }),
      chatDelta({}, "content_filter"),
      { choices: [], usage },
    ];
    const { post, replies } = setUp("chat");
    replies.push(streamOf(...frames));
    const text = await (await post(PATHS.chat, bodyOf("chat", { tools, stream: true }))).text();
    expect(text).not.toContain("\u2028");
    const data = [...text.matchAll(/^data: (.*)$/gm)].map(([, json]) => (json === "[DONE]" ? json : JSON.parse(json)));
    expect(data).toEqual([...frames.map((frame) => ({ ...envelope, ...frame })), "[DONE]"]);
  });

  test("leaked calls and the provider's own are numbered together", async () => {
    const pieces = [
      { ...own, index: 0, function: { name: "time", arguments: "{" } },
      { index: 0, function: { arguments: "}" } },
    ];
    const reply = await streamed(
      streamOf(...deltas(leaked), ...pieces.map((piece) => chatDelta({ tool_calls: [piece] })), chatDelta({}, "stop"), {
        ...chatDelta({}, "stop"),
        usage,
      }),
    );
    expect(reply).toMatchObject({ id: "gen-7", usage, choices: [{ finish_reason: "tool_calls" }] });
    expect(reply.choices[0].message.tool_calls).toMatchObject([{ function: { arguments: '{"city":"Lima"}' } }, own]);
  });

  test.each([
    ["length", "length"],
    ["content_filter", "content_filter"],
    [null, "length"],
  ])("a call that is cut under the reason %s is left out, or never parses", async (given, finish_reason) => {
    const cut = '<tool_call>{"name": "weather", "arguments": {"city": "Lima"';
    const upstream = () => streamOf(...deltas(cut), chatDelta({}, given));
    const [held] = (await streamed(upstream())).choices;
    expect([held.finish_reason, held.message.tool_calls]).toEqual([finish_reason, undefined]);
    const [choice] = (await streamed(upstream(), {}, { holdCalls: false })).choices;
    expect(choice.finish_reason).toBe(finish_reason);
    expect(() => JSON.parse(choice.message.tool_calls[0].function.arguments)).toThrow(SyntaxError);
  });

  test("stop strings match in text only, and end the upstream", async () => {
    const upstream = streamOf(...deltas(`<think>A.</think>${hermesCall("weather", { city: "St. Louis" })}One. Two.`));
    const { choices, sent } = await streamed(upstream, { stop: "." });
    expect(choices[0].message).toMatchObject({
      content: "One",
      tool_calls: [{ function: { arguments: '{"city":"St. Louis"}' } }],
    });
    expect(sent[0].stop).toBeUndefined();
    expect(upstream.state.cancelled).toBe(true);
  });

  test("parallel_tool_calls: false keeps one leaked call, and the cost", async () => {
    const upstream = streamOf(...deltas(leaked + leaked), chatDelta({}, "stop"), { choices: [], usage });
    const reply = await streamed(upstream, { single: true });
    expect(reply).toMatchObject({ usage, choices: [{ finish_reason: "tool_calls", message: { tool_calls: [{}] } }] });
  });

  test("parallel_tool_calls: false holds when the provider does not keep it", async () => {
    const calls = ["a", "b"].map((id) => chatDelta({ tool_calls: [{ ...own, id, index: 0 }] }));
    const { choices } = await streamed(streamOf(...calls, ...deltas(leaked), chatDelta({}, "tool_calls")), {
      single: true,
    });
    expect(choices[0].message.tool_calls).toMatchObject([{ ...own, id: "a" }]);
  });

  test("a provider that streams whatever it is asked still gives a whole reply", async () => {
    const { post, replies } = setUp("chat");
    const upstream = streamOf(...deltas(`Hi.${leaked}`), chatDelta({}, "stop"));
    upstream.headers.set("content-type", "text/event-stream");
    replies.push(upstream);
    const { choices } = await (await post(PATHS.chat, bodyOf("chat", { tools }))).json();
    expect(choices).toMatchObject([{ message: { content: "Hi.", tool_calls: [{ function: { name: "weather" } }] } }]);
  });

  test("a stream that breaks gives what was held, then an error and no finish reason", async () => {
    const { post, replies } = setUp("chat");
    replies.push(streamOf(...deltas("See <tool_ca"), new Error("reset")));
    const text = await (await post(PATHS.chat, bodyOf("chat", { tools, stream: true }))).text();
    expect(text).toMatch(/"<tool_ca".*\n\ndata: {"error".*\n\n$/);
    expect(text).not.toMatch(/"finish_reason":"|\[DONE\]/);
  });

  test("include_reasoning: false leaves out the provider's reasoning and the leaked", async () => {
    const { post, replies } = setUp("chat");
    const own = chatDelta({ reasoning: "Hm.", reasoning_details: [{ text: "Hm." }] });
    replies.push(streamOf(own, ...deltas("<think>Hm.</think>Hi."), chatDelta({}, "stop")));
    const text = await (await post(PATHS.chat, bodyOf("chat", { stream: true, include_reasoning: false }))).text();
    expect([text.includes("Hi."), text.includes("Hm")]).toEqual([true, false]);
  });

  test.each([
    ["a strict tool's schema", { strict: true }, hermesCall("weather", { city: [] })],
    ["tool_choice", { choice: "time" }, leaked],
  ])("a leaked call that breaks %s is left out", async (_, request, call) => {
    const good = hermesCall("time", { city: "Lima" });
    const [{ message }] = (await streamed(streamOf(...deltas(call + good), chatDelta({}, "stop")), request)).choices;
    expect(message.tool_calls).toMatchObject([{ function: { name: "time" } }]);
  });

  test("a call never gets an id that the history has", async () => {
    const history = [
      { role: "assistant", content: null, tool_calls: [own] },
      { role: "tool", tool_call_id: own.id, content: "Noon" },
    ];
    const upstream = streamOf(chatDelta({ tool_calls: [{ index: 0, ...own }] }), chatDelta({}, "tool_calls"));
    const [{ message }] = (await streamed(upstream, { history })).choices;
    expect(message.tool_calls).toMatchObject([{ ...own, id: expect.stringMatching(/^\w{9}$/) }]);
  });

  test("parts that are not text, and calls to custom tools, pass as they came", async () => {
    const { post, replies } = setUp("chat");
    const thinking = { type: "thinking", thinking: [{ type: "text", text: "Hm." }] };
    const custom = { id: "c", type: "custom", custom: { name: "patch", input: "+a" } };
    const message = { role: "assistant", content: [thinking, { type: "text", text: "Hi." }], tool_calls: [custom] };
    const body = { ...envelope, choices: [{ index: 0, message, finish_reason: "tool_calls" }] };
    replies.push(Response.json(body));
    expect(await (await post(PATHS.chat, bodyOf("chat", { tools }))).json()).toEqual(body);
  });

  test("a leaked call to a custom tool is answered as one", async () => {
    const { post, replies } = setUp("chat");
    replies.push(streamOf(...deltas(hermesCall("patch", { input: "+a" })), chatDelta({}, "stop")));
    const reply = await post(PATHS.chat, { ...bodyOf("chat"), tools: [{ type: "custom", custom: { name: "patch" } }] });
    const [{ message }] = (await reply.json()).choices;
    expect(message.tool_calls).toEqual([
      { id: expect.any(String), type: "custom", custom: { name: "patch", input: "+a" } },
    ]);
  });

  test("the choices of a stream are repaired apart", async () => {
    const both = (...choices) => ({ choices: choices.map((choice, index) => ({ ...choice.choices[0], index })) });
    const upstream = streamOf(
      both(chatDelta({ content: "Hi." }, "stop"), chatDelta({ content: leaked.slice(0, 30) })),
      { choices: [{ index: 1, delta: { content: leaked.slice(30) }, finish_reason: "stop" }] },
      { choices: [], usage },
    );
    expect(await streamed(upstream, { n: 2 })).toMatchObject({
      usage,
      choices: [
        { finish_reason: "stop", message: { content: "Hi." } },
        { finish_reason: "tool_calls", message: { tool_calls: [{ function: { name: "weather" } }] } },
      ],
    });
  });

  test("an error's body is read only so far", async () => {
    const { post, replies } = setUp("chat");
    let sent = 0;
    const pull = (controller) => {
      sent++;
      controller.enqueue(Buffer.alloc(1000, "a"));
    };
    replies.push(new Response(new ReadableStream({ pull }), { status: 400 }));
    expect((await post(PATHS.chat, bodyOf("chat"))).status).toBe(400);
    expect(sent).toBeLessThan(100);
  });

  test("the provider's error passes whole", async () => {
    const { post, replies } = setUp("chat");
    const error = { message: "Slow down.", code: "rate_limited", metadata: { provider: "Some" } };
    replies.push(Response.json({ error }, { status: 429, headers: { "retry-after": "7" } }));
    const reply = await post(PATHS.chat, bodyOf("chat"));
    expect([reply.status, reply.headers.get("retry-after"), await reply.json()]).toEqual([429, "7", { error }]);
  });
});

describe.each(["responses", "anthropic"])("for a client of %s", (protocol) => {
  test("constraints go to the provider in its own terms", async () => {
    const { post, sent } = setUp("chat");
    await post(
      PATHS[protocol],
      bodyOf(protocol, { tools, strict: true, choice: "time", single: true, answerSchema: schema }),
    );
    expect(sent).toMatchObject([
      {
        tools: [{ function: { name: "time", strict: true } }],
        tool_choice: { type: "function", function: { name: "time" } },
        parallel_tool_calls: false,
        response_format: { type: "json_schema", json_schema: { schema } },
      },
    ]);
  });

  test("reasoning that the template opened is known by the upstream's model", async () => {
    const { post, replies } = setUp("chat", { model: "Qwen/QwQ-32B" });
    replies.push(streamOf(...deltas("Hm.</think>Four."), chatDelta({}, "stop")));
    const text = await (await post(PATHS[protocol], bodyOf(protocol))).text();
    expect([text.includes('"Four."'), text.includes("</think>")]).toEqual([true, false]);
  });

  test("a refusal, the filter and the rate limit come back", async () => {
    const { post, replies } = setUp("chat");
    replies.push(streamOf(chatDelta({ refusal: "I cannot." }), chatDelta({}, "content_filter")));
    const reply = await post(PATHS[protocol], bodyOf(protocol));
    expect(reply.headers.get("x-ratelimit-remaining-requests")).toBe("9");
    const text = await reply.text();
    expect(text).toContain("I cannot.");
    expect(text).toContain(protocol === "anthropic" ? '"stop_reason":"refusal"' : '"reason":"content_filter"');
  });
});

test("an image in a tool's result reaches the provider, in a user's message", async () => {
  const { post, sent } = setUp("chat");
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
  const history = [
    { role: "assistant", content: [{ type: "tool_use", id: "a", name: "time", input: {} }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: [image] }] },
  ];
  await post(PATHS.anthropic, bodyOf("anthropic", { tools, history }));
  expect(sent[0].messages.slice(2)).toEqual([
    { role: "tool", tool_call_id: "a", content: "[The image follows.]" },
    { role: "user", content: [{ type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } }] },
  ]);
});

test.each(["chat", "responses"])(
  "a %s request's switch for thinking says how its reply may start",
  async (protocol) => {
    const { gateway, replies } = setUp("chat", { model: "deepseek-v3.1" });
    replies.push("Hm.</think>Four.");
    const reply = await clientOf(protocol, gateway)({ chat_template_kwargs: { thinking: true } });
    expect(reply.text).toBe("Four.");
  },
);
