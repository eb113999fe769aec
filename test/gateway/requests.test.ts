// What clients put in a request beyond text and functions, and what the model is shown of it.
import Anthropic from "@anthropic-ai/sdk";
import fc from "fast-check";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { bodyOf, hermesCall, PATHS, PROTOCOLS } from "./clients.ts";
import { setUp } from "./upstreams.ts";

const base64 = (text) => Buffer.from(text).toString("base64");
const optionsFor = (gateway) => ({ apiKey: "unused", maxRetries: 0, ...gateway });

/** A call and its result, which holds `parts`. */
const withResult = {
  chat: (content) => [
    { role: "assistant", tool_calls: [{ id: "a", function: { name: "weather", arguments: "{}" } }] },
    { role: "tool", tool_call_id: "a", content },
  ],
  responses: (output) => [
    { type: "function_call", call_id: "a", name: "weather", arguments: "{}" },
    { type: "function_call_output", call_id: "a", output },
  ],
  anthropic: (content) => [
    { role: "assistant", content: [{ type: "tool_use", id: "a", name: "weather", input: {} }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content }] },
  ],
};

describe("attachments", () => {
  const [png, pdf] = ["iVBORw0KGgoAAAAA", base64("%PDF-1.4 only ASCII")];
  const [pngUrl, pdfUrl] = [`data:image/png;base64,${png}`, `data:application/pdf;base64,${pdf}`];
  const images = {
    chat: { type: "image_url", image_url: { url: pngUrl } },
    responses: { type: "input_image", image_url: pngUrl },
    anthropic: { type: "image", source: { type: "base64", media_type: "image/png", data: png } },
  };
  const pdfs = {
    chat: { type: "file", file: { filename: "a.pdf", file_data: pdfUrl } },
    responses: { type: "input_file", filename: "a.pdf", file_data: pdfUrl },
    anthropic: { type: "document", source: { type: "base64", media_type: "application/pdf", data: pdf } },
  };
  const text = (words) => ({ type: "text", text: words });

  describe.each(PROTOCOLS)("in %s", (protocol) => {
    test.each([
      ["an image", images[protocol]],
      ["a PDF", pdfs[protocol]],
    ])("%s is a note for a model that cannot see, with a warning", async (_, part) => {
      const { post, sent } = setUp("vllm");
      const parts = [text("Before."), part, text("After.")];
      const history = [...withResult[protocol](parts), { role: "user", content: parts }];
      const reply = await post(PATHS[protocol], bodyOf(protocol, { history }));
      expect(reply.headers.get("x-toolsift-warnings")).toContain("attachment-left-out");
      expect(sent[0].prompt.match(/Before\.\n\[.*you cannot see it.*\]\nAfter\./g)).toHaveLength(2);
    });
  });

  test.each(["responses", "anthropic"])(
    "a chat upstream gets %s's images, and a note for its PDF",
    async (protocol) => {
      const { post, sent } = setUp("chat");
      const history = withResult[protocol]([images[protocol], pdfs[protocol]]);
      const reply = await post(PATHS[protocol], bodyOf(protocol, { history }));
      expect(reply.headers.get("x-toolsift-warnings")).toBe("attachment-left-out");
      expect(sent[0].messages.slice(2)).toEqual([
        { role: "tool", tool_call_id: "a", content: expect.stringMatching(/image follows.*\n.*cannot see it/) },
        { role: "user", content: [images.chat] },
      ]);
    },
  );

  test.each([
    [500, "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj", 200],
    [400, "org/model is not a multimodal model", 200],
    [400, "The images exceed the model's maximum context length", 400],
    [400, "temperature is too high", 400],
  ])("a chat upstream that answers an image with %i, %s, gives a %i", async (status, message, expected) => {
    const { post, replies, sent, reports } = setUp("chat");
    replies.push(Response.json({ error: { message } }, { status }));
    const history = withResult.anthropic([{ type: "image", source: { type: "base64", data: "iVBORw0KGgo=" } }]);
    const reply = await post(PATHS.anthropic, bodyOf("anthropic", { history, stream: true }));
    expect([reply.status, (await reply.text()).includes("message_stop")]).toEqual([expected, expected === 200]);
    const shown = sent.map((body) => /image_url|you cannot see it/.exec(JSON.stringify(body))[0]);
    expect(shown).toEqual(expected === 200 ? ["image_url", "you cannot see it"] : ["image_url"]);
    expect(reports[0].warnings).toEqual(expected === 200 ? ["attachment-left-out"] : []);
  });

  test.each(["responses", "anthropic"])("an unknown part of a result in %s is a note too", async (protocol) => {
    const { post, sent } = setUp();
    await post(PATHS[protocol], bodyOf(protocol, { history: withResult[protocol]([{ type: "input_audio" }]) }));
    expect(sent[0].prompt).toContain("you cannot see it");
  });

  test("so is a file of more text than any context holds", async () => {
    const { post, sent } = setUp();
    const content = [{ type: "input_file", filename: "a.log", file_data: base64("line\n".repeat(1_300_000)) }];
    await post(PATHS.responses, { input: [{ role: "user", content }] });
    expect(sent[0].prompt.slice(0, 200)).toContain('The file "a.log" was here');
  });

  test.each([
    ["chat", { type: "file", file: { filename: "a.txt", file_data: base64("Grüße") } }],
    ["responses", { type: "input_file", filename: "a.txt", file_data: `data:text/plain;base64,${base64("Grüße")}` }],
    ["anthropic", { type: "document", title: "a.txt", source: { type: "text", data: "Grüße" } }],
    ["anthropic", { type: "document", title: "a.txt", source: { type: "content", content: [text("Grüße")] } }],
  ])("a file of text is read in %s", async (protocol, part) => {
    const { post, sent } = setUp();
    const reply = await post(PATHS[protocol], bodyOf(protocol, { history: [{ role: "user", content: [part] }] }));
    expect([sent[0].prompt, reply.headers.get("x-toolsift-warnings")]).toEqual([
      expect.stringContaining("a.txt\nGrüße"),
      null,
    ]);
  });
});

describe("past arguments that come as an object", () => {
  /** The request as text, with `json` as it stands. */
  const bodyWith = (json, indent) => {
    const use = (input) => ({ type: "tool_use", id: "a", name: "f", input });
    const history = [
      { role: "assistant", content: [{ type: "text", text: '"input": {' }, use({ n: 1 }), use("HERE")] },
    ];
    return JSON.stringify(bodyOf("anthropic", { history }), null, indent).replace('"HERE"', () => json);
  };

  test("keep their numbers in the prompt", async () => {
    const { post, sent } = setUp();
    const json = '{"id": 12345678901234567890, "x": [1.0]}';
    const call = `{"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": ${json}}}]}`;
    await post(PATHS.anthropic, bodyWith(json));
    await post(PATHS.chat, `{"messages": [{"role": "user", "content": "Hi"}, ${call}]}`);
    expect(sent.map(({ prompt }) => prompt)).toEqual(Array(2).fill(expect.stringMatching(/67890, ?"x": ?\[1\.0\]/)));
  });

  test("keep their numbers and order of keys, however the body is laid out", async () => {
    const { post, sent } = setUp("chat");
    const key = fc.constantFrom("2", "1", "input", "a/b", '"', "\\", "{,", "é");
    const number = fc.constantFrom("1.0", "-0", "1e-05", "12345678901234567890").map((text) => [text]);
    const string = key.map((text) => [JSON.stringify(text)]);
    const joined = (items) => items.flatMap((tokens, index) => (index > 0 ? [",", ...tokens] : tokens));
    // Each value is a list of its tokens.
    const { object } = fc.letrec((tie) => ({
      value: fc.oneof({ maxDepth: 3 }, number, string, tie("object"), tie("list")),
      list: fc.array(tie("value"), { maxLength: 3 }).map((items) => ["[", ...joined(items), "]"]),
      object: fc
        .uniqueArray(fc.tuple(key, tie("value")), { selector: ([name]) => name, maxLength: 3 })
        .map((members) => ["{", ...joined(members.map(([name, value]) => [JSON.stringify(name), ":", ...value])), "}"]),
    }));
    const property = fc.asyncProperty(object, fc.constantFrom("", " ", "\r\n\t"), async (tokens, gap) => {
      await post(PATHS.anthropic, bodyWith(tokens.join(gap).replaceAll("é", "\\u00e9"), gap));
      expect(sent.pop().messages[1].tool_calls[1].function.arguments).toBe(tokens.join(""));
    });
    await fc.assert(property, { seed: 21, numRuns: 150 });
  });
});

describe("Chat Completions", () => {
  test("takes a custom tool, a past call to it, thinking parts and a limit of -1", async () => {
    const { post, replies, sent } = setUp();
    const format = { type: "grammar", grammar: { syntax: "lark", definition: "start: hunk+" } };
    const call = { id: "a", type: "custom", custom: { name: "patch", input: "Old" } };
    replies.push(hermesCall("patch", { input: "New" }));
    const history = [
      { role: "assistant", content: [{ type: "thinking", thinking: "Hm." }], tool_calls: [call] },
      { role: "tool", tool_call_id: "a", content: "Done" },
    ];
    const tools = [{ type: "custom", custom: { name: "patch", format } }];
    const reply = await post(PATHS.chat, { ...bodyOf("chat", { history, max_tokens: -1 }), tools });
    expect(sent[0].prompt).toMatch(/start: hunk\+.*<think>\nHm\..*"patch".*"input": ?"Old"/s);
    expect((await reply.json()).choices[0].message.tool_calls).toMatchObject([
      { type: "custom", custom: { name: "patch", input: "New" } },
    ]);
  });

  test("streams a custom call in one chunk, and leaves out one that was cut", async () => {
    const { gateway, replies } = setUp("llama.cpp", { holdCalls: false });
    const text = hermesCall("patch", { input: "New" }) + hermesCall("patch", { input: "Half of it" }).slice(0, -20);
    replies.push({ text, reason: "length" });
    const body = { ...bodyOf("chat"), tools: [{ type: "custom", custom: { name: "patch" } }], stream: true };
    const calls = [];
    for await (const { choices } of await new OpenAI(optionsFor(gateway)).chat.completions.create(body))
      calls.push(...(choices[0].delta.tool_calls ?? []));
    expect(calls).toEqual([
      { index: 0, id: expect.any(String), type: "custom", custom: { name: "patch", input: "New" } },
    ]);
  });
});

describe("Responses", () => {
  test("takes instructions with no input, and refuses neither", async () => {
    const { post, sent } = setUp();
    await post(PATHS.responses, { instructions: "Greet." });
    expect(sent[0].prompt).toContain("Greet.");
    expect((await (await post(PATHS.responses, {})).json()).error.param).toBe("input");
  });

  test("counts an input's tokens", async () => {
    const { responses } = new OpenAI(optionsFor(setUp("chat").gateway));
    const { object, input_tokens } = await responses.inputTokens.count({ input: "abc".repeat(5000) });
    expect([object, Math.round(input_tokens / 1000)]).toEqual(["response.input_tokens", 5]);
  });

  test.each(["llama.cpp", "chat"])("compacts a history over %s, and goes on from the summary", async (kind) => {
    const { gateway, replies, sent } = setUp(kind);
    const { responses } = new OpenAI(optionsFor(gateway));
    replies.push("<think>Sum up.</think>It is 22 °C.");
    const input = [{ role: "user", content: "Weather?" }, ...withResult.responses("A long report")];
    const { object, output, usage } = await responses.compact({ model: "m", input });
    expect([object, usage.output_tokens]).toEqual(["response.compaction", 7]);
    await responses.create({ input: [...output, { role: "user", content: "And now?" }] });
    const [first, second] = sent.map((body) => JSON.stringify(body));
    expect(first).toContain("A long report");
    expect(second).toMatch(/Weather\?.*summary.*It is 22 °C\..*And now\?/);
    expect(second).not.toMatch(/A long report|Sum up/);
  });

  test.each([{ text: "It is", reason: "length" }, "<think>Hm.</think>"])("gives no summary made of %j", async (cut) => {
    const { post, replies } = setUp();
    replies.push(cut);
    expect((await post("/v1/responses/compact", { input: "Hi" })).status).toBe(502);
  });

  test("tells the model of a summary that it cannot read", async () => {
    const { post, sent } = setUp();
    await post(PATHS.responses, { input: [{ type: "compaction", encrypted_content: "gAAAA" }] });
    expect(sent[0].prompt).toMatch(/summary.*cannot see it/);
  });
});

describe("Anthropic Messages", () => {
  test("warms the cache under max_tokens: 0", async () => {
    const { gateway, sent } = setUp("vllm");
    const message = await new Anthropic(optionsFor(gateway)).messages.create(bodyOf("anthropic", { max_tokens: 0 }));
    expect(message).toMatchObject({ content: [], stop_reason: "max_tokens", usage: { input_tokens: 11 } });
    expect(sent).toMatchObject([{ max_tokens: 1 }]);
  });

  test("turns thinking off unless it is asked for", async () => {
    const { post, sent } = setUp();
    for (const thinking of [undefined, { type: "adaptive" }])
      await post(PATHS.anthropic, bodyOf("anthropic", { thinking }));
    expect(sent.map(({ prompt }) => prompt.includes("</think>"))).toEqual([true, false]);
  });

  test("puts a compaction block in the place of the turns before it", async () => {
    const { post, sent } = setUp();
    const blocks = [
      { type: "compaction", content: "Asked of Lima." },
      { type: "text", text: "Sunny." },
    ];
    const history = [
      { role: "assistant", content: blocks },
      { role: "user", content: "Thanks." },
    ];
    await post(PATHS.anthropic, bodyOf("anthropic", { history, system: "Be brief." }));
    expect(sent[0].prompt).toMatch(/Be brief\..*Asked of Lima\..*Sunny\..*Thanks\./s);
    expect(sent[0].prompt).not.toContain("How is the weather?");
  });
});

test.each([
  ["anthropic", { thinking: { type: "adaptive", display: "omitted" } }, "thinking.display"],
  ["responses", { reasoning: { summary: "auto", context: "all_turns" } }, "reasoning.context"],
])("%s lists the ignored part of %j", async (protocol, request, name) => {
  const reply = await setUp().post(PATHS[protocol], bodyOf(protocol, request));
  expect(reply.headers.get("x-toolsift-ignored")).toBe(name);
});

test("a refusal names the field, and does not quote its value", async () => {
  const reply = await setUp().post(PATHS.chat, bodyOf("chat", { temperature: "secret" }));
  expect((await reply.json()).error).toMatchObject({ param: "temperature", message: "temperature: expected a number" });
});
