import { createParser, defaultLimits, formatNames, getFormat, parse, ToolsiftError } from "toolsift";
import * as core from "toolsift/core";
import { hermes } from "toolsift/formats";
import { describe, expect, test } from "vitest";
import { hermesCall, toolWith } from "../support/calls.ts";
import { bytesOf, eventsOf, fixedIds, pieces } from "../support/events.ts";
import { complete, expectError, reasoning, text } from "../support/outcomes.ts";
import { recordingSink } from "../support/sink.mjs";

const output = `<think>So.</think>One${hermesCall('{"a": 1}')}two`;
const call = { ...complete("f", '{"a":1}'), id: "id0", repaired: false };
const result = {
  segments: [reasoning("So."), text("One"), call, text("two")],
  content: "Onetwo",
  reasoning: "So.",
  toolCalls: [call],
};

describe("parse", () => {
  test("gives the segments, and each kind apart", () => {
    expect(parse(output, { format: "hermes", ...fixedIds })).toStrictEqual(result);
  });

  test("gives nothing for no output", () => {
    expect(parse("", { format: "hermes" })).toEqual({ segments: [], content: "", reasoning: "", toolCalls: [] });
  });

  test("counts an output with no finish reason as cut", () => {
    const status = (reason) =>
      parse('<tool_call>{"name": "f", "arguments": {"a": "', { format: "hermes" }, reason).toolCalls[0].status;
    expect([undefined, null, "length", "stop"].map(status)).toEqual([
      "truncated",
      "truncated",
      "truncated",
      "malformed",
    ]);
  });
});

describe("options", () => {
  test.each([undefined, null])("of %s take their defaults", (absent) => {
    const names = ["tools", "prompt", "reasoning", "toolCalls", "textAfterCalls", "unknownTools", "coerce", "limits"];
    const options = Object.fromEntries(names.map((name) => [name, absent]));
    expect(parse(output, { format: "hermes", ...fixedIds, ...options })).toEqual(result);
  });

  test.each([
    ["assistant\n<think>", reasoning],
    ["<think>\n \n", reasoning],
    ["<think>\n\n</think>\n\n", text],
    ["", text],
  ])("with the prompt %j say where the output starts", (prompt, kind) => {
    expect(parse("So.", { format: "hermes", prompt }).segments).toEqual([kind("So.")]);
  });

  test("read a format object once", () => {
    const format = { calls: [{ open: "<once {name}>", close: "</once>" }], generatedId: { prefix: "a", length: 1 } };
    createParser({ format }).dispose();
    format.generatedId.prefix = "b";
    expect(parse("<once f></once>", { format }).toolCalls[0].id).toMatch(/^a.$/);
  });
});

describe("a call's id", () => {
  const ids = (input, options) => parse(input, options).toolCalls.map(({ id }) => id);
  const withIds = { calls: [{ open: "<c>", body: { type: "call-object", idKeys: ["id"] }, close: "</c>" }] };
  const first = (id) => `<c>{"id": ${id}, "name": "f", "arguments": {}}</c><c>{"name": "g", "arguments": {}}</c>`;
  const random = expect.stringMatching(/^call_[a-zA-Z0-9]{24}$/);

  test("is random by default, and not repeated", () => {
    const all = ids(hermesCall("{}").repeat(500), { format: "hermes" });
    expect([...new Set(all)]).toEqual(Array(500).fill(random));
  });

  test("has the shape that the format's template demands", () => {
    expect(ids("[TOOL_CALLS]f[ARGS]{}", { format: "mistral" })).toEqual([expect.stringMatching(/^[a-zA-Z0-9]{9}$/)]);
  });

  test("is the model's own, for that call only", () => {
    expect(ids(first('"mine"'), { format: withIds })).toEqual(["mine", random]);
    expect(ids(first(7), { format: withIds })).toEqual(["7", random]);
  });

  test("is not the model's when that is empty or endless", () => {
    for (const id of ['""', `"${"x".repeat(2000)}"`])
      expect(ids(first(id), { format: withIds })).toEqual([random, random]);
  });

  test("comes from generateId, which is told of the call", () => {
    expect(ids(first('"mine"'), { format: withIds, generateId: JSON.stringify }).map((id) => JSON.parse(id))).toEqual([
      { index: 0, name: "f", modelId: "mine" },
      { index: 1, name: "g" },
    ]);
  });
});

test.each([1, 5, 16, 17, 40, 41])("a call's end repeats long arguments that came in chunks of %i", (size) => {
  const json = JSON.stringify({
    a: Array.from({ length: 1500 }, (_, at) => `${at}${"\n é"[at % 3]}`).join(""),
    b: [1],
  });
  const events = eventsOf(pieces(hermesCall(json).repeat(2), size), { format: "hermes" });
  expect(events.filter(({ type }) => type === "tool-call-end").map((end) => end.arguments)).toEqual([json, json]);
});

test("a call is not repaired when one way through its opener needs no repair", () => {
  const open = ["<to {name}>", { oneOf: [{ missable: "<a>" }, { optional: "<b>" }] }, "<go>"];
  expect(parse("<to f><go>", { format: { calls: [{ open }] } }).toolCalls).toMatchObject([{ repaired: false }]);
});

test("Symbol.dispose abandons the stream", () => {
  const parser = createParser({ format: "hermes" });
  parser[Symbol.dispose]();
  expectError(() => parser.push("x"), "finished");
});

test("each of formatNames is the name or an alias of its format", () => {
  expect(formatNames).toEqual(expect.arrayContaining(["hermes", "gpt-oss"]));
  for (const name of formatNames) expect([getFormat(name).name, ...(getFormat(name).aliases ?? [])]).toContain(name);
});

describe("toolsift/core", () => {
  const options = { format: hermes, ...fixedIds };

  test("parses with a format object", () => {
    expect(core.parse(output, options)).toEqual(result);
    expect(core.createParser(options).push("Hi <")).toEqual([text("Hi ")]);
  });

  test.each([
    ["createBatch", core.createBatch, [["Hi"]]],
    ["createByteBatch", core.createByteBatch, [bytesOf("Hi"), [2]]],
  ])("has %s", (_name, create, chunks) => {
    const { sink, events } = recordingSink();
    const batch = create(sink);
    batch.step([batch.open(options)], ...chunks);
    expect(events).toEqual([[text("Hi")]]);
  });

  test("refuses a name, and missing options", () => {
    expectError(() => core.createParser({ format: "hermes" }), "unknown-format", "one from toolsift/formats");
    expectError(() => core.createParser(), "invalid-option", "options must be an object");
  });

  test("shares its error class and limits with the main entry", () => {
    expect(core.ToolsiftError).toBe(ToolsiftError);
    expect(core.defaultLimits).toBe(defaultLimits);
  });
});

test.each([
  ["an object that was no call", '{"tool_call_id": "x"}'],
  ["a call to an unknown tool", '{"tool_call_id": "x", "tool_name": "g", "parameters": {}}'],
])("a call does not take the id of %s before it", (_what, earlier) => {
  const input = [earlier, '{"tool_name": "f", "parameters": {}}'].map(
    (each) => `<|START_ACTION|>[${each}]<|END_ACTION|>`,
  );
  const options = { format: "cohere_command3", tools: toolWith({}), unknownTools: "text" };
  expect(parse(input.join(""), options).toolCalls.map(({ id }) => id)).toEqual([expect.stringMatching(/^call_/)]);
});

describe("what an SDK gives", () => {
  const open = '<tool_call>{"name": "f", "arguments": {"n": 12';

  test.each([
    ["tool_calls", "complete"],
    ["end_turn", "complete"],
    ["max_tokens", "truncated"],
    ["content_filter", "truncated"],
    [null, "truncated"],
  ])("the finish reason %j", (word, status) => {
    expect(parse(open, { format: "hermes" }, word).toolCalls[0].status).toBe(status);
  });

  test("a delta with no content", () => {
    const parser = createParser({ format: "hermes" });
    expect([parser.push("<tool_"), parser.push(null), parser.push(undefined)]).toEqual([[], [], []]);
    expect(parser.held).toBe("<tool_");
  });
});

test("a model's id counts only for the first call that has it", () => {
  const call = "[TOOL_CALLS]f[CALL_ID]abc123XYZ[ARGS]{}";
  const [first, second] = parse(call + call, { format: "mistral" }).toolCalls;
  expect([first.id, second.id]).toEqual(["abc123XYZ", expect.stringMatching(/^(?!abc123XYZ)\w{9}$/)]);
});
