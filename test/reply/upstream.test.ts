import fc from "fast-check";
import { readUpstream, UpstreamError } from "toolsift/upstream";
import { describe, expect, test } from "vitest";
import { chatDelta, collect, completion, fold, replay, sse, stall } from "./upstreams.js";

const lines = (...frames) => frames.map((frame) => `${JSON.stringify(frame)}\n`).join("");
const events = (...frames) => frames.map(sse).join("");
const usage = { prompt_tokens: 11, completion_tokens: 7 };
const counts = { inputTokens: 11, outputTokens: 7 };
const ollamaEnd = { done: true, prompt_eval_count: 11, eval_count: 7 };
const llamaEnd = { stop: true, tokens_evaluated: 11, tokens_predicted: 7 };
const piece = (index, fields, id) => chatDelta({ tool_calls: [{ index, id, function: fields }] });

/** The body whole, and byte by byte. */
const deliveries = (body) => [[body], [...new TextEncoder().encode(body)].map((byte) => Uint8Array.of(byte))];

async function expectRows(body, rows) {
  for (const pieces of deliveries(body)) expect(fold(await collect(readUpstream(replay(pieces))))).toEqual(rows);
}

describe("text, reason and usage", () => {
  const completions = events(completion("é 4"), completion("2", "stop"), { choices: [], usage }, "[DONE]");
  const whole = { choices: [{ index: 0, message: { content: "é 42" }, finish_reason: "stop" }], usage };

  test.each([
    ["completions SSE", completions, "stop"],
    ["SSE with CRLF, a byte-order mark and comments", `\uFEFF: hi\n\n${completions}`.replaceAll("\n", "\r\n"), "stop"],
    [
      "SSE with pings and other fields",
      `event: ping\ndata: tick\n\nid: 1\nregion: eu\ndata:\n\n${completions}`,
      "stop",
    ],
    ["SSE with no last blank line", completions.trimEnd(), "stop"],
    ["SSE with junk after its end", `${completions}data: {\n\n`, "stop"],
    ["SSE with no [DONE]", events({ ...completion("é 42", "length"), usage }), "length"],
    [
      "chat SSE",
      events(chatDelta({ role: "assistant", content: null }), { ...chatDelta({ content: "é 42" }, "length"), usage }),
      "length",
    ],
    ["a completions body", JSON.stringify({ ...completion("é 42", "length"), usage }), "length"],
    ["a chat body", JSON.stringify(whole), "stop"],
    ["an indented body", `\n${JSON.stringify(whole, null, 2)}\n`, "stop"],
    ["llama.cpp SSE", events({ content: "é 42", stop: false }, { content: "", ...llamaEnd, stop_type: "eos" }), "stop"],
    ["a llama.cpp body", JSON.stringify({ content: "é 42", ...llamaEnd, stop_type: "limit" }), "length"],
    [
      "Ollama NDJSON",
      lines({ response: "é 42", done: false }, { response: "", ...ollamaEnd, done_reason: "stop" }),
      "stop",
    ],
    [
      "Ollama chat",
      lines({ message: { content: "é 42" }, done: false }, { ...ollamaEnd, done_reason: "length" }),
      "length",
    ],
    ["an Ollama body", JSON.stringify({ response: "é 42", ...ollamaEnd, done_reason: "stop" }), "stop"],
    ["Workers AI SSE", events({ response: "é " }, { response: 42 }, { response: null, usage }, "[DONE]"), undefined],
    [
      "Workers AI SSE with both fields",
      events({ response: "é ", ...chatDelta({ content: "é " }) }, { ...chatDelta({ content: 42 }), usage }, "[DONE]"),
      undefined,
    ],
    [
      "a Workers AI body",
      JSON.stringify({ result: { response: "é 42", usage }, success: true, errors: [] }),
      undefined,
    ],
  ])("from %s", (_, body, reason) =>
    expectRows(body, [
      ["text", "é 42"],
      ["finish", reason, counts],
    ]),
  );

  test("keeps a zero sent as a number, and detailed usage", () => {
    const details = { prompt_tokens_details: { cached_tokens: 3 }, completion_tokens_details: { reasoning_tokens: 2 } };
    return expectRows(events({ response: 0, usage: { ...usage, ...details } }, "[DONE]"), [
      ["text", "0"],
      ["finish", undefined, { ...counts, cachedTokens: 3, reasoningTokens: 2 }],
    ]);
  });

  test("any text survives any framing and any split", () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(
          fc.string({ unit: fc.oneof(fc.string({ unit: "binary", maxLength: 1 }), fc.constantFrom("\n", "\r")) }),
        ),
        fc.constantFrom(events, lines),
        fc.integer({ min: 1, max: 40 }),
        async (tokens, frame, size) => {
          const bytes = new TextEncoder().encode(frame(...tokens.map((response) => ({ response })), ollamaEnd));
          const pieces = [];
          for (let at = 0; at < bytes.length; at += size) pieces.push(bytes.slice(at, at + size));
          const records = await collect(readUpstream(replay(pieces)));
          expect(records.map((record) => record.text ?? "").join("")).toBe(tokens.join(""));
        },
      ),
      { seed: 4, numRuns: 60 },
    ));
});

describe("what the upstream parsed itself", () => {
  const call = (name, input, status = "complete") => ["call", name, input, status];

  test.each([
    [
      "reasoning under either name, never doubled",
      [chatDelta({ reasoning: "a" }), chatDelta({ reasoning: "b", reasoning_content: "b", content: "c" })],
      [
        ["reasoning", "ab"],
        ["text", "c"],
      ],
    ],
    [
      "calls whose pieces interleave",
      [
        piece(0, { name: "f", arguments: '{"a"' }, "1"),
        piece(1, { name: "g", arguments: "{" }, "2"),
        chatDelta({ content: "t" }),
        piece(0, { arguments: ":1}" }),
        piece(1, { arguments: "}" }),
      ],
      [call("f", '{"a":1}'), call("g", "{}"), ["text", "t"]],
    ],
    [
      "calls that share an index",
      [piece(0, { name: "f", arguments: "{}" }, "1"), piece(0, { name: "f", arguments: "{}" }, "2")],
      [call("f", "{}"), call("f", "{}")],
    ],
    [
      "a call that repeats its id and name",
      [piece(0, { name: "f", arguments: "{" }, "1"), piece(0, { name: "f", arguments: "}" }, "1")],
      [call("f", "{}")],
    ],
    [
      "absent, null and quoted arguments",
      [piece(0, { name: "f" }), piece(1, { name: "g", arguments: "null" }), piece(2, { name: "h", arguments: '"{}"' })],
      [call("f", "{}"), call("g", "{}"), call("h", "{}")],
    ],
    [
      "arguments that are no object",
      [piece(0, { name: "f", arguments: "[1]" }), piece(1, { name: "g", arguments: '{"a": oops}' })],
      [call("f", "{", "malformed"), call("g", '{"a": oops}', "malformed")],
    ],
  ])("%s", (_, frames, rows) =>
    expectRows(events(...frames, chatDelta({}, "stop")), [...rows, ["finish", "stop", undefined]]),
  );

  test("a call cut before its arguments is not one without any", () =>
    expectRows(events(piece(0, { name: "f", arguments: "" }), chatDelta({}, "length")), [
      call("f", "{", "truncated"),
      ["finish", "length", undefined],
    ]));

  test("Ollama's thinking and whole calls", () => {
    const calls = [1, 2].map((a) => ({ function: { name: "f", arguments: { a } } }));
    return expectRows(lines({ message: { thinking: "r", content: "t", tool_calls: calls }, ...ollamaEnd }), [
      ["reasoning", "r"],
      ["text", "t"],
      call("f", '{"a":1}'),
      call("f", '{"a":2}'),
      ["finish", undefined, counts],
    ]);
  });

  test("a call's arguments stream before it ends", async () => {
    const records = readUpstream(replay([sse(piece(0, { name: "f", arguments: '{"a' }, "1")), stall()]));
    expect((await records.next()).value).toEqual({ type: "tool-call-start", index: 0, id: "1", name: "f" });
    expect((await records.next()).value).toEqual({ type: "tool-call-delta", index: 0, delta: '{"a' });
  });
});

describe("faults", () => {
  const hi = sse(completion("Hi"));
  const end = events(completion("", "stop"), "[DONE]");
  const ollamaHi = lines({ response: "Hi", done: false });
  const long = "x".repeat(300);

  test.each([
    ["no final record", hi, /before its final record/],
    ["one unfinished NDJSON line", ollamaHi, /before its final record/],
    ["a frame cut short", `${hi}data: {"choi`, /broken frame/],
    ["a line cut short", `${ollamaHi}{"resp`, /broken frame/],
    ["a frame that is not JSON", `${hi}data: oops\n\n${end}`, /broken frame: "oops"/],
    ["a frame outside any field", `${hi}${lines(completion("lost"))}\n${end}`, /broken frame/],
    ["a frame that is no object", `${hi}data: null\n\n${end}`, /unknown shape/],
    ["text that is no text", `${hi}${sse(completion({}))}${end}`, /unknown shape/],
    ["an error frame", `${hi}${sse({ object: "error", message: "oom" })}${end}`, /error: oom/],
    ["an error event", `${hi}event: error\ndata: oom\n\n${end}`, /error: oom/],
    ["llama.cpp's error field", `${hi}error: {"message": "oom"}\n\n${end}`, /error: oom/],
    ["Ollama's error line", ollamaHi + lines({ error: "oom" }), /error: oom/],
    ["an aborted request", hi + events(completion("", "abort"), "[DONE]"), /"abort"/],
    ["a second choice", `${hi}${sse({ choices: [{ index: 1, text: "Ho" }] })}${end}`, /several choices/],
    ["a call with no name", `${hi}${sse(piece(0, { arguments: "{}" }))}${end}`, /no name/],
    ["a long event", `${hi}${sse(completion(long))}${end}`, /maxFrameLength, 200/],
    ["a long line", ollamaHi + lines({ response: long }, ollamaEnd), /maxFrameLength, 200/],
  ])("%s throws, after the text that came before it", async (_, body, message) => {
    for (const pieces of deliveries(body)) {
      const records = [];
      const reading = (async () => {
        for await (const record of readUpstream(replay(pieces), { maxFrameLength: 200 })) records.push(record);
      })();
      await expect(reading).rejects.toThrow(message);
      await expect(reading).rejects.toBeInstanceOf(UpstreamError);
      expect(records).toEqual([{ type: "text", text: "Hi" }]);
    }
  });

  test.each([
    ["an empty body", new Response(null), 502, /before its final record/],
    ["a web page", new Response("<html>\nSign in"), 502, /broken frame: "<html>"/],
    ["another protocol", new Response(events({ type: "text_delta" }, "[DONE]")), 502, /unknown shape/],
    ["a status with a page", new Response("<h1>Busy</h1>", { status: 503 }), 503, /answered 503: "<h1>Busy/],
    ["a status with a list", Response.json({ errors: [{ message: "quota" }] }, { status: 429 }), 429, /429: quota/],
    ["a redirect", new Response(null, { status: 302 }), 502, /answered 302/],
  ])("%s is an error", async (_, response, status, message) => {
    await expect(collect(readUpstream(response))).rejects.toMatchObject({
      code: "upstream",
      status,
      message: expect.stringMatching(message),
    });
  });

  test.each([
    ["event", "data: ", 200],
    ["line", '{"response": "', 200],
    ["error body", "", 500],
  ])("an endless %s is refused by default, and cancelled", async (_, start, status) => {
    const block = new TextEncoder().encode("x".repeat(1 << 20));
    const response = replay([start, ...Array(100).fill(block)], { status });
    await expect(collect(readUpstream(response))).rejects.toBeInstanceOf(UpstreamError);
    expect(response.state.reads).toBeLessThan(35);
    expect(response.state.cancelled).toBe(true);
  });

  test("an upstream that stays open after its final record is not waited for", async () => {
    const response = replay([hi, end, stall()]);
    expect((await collect(readUpstream(response))).at(-1).reason).toBe("stop");
    expect(response.state.cancelled).toBe(true);
  });
});
