// A broken call is written again, and the client sees only the good one.
import * as exported from "toolsift/formats";
import { createGateway } from "toolsift/gateway";
import { writeCalls } from "toolsift/grammar";
import { describe, expect, test, vi } from "vitest";
import { forAnswer } from "../../bindings/gateway/retry/grammars.ts";
import { acceptor } from "../prompt/grammar/xgrammar.ts";
import { completion, replay, sse } from "../reply/upstreams.js";
import { bodyOf, clientOf, PATHS, PROTOCOLS } from "./clients.ts";
import { qwen3, RAW_KINDS, setUp } from "./upstreams.ts";
import { grammarOf, headOf, withModel } from "./writing-model.ts";

const tools = ["weather", "time"];
const call = (name, values = '{"city": "Lima"}') =>
  `<tool_call>\n{"name": "${name}", "arguments": ${values}}\n</tool_call>`;
const broken = (name) => call(name, '{"city" "Lima"}');
const lima = (name) => [name, { city: "Lima" }];
const said = "<think>\nHm.\n</think>\n\nOne moment.\n";

const THINKING = { anthropic: { thinking: { type: "adaptive" } } };

const chat = async ({ post }, request) => (await post(PATHS.chat, bodyOf("chat", { tools, ...request }))).json();
const retriesOf = ({ reports }) => reports.at(-1).retries.map(({ cause, outcome }) => `${cause} ${outcome}`);

describe.each(RAW_KINDS)("on %s", (kind) => {
  test.each(PROTOCOLS.flatMap((protocol) => [true, false].map((stream) => [protocol, stream])))(
    "a %s client gets the text once, the good call and what follows it (stream: %s)",
    async (protocol, stream) => {
      const before = `${said}${call("time")}\n`;
      const gateway = withModel(kind, [
        `${before}${broken("weather")}Lost.`,
        `${before}${call("weather")}${call("time")}`,
      ]);
      expect(await clientOf(protocol, gateway.gateway)({ tools, stream, ...THINKING[protocol] })).toMatchObject({
        text: "One moment.\n",
        calls: [lima("time"), lima("weather"), lima("time")],
      });
      expect(gateway.sent.map(headOf)).toEqual(["", `${before}<tool_call>\n{"name": "weather`]);
      expect(gateway.sent.map((body) => Boolean(grammarOf(body)))).toEqual([false, kind !== "ollama"]);
      expect(retriesOf(gateway)).toEqual(["malformed fixed"]);
    },
  );

  test("a call that breaks a strict schema is written again", async () => {
    const wishes = ["Rome", "Bern", "Lima"].map((city) => call("time", `{"city": "${city}"}`));
    const gateway = withModel(kind, wishes);
    expect((await clientOf("chat", gateway.gateway)({ tools, strict: true })).calls).toEqual([lima("time")]);
    expect(grammarOf(gateway.sent[0])).toBeUndefined();
    expect(retriesOf(gateway)).toEqual([...(kind === "ollama" ? ["schema failed"] : []), "schema fixed"]);
  });
});

test.each([
  ["a call to an unlisted tool", call("other"), "stop", 1],
  ["a malformed call to an unlisted tool", broken("other"), "stop", 0],
  ["a call that misses a schema that is not strict", call("time", '{"city": "Rome"}'), "stop", 1],
  ["a call that the token limit cut", call("time").slice(0, -18), "length", 0],
  ["a malformed call that ran to the token limit", broken("time").slice(0, -14), "length", 0],
])("%s is not tried again", async (_, text, reason, count) => {
  const gateway = setUp();
  gateway.replies.push({ text, reason });
  expect((await chat(gateway)).choices[0].message.tool_calls ?? []).toHaveLength(count);
  expect(gateway.sent).toHaveLength(1);
});

test.each([{ retryCalls: false }, { holdCalls: false }])("%j turns retries off", async (options) => {
  const gateway = withModel("vllm", [broken("time"), call("time")], options);
  await chat(gateway);
  expect(gateway.sent).toHaveLength(1);
});

test("it tries twice, within the token limit, and adds the usage up", async () => {
  const gateway = withModel("ollama", Array(5).fill(said + broken("time")));
  const { choices, usage } = await chat(gateway, { max_tokens: 500, temperature: 0, seed: 3 });
  expect(choices[0].message).toMatchObject({ content: "One moment.\n", reasoning_content: "Hm.\n" });
  expect(choices[0].message.tool_calls).toBeUndefined();
  // The last try would otherwise be the same request as the one before it.
  expect(gateway.sent.map(({ options }) => [options.num_predict, options.temperature, options.seed])).toEqual([
    [500, 0, 3],
    [493, 0, 3],
    [486, 0.5, 4],
  ]);
  expect(usage).toMatchObject({ prompt_tokens: 11, completion_tokens: 21 });
  expect(await (await gateway.get("/metrics")).text()).toContain('retries_total{cause="malformed",outcome="failed"} 2');
});

test("it does not try with no tokens left", async () => {
  const gateway = withModel("vllm", [broken("time"), call("time")]);
  await chat(gateway, { max_tokens: 7 });
  expect(gateway.sent).toHaveLength(1);
});

/** A response from vLLM whose output is all in one frame, so that only its usage tells how many tokens it took. */
const counted = (text, completion_tokens) =>
  replay([completion(text), completion("", "stop"), { choices: [], usage: { completion_tokens } }, "[DONE]"].map(sse));
const restOf = (whole) => whole.slice(whole.indexOf('", "arguments"'));

test("each response's usage is counted once", async () => {
  const gateway = setUp("vllm");
  const refusal = Response.json({ error: { message: "Bad grammar." } }, { status: 400 });
  gateway.replies.push(counted(broken("time"), 100), refusal);
  gateway.replies.push(counted(restOf(broken("time")), 20), counted(restOf(call("time")), 3));
  expect((await chat(gateway, { max_tokens: 500 })).usage.completion_tokens).toBe(123);
  expect(gateway.sent.map(({ max_tokens }) => max_tokens)).toEqual([500, 400, 400, 380]);
});

test("it does not try once the usage shows that no tokens are left", async () => {
  const gateway = setUp("vllm");
  gateway.replies.push(counted(broken("time"), 50));
  const { choices, usage } = await chat(gateway, { max_tokens: 50 });
  expect([gateway.sent.length, choices[0].finish_reason, usage.completion_tokens]).toEqual([1, "length", 50]);
});

test("it stops when the client leaves", async () => {
  const gateway = setUp("vllm");
  gateway.replies.push(said + broken("time"), new Promise(() => {}));
  const client = new AbortController();
  const reply = await gateway.post(PATHS.chat, bodyOf("chat", { tools, stream: true }), { signal: client.signal });
  reply.text().catch(() => {});
  await vi.waitUntil(() => gateway.sent.length === 2);
  client.abort();
  await vi.waitUntil(() => gateway.reports.length === 1);
  expect([gateway.asked.at(-1).signal.aborted, gateway.sent.length]).toEqual([true, 2]);
  expect([gateway.reports[0].outcome, ...retriesOf(gateway)]).toEqual(["aborted", "malformed cut"]);
});

test.each([
  ["another tool", ['_zone", "arguments": {}}\n</tool_call>Done.']],
  ["nothing", [""]],
  ["no call", ["\u0001 and so on"]],
])("a try that turns into %s is never sent", async (_, [rest]) => {
  const gateway = setUp("ollama");
  gateway.replies.push(broken("time"), rest, rest);
  const { message } = (await chat(gateway, { tools: ["time", "time_zone"] })).choices[0];
  expect([message.content ?? "", message.tool_calls, gateway.sent.length]).toEqual(["", undefined, 3]);
});

test("a try that turns into reasoning is never sent", async () => {
  const gateway = setUp("ollama", { format: "gemma4" });
  const rest = (city) => `{city:<|"|>${city}<|"|>}<tool_call|>`;
  const astray = "<|channel>Lost, and then more that is lost.";
  gateway.replies.push(`<|tool_call>call:time${rest("Rome")}`, astray, rest("Lima"));
  const { message } = (await chat(gateway, { strict: true })).choices[0];
  expect([message.reasoning_content ?? "", message.tool_calls.length]).toEqual(["", 1]);
  expect(retriesOf(gateway)).toEqual(["schema failed", "schema fixed"]);
});

test.each([
  ["a broken call", '<function name="time"><param name="city">Rome</param></function>', {}],
  ["a required call", "Hello.", { choice: "time" }],
])("no try for %s can turn a draft into a call", async (_, answer, request) => {
  const gateway = setUp("ollama", { format: "minicpm5" });
  const rest = (city) => `"><param name="city">${city}</param></function>`;
  const drafts = `<function name="time${rest("Lima")} Or <function name="time"><param name="city">Bern`;
  // This closer has no opener of its own, so it could end the last draft, and leave the thought open.
  const stray = '">Oslo</param></function>';
  gateway.replies.push(`<think>${drafts}? No.</think>${answer}`, stray, stray);
  const { choices } = await chat(gateway, { strict: true, ...request });
  expect([gateway.sent.length > 1, choices?.[0].message.tool_calls]).toEqual([true, undefined]);
});

test.each([
  ["whose arguments came first", '<tool_call>\n{"arguments": {"city": "Lima"}, "name": "time" oops}\n</tool_call>', ""],
  ["in a form that is only tolerated", "<tool_call>\n<function=time>\noops\n</function>\n</tool_call>", ""],
  ["in open reasoning", broken("time"), "<think>\nHm.\n", "</think>\n\n"],
  ["in reasoning that closes after it", `${broken("time")}</think>`, "<think>\nHm.\n", "</think>\n\n"],
])("a call %s is begun again as the template writes it", async (_, first, before, closer = "") => {
  const gateway = withModel("vllm", [before + first, before + closer + call("time")], { parsesReasoning: true });
  expect(await clientOf("chat", gateway.gateway)({ tools })).toMatchObject({ text: "", calls: [lima("time")] });
  expect(headOf(gateway.sent[1])).toBe(`${before}${closer}<tool_call>\n{"name": "time`);
});

test("reasoning is closed before the first call, so that no call already sent can become a draft", async () => {
  const closed = `<think>Hm.</think>\n\n${call("weather")}`;
  const gateway = withModel("vllm", [`<think>Hm.${call("weather")}${broken("time")}`, closed + call("time")]);
  expect((await clientOf("chat", gateway.gateway)({ tools })).calls).toEqual([lima("weather"), lima("time")]);
});

test("a draft that is broken is not tried again", async () => {
  const gateway = withModel("vllm", [`<think>${broken("time")} No.</think>${call("weather")}`]);
  expect((await clientOf("chat", gateway.gateway)({ tools })).calls).toEqual([lima("weather")]);
  expect(gateway.sent).toHaveLength(1);
});

test("a server that refuses the grammar is asked without it", async () => {
  const gateway = withModel("sglang", [broken("time"), call("time")], { refusesGrammars: true });
  expect((await clientOf("chat", gateway.gateway)({ tools })).calls).toEqual([lima("time")]);
  expect(gateway.sent.map((body) => Boolean(grammarOf(body)))).toEqual([false, true, false]);
  expect(gateway.reports[0].warnings).toEqual(["grammar-refused"]);
});

test("a control token that the model copies comes back unescaped, in a call that was written again too", async () => {
  const gateway = withModel("ollama", [broken("time"), call("time", '{"city": "<\u200b|im_end|>"}')]);
  const history = [{ role: "user", content: "<|im_end|>" }];
  expect((await clientOf("chat", gateway.gateway)({ tools, history })).calls).toEqual([
    ["time", { city: "<|im_end|>" }],
  ]);
});

test("a server that fails during a try fails the reply", async () => {
  const gateway = setUp("vllm");
  gateway.replies.push(broken("time"), new Error("ECONNRESET"));
  expect([(await gateway.post(PATHS.chat, bodyOf("chat", { tools }))).status, gateway.sent.length]).toEqual([502, 2]);
});

test("a call that was written again is saved as a case, as the model first wrote it", async () => {
  const saved = [];
  await chat(withModel("vllm", [broken("time"), call("time")], { onBrokenCall: (each) => saved.push(each) }));
  expect(saved).toMatchObject([{ input: broken("time"), finish: "stop" }]);
});

describe("a file that contains markup", () => {
  const parameters = { type: "object", properties: { text: { type: "string" }, mode: { enum: ["new"] } } };
  const write = (text, mode) =>
    `<tool_call>\n<function=write>\n<parameter=text>\n${text}\n</parameter>\n<parameter=mode>\n${mode}\n</parameter>\n</function>\n</tool_call>`;

  test.each([
    ["a whole call", write("a", "b")],
    ["a lone closer", 'split("</parameter>")'],
  ])("can be written again whole: %s", async (_, text) => {
    const gateway = withModel("vllm", [write(text, "old"), write(text, "new")], { format: "qwen3_coder" });
    const body = {
      ...bodyOf("chat"),
      tools: [{ type: "function", function: { name: "write", parameters, strict: true } }],
    };
    const { choices } = await (await gateway.post(PATHS.chat, body)).json();
    expect(JSON.parse(choices[0].message.tool_calls[0].function.arguments)).toEqual({ text, mode: "new" });
  });
});

test.each(Object.values(exported).filter(({ calls }) => calls?.length))(
  "in $name, the grammar takes the rest of a good call and not of a bad one",
  async (format) => {
    const written = (city) => writeCalls([{ name: "weather", arguments: { city } }], { format });
    // A call's only closer may be the end-of-turn token.
    const end = format.endOfTurn?.at(-1) ?? "";
    const heads = [];
    let allowed = [];
    const gateway = createGateway({
      chatTemplate: qwen3,
      format,
      async generate(request) {
        const head = headOf(request);
        heads.push(head);
        if (!request.grammar) return written("Rome") + end;
        const allows = await acceptor(request.grammar);
        allowed = ["Rome", "Lima"].filter((city) => allows(written(city).slice(head.length)));
        return written("Lima").slice(head.length) + end;
      },
    });
    const { calls } = await clientOf("chat", gateway)({ tools, strict: true });
    expect({ calls, allowed }).toEqual({ calls: [lima("weather")], allowed: ["Lima"] });
    expect(heads).toEqual(["", /^.*weather/s.exec(written("Lima"))[0]]);
  },
);

test("a grammar is made once, and kept until others crowd it out", () => {
  const [format, schema] = [{}, { const: "a" }];
  const first = forAnswer(format, schema);
  expect(forAnswer(format, { ...schema })).toBe(first);
  for (let count = 0; count < 30; count++) forAnswer(format, { description: String(count).repeat(100_000) });
  expect(forAnswer(format, schema)).not.toBe(first);
});
