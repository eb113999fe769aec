import { createTranscoder } from "toolsift/http";
import { afterEach, describe, expect, test, vi } from "vitest";
import { contentOf, framesFor, readWire, SERVERS } from "../support/wire.mjs";
import { protocols } from "./clients.js";
import { writers } from "./upstreams.js";

const options = { protocol: "openai-chat", model: "m", format: "hermes" };
const utf8 = (text) => new TextEncoder().encode(text);
const { vLLM } = SERVERS;

const reasoning = "If a < b, then 東京 🌦 é. ".repeat(150);
const text = 'Say "}}]}\n\ndata: [DONE]\n\n\u2028\u2029\x85\b\x7f \\ now. '.repeat(100);
const input = { code: 'if (a < b) {\n\treturn "\\n";\n}\n'.repeat(200) };
const outputIn = (format) => writers[format].reasoning(reasoning) + text + writers[format].call("write", input);
/** Some end in half a surrogate pair, which a frame holds as an escape. */
const tokensOf = (output) => output.match(/.{1,5}/gs);

function transcode(chunks, more = {}) {
  const transcoder = createTranscoder({ ...options, ...more });
  return Buffer.concat([...chunks.map((chunk) => transcoder.push(chunk)), transcoder.finish()]);
}

function readsOf(bytes, size) {
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) => bytes.subarray(at * size, (at + 1) * size));
}

afterEach(() => vi.restoreAllMocks());

describe.each(Object.keys(SERVERS))("from %s", (server) => {
  test.each(protocols.flatMap((protocol) => ["hermes", "qwen3_coder"].map((format) => [protocol, format])))(
    "to %s in %s, the client reads what the general path gives, and few frames are parsed as JSON",
    (protocol, format) => {
      const frames = framesFor(SERVERS[server], tokensOf(outputIn(format))).map(utf8);
      const body = Buffer.concat(frames);
      const general = transcode([body], { protocol, format, onOutput() {} });
      const content = contentOf(general);
      expect({ ...content, arguments: JSON.parse(content.arguments) }).toEqual({ reasoning, text, arguments: input });

      for (const chunks of [frames, [body], readsOf(body, 4096)]) {
        const parse = vi.spyOn(JSON, "parse");
        const wire = transcode(chunks, { protocol, format });
        expect(parse.mock.calls.length).toBeLessThan(20);
        parse.mockRestore();
        expect(readWire(wire)).toEqual(readWire(general));
      }
    },
  );
});

test.each([true, false])(
  "an upstream's own reasoning is read in the core too, callsInReasoning %s",
  (callsInReasoning) => {
    const { chat } = SERVERS;
    const frames = [...tokensOf(reasoning).map(chat.reasoningFrame), ...framesFor(chat, tokensOf(text))];
    const parse = vi.spyOn(JSON, "parse");
    const wire = transcode(frames.map(utf8), { callsInReasoning });
    expect(parse.mock.calls.length).toBeLessThan(20);
    expect(contentOf(wire)).toEqual({ reasoning, text, arguments: "" });
  },
);

test.each([
  ["a finish reason", '"finish_reason":null', '"finish_reason":"abort"', /gave up/],
  ["a second choice", '"index":0', '"index":1', /several choices/],
  ["a number that is no JSON", '"created":1', '"created":01', /broken frame/],
  ["an escape that is no JSON", '"text":"b', '"text":"\\x', /broken frame/],
  ["a raw tab", '"text":"b', '"text":"\t', /broken frame/],
  ["an error behind its text", '"text":"b"', '"text":"b","error":"oom"', /reported an error/],
])("a frame that differs from those before it by %s is not taken for one of them", (_, from, to, message) => {
  const frames = framesFor(vLLM, ["a", "a", "a", "b", "c"]);
  frames[3] = frames[3].replace(from, to);
  expect(readWire(transcode(frames.map(utf8))).at(-1).frame).toMatch(message);
});

test.each(["80", "c080", "c2", "e08080", "eda080", "e282", "f08fbfbf", "f4908080", "ff"])(
  "the bytes %s in a frame's text are replaced as a decoder would",
  (hex) => {
    const [before, after] = vLLM.frame("@").split("@").map(utf8);
    const bytes = Buffer.from(hex, "hex");
    const [first, ...rest] = framesFor(vLLM, ["a", "b"]).map(utf8);
    const wire = transcode([first, Buffer.concat([before, bytes, after]), ...rest]);
    expect(contentOf(wire).text).toBe(`a${new TextDecoder().decode(bytes)}b`);
  },
);

test("text that takes far more bytes than characters is sent whole, wherever a buffer ends in it", () => {
  for (let lead = 0; lead < 4; lead++) {
    const wide = "a".repeat(lead) + "🌦".repeat(5000);
    expect(contentOf(transcode(framesFor(vLLM, [wide]))).text).toBe(wide);
  }
});

test("a call that is cut in the core's hands never parses", () => {
  const tokens = [...'<tool_call>{"name": "f", "arguments": {"a": {"b": "}"}'];
  const wire = transcode(tokens.map(vLLM.frame).map(utf8), { holdCalls: false });
  expect(contentOf(wire).arguments).toBe('{"a":{"b":"}"}');
  expect(readWire(wire).at(-1).frame).toMatch(/final record/);
});

test("interleaved replies keep to themselves, and the caller may reuse its input and give away its output", () => {
  const replies = ["a ", "b "].map((word) => ({ word, transcoder: createTranscoder(options), sent: [] }));
  const buffer = new Uint8Array(1024);
  for (let count = 0; count < 200; count++)
    for (const half of [0, 1])
      for (const { word, transcoder, sent } of replies) {
        const piece = half ? vLLM.frame(word).slice(100) : vLLM.frame(word).slice(0, 100);
        const bytes = transcoder.push(buffer.subarray(0, new TextEncoder().encodeInto(piece, buffer).written));
        expect(Buffer.from(bytes.buffer).includes(word === "a " ? '"b ' : '"a ')).toBe(false);
        if (bytes.length > 0) sent.push(structuredClone(bytes, { transfer: [bytes.buffer] }));
      }
  for (const { word, sent } of replies) expect(contentOf(Buffer.concat(sent)).text).toBe(word.repeat(200));
});

test("keep-alives and a failure take their place among the frames that the core has numbered", () => {
  const transcoder = createTranscoder({ ...options, protocol: "openai-responses" });
  const push = () => ["a", "b", "c"].map((token) => transcoder.push(utf8(vLLM.frame(token))));
  const rows = readWire(
    Buffer.concat([...push(), transcoder.keepAlive(), ...push(), transcoder.fail(new Error("reset"))]),
  );
  expect(JSON.parse(rows.at(-1).frame).response).toMatchObject({ status: "failed", output_text: "abcabc" });
});

test("a generateId that throws ends the reply with the protocol's error", () => {
  const frames = framesFor(vLLM, [...writers.hermes.call("f", {})]).map(utf8);
  expect(readWire(transcode(frames, { generateId: () => JSON.parse("{") })).at(-1).frame).toMatch(/server_error/);
});

test("it ignores bytes after the final record, and throws only for misuse", () => {
  const transcoder = createTranscoder(options);
  expect(() => transcoder.push(7)).toThrow(expect.objectContaining({ code: "invalid-chunk" }));
  transcoder.push(framesFor(vLLM, ["Hi"]).join(""));
  expect([transcoder.ended, transcoder.push(utf8("junk")).length, transcoder.finish().length]).toEqual([true, 0, 0]);
  expect(() => transcoder.push(utf8("more"))).toThrow(expect.objectContaining({ code: "finished" }));
  expect(() => createTranscoder({ ...options, protocol: "openai" })).toThrow(/protocol/);
});
