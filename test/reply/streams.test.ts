import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createParserStream, parseStream } from "toolsift/streams";
import { describe, expect, test, vi } from "vitest";
import { collect, fold, replay, stall } from "./upstreams.js";

const forms = {
  parseStream,
  createParserStream: (source, options) => source.pipeThrough(createParserStream(options))[Symbol.asyncIterator](),
};
const options = { format: "hermes" };
const open = '<tool_call>{"name":"f","arguments":{"a":"b"';

describe.each(Object.entries(forms))("%s", (_, events) => {
  test("gives every event, held text included", async () => {
    const bytes = [...new TextEncoder().encode(`<think>é</think>${open}}}</tool_call>a <tool`)];
    expect(fold(await collect(events(replay(bytes.map((byte) => Uint8Array.of(byte))).body, options)))).toEqual([
      ["reasoning", "é"],
      ["call", "f", expect.stringMatching(/^\{"a": ?"b"\}$/), "complete"],
      ["text", "a <tool"],
    ]);
  });

  test("asks for the finish reason at the end", async () => {
    const statusUnder = async (more) =>
      (await collect(events(replay([open]).body, { ...options, ...more }))).at(-1).status;
    expect(await statusUnder({})).toBe("truncated");
    expect(await statusUnder({ finishReason: () => "stop" })).toBe("complete");
    await expect(statusUnder({ finishReason: "stop" })).rejects.toThrow(/finishReason must be a function/);
  });

  test("a source that breaks cuts the open call, then throws", async () => {
    const seen = [];
    const reading = (async () => {
      for await (const event of events(replay([open, new Error("reset")]).body, options)) seen.push(event);
    })();
    await expect(reading).rejects.toThrow("reset");
    expect(seen.at(-1)).toMatchObject({ type: "tool-call-end", status: "truncated" });
  });

  test("reads on demand, and cancels the source when left", async () => {
    const source = replay([...Array(50).fill("word "), stall()]);
    const iterator = events(source.body, options);
    await iterator.next();
    await new Promise((resolve) => setTimeout(resolve, 20));
    expect(source.state.reads).toBeLessThan(4);
    await iterator.return();
    await vi.waitFor(() => expect(source.state.cancelled).toBe(true));
  });
});

test("parseStream is a step of Node's pipeline", async () => {
  const events = await pipeline(
    Readable.from(["<think>r</th", "ink>t"]),
    (chunks) => parseStream(chunks, options),
    collect,
  );
  expect(fold(events)).toEqual([
    ["reasoning", "r"],
    ["text", "t"],
  ]);
});
