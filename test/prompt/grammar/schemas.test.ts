/** What a grammar makes of each part of JSON Schema, and of schemas that are meant to do harm. */
import { toGbnf, writeCalls } from "toolsift/grammar";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { acceptor, assertReadable } from "./xgrammar.ts";

function grammarFor(parameters, format = "hermes", name = "f") {
  const warnings = [];
  const onWarning = ({ code, message }) => warnings.push(`${code}: ${message}`);
  return { grammar: toGbnf({ format, tools: [{ name, parameters }], toolChoice: "required", onWarning }), warnings };
}

const holding = (schema) => ({ type: "object", properties: { v: schema }, required: ["v"], $defs: { tree } });
const tree = { type: "object", properties: { kids: { type: "array", items: { $ref: "#/$defs/tree" } } } };
const tagged = (kind, more) => ({ type: "object", properties: { kind: { const: kind }, ...more }, required: ["kind"] });

describe.each(["hermes", "pythonic", "gemma4", "glm47", "deepseek_v4"])("in %s", (format) => {
  test.each([
    [{ type: ["integer", "null"] }, [1, -20, null], [1.5, "one", true]],
    [{ type: "integer", minimum: -12, exclusiveMaximum: 305 }, [-12, 0, 99, 304], [-13, 305, 1000]],
    [{ type: "number", exclusiveMinimum: 0, maximum: 1 }, [0.001, 0.5, 1], [0, -0.5, 1.5]],
    [{ type: "string", minLength: 2, maxLength: 3 }, ["ab", "é語c"], ["a", "abcd"]],
    [{ type: "string", minLength: 1 }, ["<", "long enough"], [""]],
    [{ enum: ["a b", 'q"\\', 2, null] }, ["a b", 'q"\\', 2, null], ["a", 3]],
    [{ const: { k: [1, "v"] } }, [{ k: [1, "v"] }], [{ k: [1] }, {}]],
    [
      { type: "array", items: { type: "boolean" }, minItems: 1, maxItems: 2 },
      [[true], [false, true]],
      [[], [1], [true, true, true]],
    ],
    [
      { type: "array", prefixItems: [{ type: "string" }, { type: "integer" }], items: false },
      [["a", 1], ["a"]],
      [[1], ["a", 1, 2]],
    ],
    [{ type: "object", additionalProperties: { type: "integer" } }, [{}, { a: 1, b: 2 }], [{ a: "x" }]],
    [
      { properties: { a: { type: "string" } }, additionalProperties: { type: "integer" } },
      [{ ab: 1, a: "x" }],
      [{ a: 1 }],
    ],
    [{ $ref: "#/$defs/tree" }, [{ kids: [{ kids: [{}] }, {}] }], [{ kids: [{ kids: [1] }] }]],
    [
      { allOf: [tagged("a"), { properties: { n: { type: "null" } }, required: ["n"] }] },
      [{ n: null, kind: "a" }],
      [{ kind: "a" }],
    ],
    [
      { oneOf: [tagged("a", { n: { type: "integer" } }), tagged("b")] },
      [{ kind: "a", n: 1 }, { kind: "b" }],
      [{ kind: "b", n: 1 }],
    ],
    [{}, ["x", 1.5, [null, { a: {} }]], []],
  ])("%j is enforced", async (schema, right, wrong) => {
    const { grammar, warnings } = grammarFor(holding(schema), format);
    const accepts = await acceptor(grammar);
    const takes = (v) => accepts(writeCalls([{ name: "f", arguments: { v } }], { format }));
    expect([...right, ...wrong].filter(takes)).toEqual(right);
    expect(warnings).toEqual([]);
  });
});

const call = (values, name = "f") => `<tool_call>{"name": ${JSON.stringify(name)}, "arguments": ${values}}</tool_call>`;

test("a few keys come in any order, each once", async () => {
  const accepts = await acceptor(grammarFor({ properties: { a: {}, b: {}, c: {} }, required: ["b"] }).grammar);
  const replies = ['{"c": 1, "b": 1, "a": 1}', '{"b": 1}', '{"b": 1, "b": 1}', '{"a": 1, "c": 1}'];
  expect(replies.map((values) => accepts(call(values)))).toEqual([true, true, false, false]);
});

test("among many keys, an optional one may still come before or after any other", async () => {
  const properties = Object.fromEntries([..."abcdefghij"].map((key) => [key, {}]));
  const accepts = await acceptor(grammarFor({ properties, required: ["e"] }).grammar);
  expect(['{"j": 1, "e": 1, "a": 1}', '{"j": 1, "a": 1}'].map((values) => accepts(call(values)))).toEqual([
    true,
    false,
  ]);
});

test("a Zod schema is read", async () => {
  const { grammar, warnings } = grammarFor(
    z.object({ n: z.int(), more: z.record(z.string(), z.boolean()).optional() }),
  );
  const accepts = await acceptor(grammar);
  expect(['{"n": -7, "more": {"a": true}}', '{"n": 9007199254740992}'].map((values) => accepts(call(values)))).toEqual([
    true,
    false,
  ]);
  expect(warnings).toEqual([]);
});

test.each([
  [{ type: "string", pattern: "(?<=a" }, "pattern", '"x"', "1"],
  [{ type: "string", format: "uri" }, "format", '"x"', "1"],
  [{ type: "integer", multipleOf: 5 }, "multipleOf", "3", '"x"'],
  [{ type: "string", maxLength: 1e9 }, "a maxLength over 256", '"x"', "1"],
  [{ type: "number", minimum: 0.5 }, "the bound 0.5 exactly", "0.25", "-1"],
  [{ oneOf: [{ type: "number" }, { type: "integer" }] }, "that only one of oneOf fits", "1", '"x"'],
  [{ $ref: "#/nowhere" }, "a $ref that leads nowhere", "[1]", "oops"],
  [{ type: "str" }, 'the type "str"', "[1]", "oops"],
  [{ enum: [] }, "a schema that no value here can fit", "[1]", "oops"],
])("%j is loosened, and reported", async (schema, what, taken, refused) => {
  const { grammar, warnings } = grammarFor(holding(schema));
  expect(warnings).toEqual([`loosened: The grammar does not enforce ${what} at "f".v.`]);
  const accepts = await acceptor(grammar);
  expect([taken, refused].map((value) => accepts(call(`{"v": ${value}}`)))).toEqual([true, false]);
});

test("names, keys and constants stay text", async () => {
  const text = '" | [^x]*\nroot ::= "\\ \x01a \u2028 # {name} \ud800';
  const { grammar } = grammarFor(
    { properties: { [text]: { const: text } }, additionalProperties: false },
    "hermes",
    text.slice(0, -1),
  );
  const accepts = await acceptor(grammar);
  expect(accepts(call(JSON.stringify({ [text]: text }), text.slice(0, -1)))).toBe(true);
  expect(accepts(call("{}", ""))).toBe(false);
});

test("what a format cannot write is left out, and reported", () => {
  const warnings = [];
  const parameters = { properties: { "a>b": {}, c: { enum: ["ok", "</parameter>"] } } };
  const tools = [{ name: "two words" }, { name: "f", parameters }];
  const grammar = toGbnf({ format: "qwen3_coder", tools, onWarning: (warning) => warnings.push(warning) });
  expect(grammar).not.toMatch(/two words|a>b/);
  expect(warnings).toEqual(
    ['the key "a>b"', '"</parameter>" at "f".c', 'the tool "two words"'].map((part) => ({
      code: "left-out",
      message: expect.stringContaining(part),
    })),
  );
});

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const keyed = (count, make) => Object.fromEntries(times(count, (at) => [`k${at}`, make(at)]));
const nested = (depth, wrap) => times(depth, () => 0).reduce(wrap, { type: "string" });
const next = (at) => ({ $ref: `#/$defs/k${at + 1}` });
const cyclic = { type: "object", properties: {} };
cyclic.properties.self = cyclic;

describe.each(["hermes", "minimax_m3"])("in %s, a grammar stays under 1 MB", (format) => {
  test.each(
    Object.entries({
      "deep objects": () => nested(50_000, (inner) => holding(inner)),
      "deep choices": () => holding(nested(50_000, (inner) => ({ anyOf: [inner, { type: "null" }] }))),
      "a deep constant": () => holding({ const: nested(50_000, (inner) => [inner]) }),
      "many keys": () => ({ properties: keyed(100_000, () => ({ type: "string" })) }),
      "many wide objects": () => ({
        properties: keyed(500, () => ({ properties: keyed(500, (at) => ({ const: at })) })),
      }),
      "long keys": () => ({ properties: { ["k".repeat(2e6)]: {} } }),
      "keys of control characters": () => ({
        properties: keyed(9, (at) => ({ properties: { ["\x01".repeat(9e4) + at]: {} } })),
      }),
      "a long enum": () => holding({ enum: times(300_000, String) }),
      "many bounds": () => ({
        properties: keyed(500, (at) => ({
          anyOf: times(200, (n) => ({ type: "number", minimum: -1e15 - n, maximum: 1e15 + at })),
        })),
      }),
      "choices that multiply": () =>
        holding({ allOf: times(40, (at) => ({ anyOf: [{ minimum: at }, { maximum: -at }] })) }),
      "references that double": () => ({
        ...holding(next(-1)),
        $defs: keyed(60, (at) => ({ anyOf: [next(at), next(at)] })),
      }),
      "a long chain of references": () => ({ ...holding(next(-1)), $defs: keyed(100_000, next) }),
      "open objects": () => ({
        properties: keyed(500, (at) => ({ properties: { [`${at}`.repeat(200)]: {} }, additionalProperties: true })),
      }),
      "a cycle of objects": () => cyclic,
      nonsense: () => ({
        properties: { a: 7, b: { type: 7, enum: 7, items: 7, required: [7, {}], anyOf: [7], maxItems: -1 } },
      }),
    }),
  )("with %s", async (_, make) => {
    const { grammar, warnings } = grammarFor(make(), format);
    expect(grammar.length).toBeLessThan(1e6);
    expect(warnings.length).toBeLessThanOrEqual(100);
    await assertReadable(grammar);
  });
});
