import { createParser, getFormat, parse } from "toolsift";
import { describe, expect, test } from "vitest";
import { hermesCall } from "../support/calls.ts";
import { inFreshProcess } from "../support/fresh-process.ts";
import { expectError, text, thrownBy } from "../support/outcomes.ts";

const create = (options) => () => createParser({ format: "hermes", ...options });

test("an error is an Error, with a name of its own", () => {
  const error = thrownBy(() => getFormat("?"));
  expect([error instanceof Error, error.name]).toEqual([true, "ToolsiftError"]);
});

test.each([
  ["Hermes", 'Unknown format "Hermes". Did you mean hermes'],
  ["qwen3_codr", "Did you mean qwen3-coder, qwen3_coder"],
  ["__proto__", "See formatNames"],
  ["z".repeat(100), `"${"z".repeat(60)}…"`],
])("unknown-format: %s", (format, message) => {
  expectError(create({ format }), "unknown-format", message);
});

describe("invalid-format", () => {
  const cyclic = { calls: [] };
  cyclic.calls.push(cyclic);
  const json = { type: "json" };

  test.each([
    ["format must be an object, but is missing", undefined],
    ["format must be plain data, with no cycles", cyclic],
    ["format.version must be 1, but is 2", { version: 2, future: true }],
    ["format.reasonning is unknown", { reasonning: [] }],
    ["format.reasoning[0].close must be 1 to 256 characters", { reasoning: [{ open: "<a>", close: "" }] }],
    ["format.calls[0].open must hold {name} exactly once", { calls: [{ open: "<a>", body: json }] }],
    ["format.calls[0].body.type must be", { calls: [{ open: "<{name}>", body: { type: "yaml" } }] }],
    ["which needs format.messages", { calls: [{ where: "header", open: "<{name}>", body: json }] }],
    ["must start with literal markup", { calls: [{ open: "{name}", body: json }] }],
    ['is ambiguous: "<a>"', { reasoning: [{ open: "<a>", close: "</a>" }], endOfTurn: ["<a>"] }],
  ])("%s", (message, format) => {
    expectError(create({ format }), "invalid-format", message);
  });
});

describe("invalid-option", () => {
  test.each([undefined, null, "hermes"])("options of %j", (options) => {
    expectError(() => createParser(options), "invalid-option", "options must be an object");
  });

  test.each([
    "reasoning",
    "toolCalls",
    "callsInReasoning",
    "callsInFences",
    "coerce",
    "closeTruncated",
    "partialArguments",
  ])("%s as a string", (name) => {
    expectError(create({ [name]: "false" }), "invalid-option", `${name} must be true or false, but is "false"`);
  });

  test.each([
    ['textAfterCalls must be "keep" or "drop", but is false', { textAfterCalls: false }],
    ['unknownTools must be "call" or "text", but is "drop"', { unknownTools: "drop" }],
    ['startInReasoning must be true, false or "unknown", but is "yes"', { startInReasoning: "yes" }],
    ["prompt must be a string, but is an array", { prompt: [] }],
    ['generateId must be a function, but is "id"', { generateId: "id" }],
    ['The option "lenent" is unknown', { lenent: true }],
    ["limits must be an object, but is 5", { limits: 5 }],
    ['"limits.depth" is unknown. The options are held, nesting', { limits: { depth: 5 } }],
    ["limits.held must be a whole number from 1024 to 268435456, but is 1023", { limits: { held: 1023 } }],
    ["limits.calls must be a whole number from 1 to 268435456, but is 0", { limits: { calls: 0 } }],
    ["but is 268435457", { limits: { keyLength: 2 ** 28 + 1 } }],
    ["but is 1.5", { limits: { nesting: 1.5 } }],
    ["limits.schemaDepth must be a whole number from 1 to 512", { limits: { schemaDepth: 513 } }],
  ])("%s", (message, options) => {
    expectError(create(options), "invalid-option", message);
  });

  test.each([undefined, "", 7])("an id of %j", (id) => {
    const options = { format: "hermes", generateId: () => id };
    expectError(() => parse(hermesCall("{}"), options), "invalid-option", "The result of generateId must be a string");
  });

  test("a wrong finish reason, which leaves the stream open", () => {
    const parser = create()();
    parser.push("<tool_");
    expectError(() => parser.finish(1), "invalid-option", "must be a string, but is 1");
    expect(parser.finish("stop")).toEqual([text("<tool_")]);
  });
});

test.each([
  ['tools must be a list, or an object keyed by name, but is "f"', "f"],
  ["tools[1] must be an object, but is null", [{ name: "f" }, null]],
  ["tools[0] has no name", [{ type: "function", function: {} }]],
  ['but its "tools" is an array', { tools: [{ name: "f" }] }],
])("invalid-tools: %s", (message, tools) => {
  expectError(create({ tools }), "invalid-tools", message);
});

test.each([
  ["7", 7],
  ["an array", ["a"]],
  ["an object", new ArrayBuffer(1)],
  ["an object", new Uint16Array(1)],
])("invalid-chunk: %s, which leaves the stream open", (named, chunk) => {
  const parser = create()();
  parser.push("<tool_");
  expectError(() => parser.push(chunk), "invalid-chunk", `must be a string or a Uint8Array, but is ${named}.`);
  expect(parser.finish()).toEqual([text("<tool_")]);
});

test("finished", () => {
  const parser = create()();
  parser.finish();
  expectError(() => parser.push("x"), "finished", "This parser has finished, or was disposed.");
});

test("reentered", () => {
  const parser = create({ generateId: () => parser.push("x") })();
  expectError(() => parser.push(hermesCall("{}")), "reentered", "cannot be used from inside its own callback");
});

test("wasm-unavailable, on first use and not on import", () => {
  const source = `
    delete globalThis.WebAssembly;
    const { createParser } = await import("toolsift");
    try {
      createParser({ format: "hermes" });
    } catch ({ code, message }) {
      console.log(JSON.stringify([code, message]));
    }`;
  expect(inFreshProcess(source)).toEqual(["wasm-unavailable", expect.stringContaining("has no WebAssembly")]);
});
