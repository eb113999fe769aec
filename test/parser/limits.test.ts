import { defaultLimits, parse } from "toolsift";
import { describe, expect, test } from "vitest";
import { coderCall, element, elementsCall, gemmaCall, hermesCall, parameter, toolWith } from "../support/calls.ts";
import { parsed } from "../support/cases.ts";
import { fold, pieces, recordingBatch, segmentsOf } from "../support/events.ts";
import { complete, inAnyChunking, text } from "../support/outcomes.ts";

const lateName = (value) => `<tool_call>{"arguments": {"a": "${value}"}, "name": "f"}</tool_call>`;
const brackets = (depth) => "[".repeat(depth) + "]".repeat(depth);
const nestedElements = (depth) => (depth === 0 ? "1" : element("a", nestedElements(depth - 1)));

function expectPast(limit, [call]) {
  expect(call).toMatchObject({ status: "malformed", problem: expect.stringContaining(`limits.${limit}`) });
  expect(parsed(call.arguments)).toBeNull();
}

/** The default, and a limit that the caller sets. */
const settings = (name, own) => [
  [defaultLimits[name], undefined],
  [own, { [name]: own }],
];

test("the defaults are those stated, and cannot be changed", () => {
  expect(defaultLimits).toEqual({
    held: 32 * 1024 * 1024,
    nesting: 512,
    nameLength: 256,
    keyLength: 4096,
    calls: 100_000,
    schemaDepth: 64,
  });
  expect(Object.isFrozen(defaultLimits)).toBe(true);
});

describe.each(settings("nesting", 3))("nesting of %i, the arguments' own braces included", (most, limits) => {
  test.each([
    [
      "internlm",
      (depth) => `<|action_start|><|plugin|>{"name": "f", "arguments": "{\\"a\\": ${brackets(depth - 1)}}"}`,
    ],
    ["mistral", (depth) => `[TOOL_CALLS]f[ARGS]{"a": ${brackets(depth - 1)}}`],
    ["pythonic", (depth) => `[f(a=${brackets(depth - 1)})]`],
    ["gemma4", (depth) => gemmaCall(`a:${brackets(depth - 1)}`)],
    ["minimax_m3", (depth) => elementsCall(nestedElements(depth))],
  ])("is the most in %s", (format, write) => {
    expect(inAnyChunking(write(most), { format, limits })).toMatchObject([{ status: "complete" }]);
    expectPast("nesting", inAnyChunking(write(most + 1), { format, limits }));
  });

  test("leaves a bare value that is far deeper a string", () => {
    const value = brackets(most + 1);
    expect(inAnyChunking(coderCall(parameter("a", value)), { format: "qwen3_coder", limits })).toMatchObject([
      complete("f", `{"a":"${value}"}`),
    ]);
  });
});

describe.each(settings("keyLength", 12))("a key of %i characters", (most, limits) => {
  test.each([
    ["hermes", (key) => hermesCall(`{"${key}": 1}`)],
    ["pythonic", (key) => `[f(${key}=1)]`],
    ["gemma4", (key) => gemmaCall(`${key}:1`)],
    ["gemma4", (key) => gemmaCall(`<|"|>${key}<|"|>:1`)],
    ["qwen3_coder", (key) => coderCall(parameter(key, 1))],
    ["minimax_m3", (key) => elementsCall(element(key, 1))],
  ])("is the longest in %s", (format, write) => {
    const key = "k".repeat(most);
    expect(inAnyChunking(write(key), { format, limits })).toMatchObject([complete("f", `{"${key}":1}`)]);
    for (const more of [1, 50])
      expectPast("keyLength", inAnyChunking(write(key + "k".repeat(more)), { format, limits }));
  });
});

test("reading resumes where a key passes its limit, however much of the key has arrived", () => {
  const input = `<tool_call>{"name": "f", "arguments": {"${"k".repeat(13)}</tool_call>Done.`;
  const segments = inAnyChunking(input, { format: "hermes", limits: { keyLength: 12 } });
  expectPast("keyLength", segments);
  expect(segments.slice(1)).toEqual([text("Done.")]);
});

describe.each(settings("nameLength", 5))("a name of %i characters", (most, limits) => {
  test.each([
    ["hermes", (name) => hermesCall("{}", name), ["n", "🌊"]],
    ["qwen3_coder", (name) => coderCall("", name), ["n", "🌊"]],
    ["pythonic", (name) => `[${name}()]`, ["n"]],
    ["gemma4", (name) => gemmaCall("", name), ["n"]],
  ])("is the longest in %s, and a longer one is text", (format, write, letters) => {
    for (const letter of letters) {
      const name = letter.repeat(most);
      expect(inAnyChunking(write(name), { format, limits })).toMatchObject([complete(name, "{}")]);
      for (const input of [write(name + letter), write(name.repeat(30))])
        expect(inAnyChunking(input, { format, limits })).toEqual([text(input)]);
    }
  });

  test("may have affixes too", () => {
    const name = "n".repeat(most);
    const input = `<|channel|>commentary to=functions.${name}<|message|>{}<|call|>`;
    expect(inAnyChunking(input, { format: "openai", limits })).toMatchObject([complete(name, "{}")]);
  });
});

describe("calls past the limit come out as text", () => {
  const call = hermesCall("{}");

  test("by default", () => {
    const { toolCalls, content } = parse(call.repeat(defaultLimits.calls + 1), { format: "hermes" });
    expect([toolCalls.length, content]).toEqual([defaultLimits.calls, call]);
  });

  test("when it is set", () => {
    expect(inAnyChunking(call.repeat(4), { format: "hermes", limits: { calls: 2 } })).toMatchObject([
      complete("f", "{}"),
      complete("f", "{}"),
      text(call + call),
    ]);
  });
});

describe("held input", () => {
  const limits = { held: 1024 };
  const beforeName = lateName("").indexOf("}</tool_call>");

  test("may fill the limit, and one character more releases it as text", () => {
    const value = "x".repeat(limits.held - beforeName);
    expect(inAnyChunking(lateName(value), { format: "hermes", limits })).toMatchObject([
      complete("f", `{"a":"${value}"}`),
    ]);
    const input = lateName(`${value}x`);
    expect(inAnyChunking(input, { format: "hermes", limits })).toEqual([text(input)]);
  });

  test("has the same edge by default", () => {
    const types = (length) =>
      parse(lateName("x".repeat(length)), { format: "hermes" }).segments.map(({ type }) => type);
    expect(types(defaultLimits.held - beforeName)).toEqual(["tool-call"]);
    expect(types(defaultLimits.held - beforeName + 1)).toEqual(["text"]);
  });

  test.each([
    ["a number", "hermes", hermesCall(`{"a": ${"1".repeat(2000)}}`)],
    ["a bare value that may be an array", "qwen3_coder", coderCall(parameter("a", `[${"1,".repeat(1000)}1]`))],
    ["whitespace after a value's closer", "qwen3_coder", coderCall(parameter("a", "x") + " ".repeat(2000))],
  ])("past the limit in %s ends the call, and the next is read", (_what, format, input) => {
    const segments = inAnyChunking(input + hermesCall("{}", "g"), { format, limits });
    expectPast("held", segments);
    expect(segments.slice(1)).toMatchObject([complete("g", "{}")]);
  });

  test("past the limit in leading whitespace makes it text", () => {
    const gap = " ".repeat(2000);
    expect(inAnyChunking(gap + hermesCall("{}"), { format: "hermes", limits })).toMatchObject([
      text(gap),
      complete("f", "{}"),
    ]);
  });

  test.each(["", "x"])("is never cut inside a surrogate pair, after %j", (shift) => {
    const input = lateName(shift + "🌊".repeat(1000));
    expect(inAnyChunking(input, { format: "hermes", limits })).toEqual([text(input)]);
    // A parser would join the halves into one event, but a sink sees each piece.
    const { batch, events } = recordingBatch();
    const stream = batch.open({ format: "hermes", limits });
    for (const chunk of pieces(input, 1000)) batch.step([stream], [chunk]);
    expect(fold(events[stream])).toEqual([text(input)]);
  });

  test("does not count text or string values, which stream", () => {
    const long = "x".repeat(5000);
    expect(inAnyChunking(long + hermesCall(`{"a": "${long}"}`), { format: "hermes", limits })).toMatchObject([
      text(long),
      complete("f", `{"a":"${long}"}`),
    ]);
  });
});

describe("a 16 MB argument passes", () => {
  const value = "0123456789 abcd.".repeat(1 << 20);

  test.each([
    ["as JSON", "hermes", () => hermesCall(`{"a": "${value}"}`)],
    ["before the name", "hermes", () => lateName(value)],
    ["tagged", "qwen3_coder", () => coderCall(parameter("a", value))],
    ["as Python", "pythonic", () => `[f(a='${value}')]`],
    ["as Gemma writes it", "gemma4", () => gemmaCall(`a:<|"|>${value}<|"|>`)],
  ])("%s", (_form, format, write) => {
    const [call, ...others] = segmentsOf(pieces(write(), 100_000), { format });
    // Compared here, so that a failure does not print it.
    expect([call.status, call.arguments === `{"a":"${value}"}`, others.length]).toEqual(["complete", true, 0]);
  });
});

describe("a schema", () => {
  const typed = (tools, limits?) =>
    JSON.parse(parse(coderCall(parameter("a", 7)), { format: "qwen3_coder", tools, limits }).toolCalls[0].arguments).a;
  const link = (at) => ({ $ref: `#/$defs/${at}` });
  const chain = (length, step, last) => ({
    $defs: { ...Array.from({ length }, (_, at) => (at === length - 1 ? last : step(at + 1))) },
  });
  const string = { type: "string" };

  test.each(settings("schemaDepth", 2))("is followed for %i steps, and then says nothing", (most, limits) => {
    expect(typed(toolWith({ a: link(0) }, chain(most, link, string)), limits)).toBe("7");
    expect(typed(toolWith({ a: link(0) }, chain(most + 1, link, string)), limits)).toBe(7);
    const ofArguments = (length) => toolWith({}, { ...link(0), ...chain(length, link, { properties: { a: string } }) });
    expect([typed(ofArguments(most), limits), typed(ofArguments(most + 1), limits)]).toEqual(["7", 7]);
  });

  test("with a $ref cycle allows what its other branches do", () => {
    expect(typed(toolWith({ a: link(0) }, { $defs: [{ anyOf: [link(0), link(0), string] }] }))).toBe("7");
    expect(typed(toolWith({ a: link(0) }, { $defs: [link(1), link(0)] }))).toBe(7);
    expect(typed(toolWith({ a: string }, { allOf: [{ $ref: "#" }, { $ref: "#" }] }))).toBe("7");
  });

  test.each(["anyOf", "oneOf", "allOf"])("with 8 to the power of 30 paths through %s is read", (keyword) => {
    const fan = (at) => ({ [keyword]: Array.from({ length: 8 }, () => link(at)) });
    expect(typed(toolWith({ a: link(0) }, chain(31, fan, string)))).toBe("7");
    expect(typed(toolWith({}, { ...link(0), ...chain(31, fan, { properties: { a: string } }) }))).toBe("7");
  });
});

describe("nesting is the depth of the arguments, in every format", () => {
  const status = (input, format, limits) => parse(input, { format, limits }).toolCalls[0].status;

  test("it does not count the call object", () => {
    expect(status(hermesCall('{"a": [1]}'), "hermes", { nesting: 2 })).toBe("complete");
  });

  test("it counts the arguments' own braces around a bare value", () => {
    const [call] = parse(coderCall(parameter("a", "[[1]]")), {
      format: "qwen3_coder",
      limits: { nesting: 2 },
    }).toolCalls;
    expect(call.arguments).toBe('{"a":"[[1]]"}');
  });
});
