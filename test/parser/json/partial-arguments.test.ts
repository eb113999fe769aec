import { createParser } from "toolsift";
import { createParser as createCoreParser } from "toolsift/core";
import { hermes } from "toolsift/formats";
import { parsePartialJson } from "toolsift/json";
import { expect, test } from "vitest";

const call = (name, text) => `<tool_call>{"name": "${name}", "arguments": ${text}}</tool_call>`;
const generateId = ({ index }) => `call_${index}`;
const eventsOf = (parser, chunks) => [...chunks.flatMap((chunk) => parser.push(chunk)), ...parser.finish()];
const deltasOf = (events) => events.filter(({ type }) => type === "tool-call-delta");

test.each([
  ["hermes", `Hi ${call("a", '{"x": [1, "two"], "y": {}}')}${call("b", '{"z": nope}')}${call("c", "{'w': 'cut")}`],
  [
    "qwen3_coder",
    "<tool_call><function=a><parameter=x>\nsome text\n</parameter><parameter=n>12</parameter></function>",
  ],
])("each %s delta carries its own call's arguments so far, and nothing else changes", (format, output) => {
  const events = eventsOf(createParser({ format, generateId, partialArguments: true }), [...output]);
  const texts = [];
  expect(deltasOf(events).length).toBeGreaterThan(5);
  for (const { index, delta, partial } of deltasOf(events)) {
    texts[index] = (texts[index] ?? "") + delta;
    expect(partial).toEqual(parsePartialJson(texts[index]));
  }
  expect(events.map(({ partial: _, ...event }) => event)).toStrictEqual(
    eventsOf(createParser({ format, generateId }), [...output]),
  );
});

test("a wide array is copied a bounded number of times a character, and ends up whole", () => {
  const items = Array.from({ length: 20_000 }, (_, n) => n % 10);
  const output = call("a", JSON.stringify({ items }));
  const deltas = deltasOf(eventsOf(createParser({ format: "hermes", partialArguments: true }), [...output]));
  const copied = [...new Set(deltas.map(({ partial }) => partial.items))].reduce(
    (n, list) => n + (list?.length ?? 0),
    0,
  );
  expect(copied).toBeLessThan(output.length * 300);
  expect(deltas.at(-1).partial).toEqual({ items });
});

test("a wide object is copied a few members a character, lags little, and ends up whole", () => {
  const keys = [...Array.from({ length: 999 }, (_, n) => `k${n}`), "__proto__"];
  const input = { ...Object.fromEntries(keys.map((key) => [key, 1])), text: "x".repeat(4000) };
  const parser = createParser({ format: "hermes", partialArguments: true });
  const deltas = deltasOf(eventsOf(parser, [...call("a", JSON.stringify(input))]));
  const inText = deltas.slice(-3000).map(({ partial }) => partial);
  expect(new Set(inText).size * keys.length).toBeLessThan(inText.length * 5);
  expect(inText.at(-3).text.length).toBeGreaterThan(4000 - 260);
  expect(Object.getPrototypeOf(inText[0])).toBe(Object.prototype);
  expect(Object.keys(inText[0])).toEqual(Object.keys(input));
  expect(inText.at(-1)).toEqual(input);
});

test("toolsift/core has the option, and the parser keeps its other members", () => {
  const parser = createCoreParser({ format: hermes, partialArguments: true });
  parser.push("<tool");
  expect(parser.held).toBe("<tool");
  expect(parser.push('_call>{"name": "a", "arguments": {"b": "c').at(-1).partial).toEqual({ b: "c" });
  parser[Symbol.dispose]();
  expect(() => parser.push("d")).toThrow(/disposed/);
});

test("the option must be true or false", () => {
  expect(() => createParser({ format: "hermes", partialArguments: 1 })).toThrow(/partialArguments/);
});
