// Imports the sources, since the built entry points reach the parser by a path that cannot be watched.
import { beforeEach, expect, test, vi } from "vitest";
import { toolsiftMiddleware } from "../../bindings/entries/ai-sdk.js";
import { respond } from "../../bindings/entries/http.js";
import { createParserStream, parseStream } from "../../bindings/entries/streams.js";
import { collect, completion, replay, sse, stall, vllm } from "./upstreams.js";

const parsers = vi.hoisted(() => ({ created: 0, live: new Set() }));

vi.mock("../../bindings/parser/registry/create-parser.js", async () => {
  const { createParser } = await import("toolsift");
  return {
    createParser(options) {
      const parser = createParser(options);
      parsers.created++;
      parsers.live.add(parser);
      const freeing = (method) => (reason) => {
        const result = parser[method](reason);
        parsers.live.delete(parser);
        return result;
      };
      return { push: (chunk) => parser.push(chunk), finish: freeing("finish"), dispose: freeing("dispose") };
    },
  };
});

beforeEach(() => {
  parsers.created = 0;
  parsers.live.clear();
});

const options = { format: "hermes" };
const served = { ...options, protocol: "anthropic", model: "m", stream: true };
const failing = { ...served, generateId: () => JSON.parse("{") };
const refuse = () => Promise.reject(new Error("refused"));
const wrapped = (doStream) => toolsiftMiddleware(options).wrapStream({ doStream, params: {} });

async function leaveWhileWaiting(stream) {
  const reader = stream.getReader();
  for (let reads = 0; reads < 5; reads++) reader.read();
  await new Promise((resolve) => setTimeout(resolve));
  await reader.cancel();
}

test.each([
  ["respond ends", async () => (await respond(vllm(["Hi"]), served)).text()],
  ["respond's upstream fails", async () => (await respond(replay([sse(completion("Hi"))]), served)).text()],
  ["respond's parser throws", async () => (await respond(['<tool_call>{"name": "f"}'], failing)).text()],
  ["respond's client leaves at once", async () => (await respond(vllm(["Hi"]), served)).body.cancel()],
  ["respond's client leaves later", async () => leaveWhileWaiting((await respond(replay([stall()]), served)).body)],
  ["parseStream is left unread", () => parseStream(["Hi"], options).return()],
  ["parseStream meets a wrong chunk", () => expect(collect(parseStream([7], options))).rejects.toThrow()],
  ["parseStream is given no source", () => expect(() => parseStream(7, options)).toThrow()],
  ["a parser stream's reader leaves", () => leaveWhileWaiting(createParserStream(options).readable)],
  ["the middleware's model fails", () => expect(wrapped(refuse)).rejects.toThrow()],
  [
    "the middleware's reader leaves",
    async () => leaveWhileWaiting((await wrapped(async () => ({ stream: new ReadableStream() }))).stream),
  ],
])("the parser is freed when %s", async (_, run) => {
  await run();
  expect(parsers.created).toBeGreaterThan(0);
  expect(parsers.live.size).toBe(0);
});
