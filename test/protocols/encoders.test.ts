import { build } from "esbuild";
import fc from "fast-check";
import * as encoders from "toolsift/encoders";
import { describe, expect, test } from "vitest";
import { framesOf } from "../reply/upstreams.js";

const { createAnthropicEncoder, createChatEncoder, createResponsesEncoder } = encoders;

const call = (id, deltas, status = "complete") => [
  { type: "tool-call-start", index: 0, id, name: "f" },
  ...deltas.map((delta) => ({ type: "tool-call-delta", index: 0, delta })),
  { type: "tool-call-end", index: 0, id, name: "f", arguments: deltas.join(""), status, repaired: false },
];

function encode(create, events, options, ending) {
  const encoder = create({ model: "m", holdCalls: false, ...options });
  return events.map((event) => encoder.push([event])).join("") + encoder.finish(ending);
}

const chatCalls = (...given) => JSON.parse(encode(createChatEncoder, ...given)).choices[0].message.tool_calls;

describe.each(Object.entries(encoders))("%s", (name, create) => {
  test("model text never breaks out of its frame", () =>
    fc.assert(
      fc.property(
        fc.string({
          unit: fc.constantFrom(
            "\n",
            "\r",
            "data: ",
            "event: error",
            '"',
            "\\",
            "\ud83d",
            "}",
            "\u2028",
            "\u2029",
            "\x85",
          ),
          minLength: 1,
        }),
        (text) => {
          const wire = encode(create, [{ type: "text", text }], { stream: true, model: text });
          expect(wire).toMatch(/^((event: [\w.]+\n)?data: [^\r\n\u2028\u2029\x85]+\n\n)+$/);
          const deltas = framesOf(wire).map(({ choices, delta }) => choices?.[0].delta.content ?? delta?.text ?? delta);
          expect(deltas.filter((delta) => typeof delta === "string")).toEqual([text]);
        },
      ),
      { seed: 4, numRuns: 50 },
    ));

  test("a push gives one delta for each block", () => {
    const encoder = create({ model: "m", stream: true, holdCalls: false });
    expect(encoder.push(call("a", ['{"k":', "1", "}"]).slice(0, 3))).toContain(JSON.stringify('{"k":1'));
  });

  test("by default a call is sent only once it is complete", () => {
    const encoder = create({ model: "m", stream: true });
    const [whole, cut] = [call("whole", ['{"k":', "1}"]), call("cut", ['{"k":'], "truncated")];
    expect(encoder.push(whole.slice(0, -1))).not.toContain("whole");
    expect(encoder.push(whole.slice(-1))).toContain(JSON.stringify('{"k":1}'));
    expect(encoder.push(cut) + encoder.finish()).not.toContain('"cut"');
  });

  test("a call that never ended is cut", () => {
    expect(encode(create, call("a", ["{}"]).slice(0, 2), {}, { reason: "stop" })).toMatch(
      /"(length|max_(output_)?tokens)"/,
    );
  });

  test("misuse names its cause", () => {
    const code = (code, message) => expect.objectContaining({ code, message: expect.stringMatching(message) });
    expect(() => create({})).toThrow(code("invalid-option", /model/));
    expect(() => create({ model: "m", stream: "yes" })).toThrow(code("invalid-option", /stream/));
    expect(() => create({ model: "m", holdcalls: false })).toThrow(code("invalid-option", /holdcalls/));
    const encoder = create({ model: "m" });
    expect(() => encoder.push("text")).toThrow(code("invalid-chunk", /array/));
    expect(() => encoder.push([{ type: "token" }])).toThrow(code("invalid-chunk", /"token"/));
    expect(() => encoder.push(call("a", ["{}"]).slice(1))).toThrow(code("invalid-chunk", /tool-call-start/));
    expect(() => encoder.finish({ reason: "eos" })).toThrow(code("invalid-option", /"eos"/));
    encoder.finish();
    expect(() => encoder.finish()).toThrow(code("finished", /ended/));
  });

  test("a bundle of it holds no other encoder, and no parser", async () => {
    const { outputFiles } = await build({
      stdin: { contents: `export { ${name} } from "toolsift/encoders";`, resolveDir: import.meta.dirname },
      bundle: true,
      format: "esm",
      write: false,
    });
    const marks = {
      createChatEncoder: "chat.completion",
      createResponsesEncoder: "reasoning_summary_text",
      createAnthropicEncoder: "input_json_delta",
      core: "WebAssembly",
      formats: "<tool_call>",
    };
    expect(Object.keys(marks).filter((key) => outputFiles[0].text.includes(marks[key]))).toEqual([name]);
  });
});

test("a cut call that the parser closed parses only under closeTruncated", () => {
  const cut = call("a", ['{"a": {"b": 1}', "}"], "truncated");
  expect(chatCalls(cut)[0].function.arguments).toBe('{"a": {"b": 1}');
  expect(chatCalls(cut, { closeTruncated: true })[0].function.arguments).toBe('{"a": {"b": 1}}');
});

test("includeUsage: false leaves out the chunk with no choices", () => {
  const ending = { usage: { inputTokens: 1, outputTokens: 1 } };
  const choiceCounts = (includeUsage) =>
    framesOf(encode(createChatEncoder, [], { stream: true, includeUsage }, ending)).map(
      ({ choices }) => choices.length,
    );
  expect([choiceCounts(undefined), choiceCounts(false)]).toEqual([
    [1, 1, 0],
    [1, 1],
  ]);
});

test("arguments are never empty", () => {
  const calls = chatCalls([...call("a", []), ...call("b", [], "malformed")]);
  expect(calls.map((each) => each.function.arguments)).toEqual(["{}", "{"]);
});

test("ids are kept, unless they are empty, repeated or invalid", () => {
  const events = ["functions.f:0", "functions.f:0", "", "functions_f_0"].flatMap((id) => call(id, ["{}"]));
  const fresh = expect.stringMatching(/^[a-zA-Z0-9]{9}$/);
  expect(chatCalls(events).map(({ id }) => id)).toEqual(["functions.f:0", fresh, fresh, "functions_f_0"]);
  const { content } = JSON.parse(encode(createAnthropicEncoder, events));
  expect(content.map(({ id }) => id)).toEqual(["functions_f_0", fresh, fresh, fresh]);
});

test("Anthropic's body keeps the spelling of arguments", () => {
  const input = '{"id": 12345678901234567890, "2": 1.50, "1": "$&"}';
  expect(encode(createAnthropicEncoder, call("a", [input]))).toContain(`"input":${input}`);
});

test("Anthropic stops every block that it starts", () => {
  const events = [...call("a", ["{"], "malformed"), { type: "reasoning", text: "r" }, ...call("b", ["{}"])];
  const frames = framesOf(encode(createAnthropicEncoder, events, { stream: true }));
  const indexes = (type) => frames.filter((frame) => frame.type === type).map(({ index }) => index);
  expect(indexes("content_block_start")).toEqual([0, 1, 2]);
  expect(indexes("content_block_stop")).toEqual([1, 2, 0]);
  expect(frames).toContainEqual(expect.objectContaining({ delta: { type: "signature_delta", signature: "" } }));
});

test("Responses numbers its events, and ends with the items that it streamed", () => {
  const events = [{ type: "reasoning", text: "r" }, ...call("a", ["{"], "malformed"), { type: "text", text: "t" }];
  const frames = framesOf(encode(createResponsesEncoder, events, { stream: true }));
  expect(frames.map((frame) => frame.sequence_number)).toEqual([...frames.keys()]);
  const items = frames.filter(({ type }) => type === "response.output_item.done").map(({ item }) => item);
  expect(items.map(({ status }) => status)).toEqual(["completed", "incomplete", "completed"]);
  expect(new Set(items.map(({ id }) => id)).size).toBe(3);
  expect(frames.at(-1)).toMatchObject({ type: "response.completed", response: { output: items } });
});

test("each protocol counts cached and reasoning tokens its own way", () => {
  const usage = { inputTokens: 11, outputTokens: 7, cachedTokens: 3, reasoningTokens: 2 };
  const usageOf = (create) => JSON.parse(encode(create, [], {}, { usage })).usage;
  expect(usageOf(createChatEncoder)).toEqual({
    prompt_tokens: 11,
    completion_tokens: 7,
    total_tokens: 18,
    prompt_tokens_details: { cached_tokens: 3 },
    completion_tokens_details: { reasoning_tokens: 2 },
  });
  expect(usageOf(createResponsesEncoder)).toEqual({
    input_tokens: 11,
    output_tokens: 7,
    total_tokens: 18,
    input_tokens_details: { cached_tokens: 3, cache_write_tokens: 0 },
    output_tokens_details: { reasoning_tokens: 2 },
  });
  expect(usageOf(createAnthropicEncoder)).toEqual({ input_tokens: 8, output_tokens: 7, cache_read_input_tokens: 3 });
});

test("a call never gets an id that the request's history has", () => {
  const request = { input: [{ type: "function_call", call_id: "used", name: "f", arguments: "{}" }] };
  const idFor = (id) => JSON.parse(encode(createResponsesEncoder, call(id, ["{}"]), { request })).output[0].call_id;
  expect(idFor("new")).toBe("new");
  expect(idFor("used")).toMatch(/^\w{9}$/);
});
