import { jsonSchema, tool, zodSchema } from "ai";
import { parse } from "toolsift";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import * as z3 from "zod/v3";
import { coderCall, element, elementsCall, hermesCall, parameter, toolWith } from "../support/calls.ts";
import { complete, expectError, inAnyChunking, text } from "../support/outcomes.ts";

const argumentsOf = (input, options) => inAnyChunking(input, options).map((call) => JSON.parse(call.arguments));
const read = (value, tools) => argumentsOf(coderCall(parameter("a", value)), { format: "qwen3_coder", tools })[0].a;

const string = { type: "string" };
const integer = { type: "integer" };

describe("a tool's schema is found", () => {
  const schema = { type: "object", properties: { a: string } };
  const zod = z.object({ a: z.string() });

  test.each([
    ["OpenAI Chat", [{ type: "function", function: { name: "f", parameters: schema } }]],
    ["OpenAI Responses", [{ type: "web_search" }, { type: "function", name: "f", parameters: schema }]],
    ["Anthropic", [{ name: "f", input_schema: schema }]],
    ["MCP", [{ name: "g" }, { name: "f", inputSchema: schema }]],
    ["a record keyed by name", { g: {}, f: { parameters: schema } }],
    ["the AI SDK's jsonSchema", { f: tool({ inputSchema: jsonSchema(schema) }) }],
    ["the AI SDK with Zod", { f: tool({ inputSchema: zod }) }],
    ["a list with Zod", [{ name: "f", parameters: zod }]],
    ["the AI SDK's lazy schema", { f: tool({ inputSchema: () => zodSchema(zod) }) }],
    [
      "the AI SDK's wrapper of Zod 3",
      { f: { inputSchema: zodSchema(z3.object({ a: z3.string().optional().nullable() })) } },
    ],
    ["Zod with a date", { f: { inputSchema: z.object({ a: z.string(), when: z.date() }) } }],
    ["LangChain", [{ name: "f", schema: zod }]],
    [
      "Gemini",
      [
        { googleSearch: {} },
        {
          functionDeclarations: [{ name: "f", parameters: { type: "OBJECT", properties: { a: { type: "STRING" } } } }],
        },
      ],
    ],
    ["Gemini with JSON Schema", [{ function_declarations: [{ name: "f", parametersJsonSchema: schema }] }]],
    ["Bedrock", [{ toolSpec: { name: "f", inputSchema: { json: schema } } }, { cachePoint: { type: "default" } }]],
    [
      "a Responses namespace",
      [{ type: "namespace", name: "n", tools: [{ type: "function", name: "f", parameters: schema }] }],
    ],
    ["Anthropic, which calls it custom", [{ type: "custom", name: "f", input_schema: schema }]],
  ])("in the shape of %s", (_shape, tools) => {
    expect(read("7", tools)).toBe("7");
  });

  test("through Zod's unions, optional values, transforms and recursion", () => {
    const tree = z.lazy(() => z.union([z.string(), z.array(tree)]));
    const values = (a) => ["7", "null", "[]"].map((value) => read(value, { f: { inputSchema: z.object({ a }) } }));
    expect(values(z.string().nullish())).toEqual(["7", null, "[]"]);
    expect(values(z.string().transform(Number))).toEqual(["7", "null", "[]"]);
    expect(values(tree)).toEqual(["7", "null", []]);
  });

  test("as one string, for a custom tool", () => {
    const options = { format: "qwen3_coder", tools: [{ type: "custom", name: "f" }] };
    expect(argumentsOf(coderCall(parameter("input", "[1]")), options)).toEqual([{ input: "[1]" }]);
  });

  test("anew for each call", () => {
    const tools = { f: { parameters: schema }, g: { parameters: { properties: { a: integer } } }, h: {} };
    const input = ["f", "g", "f", "h"].map((name) => coderCall(parameter("a", 7), name)).join("");
    expect(argumentsOf(input, { format: "qwen3_coder", tools })).toEqual([{ a: "7" }, { a: 7 }, { a: "7" }, { a: 7 }]);
  });
});

describe("a tool is known", () => {
  const segments = (name, tools) =>
    inAnyChunking(hermesCall("{}", name), { format: "hermes", tools, unknownTools: "text" });

  test("as an OpenAI custom tool", () => {
    expect(segments("f", [{ type: "custom", custom: { name: "f" } }])).toMatchObject([complete("f", "{}")]);
  });

  test.each(["constructor", "__proto__", "toString"])("by no inherited name such as %s", (name) => {
    expect(segments(name, { f: {} })).toEqual([text(hermesCall("{}", name))]);
  });
});

describe("a bare value", () => {
  test.each([
    [integer, "2.0", 2],
    [integer, "1.5e1", 15],
    [integer, "100e-2", 1],
    [integer, "15e-1", "15e-1"],
    [integer, "2.5", "2.5"],
    [{ type: "number" }, "2.5", 2.5],
    [{ type: "boolean" }, "True", true],
    [{ type: ["boolean", "string"] }, "True", "True"],
    [{ type: ["boolean", "string"] }, "true", true],
    [{ type: "array" }, "['x', None]", ["x", null]],
    [{ type: "array" }, "{}", "{}"],
    [{ type: "string", nullable: true }, "null", null],
    [{ enum: ["1", "2"] }, "1", "1"],
    [{ enum: ["1", null] }, "null", null],
    [{ enum: [[1], 2.5] }, "[1]", [1]],
    [{ const: "1" }, "1", "1"],
    [{ anyOf: [string, { type: "null" }] }, "1", "1"],
    [{ oneOf: [string, integer] }, "true", "true"],
    [{ allOf: [{ type: ["string", "integer"] }, string] }, "1", "1"],
    [{ allOf: [integer, string] }, "1", 1],
    [{ anyOf: [{ not: {} }, string] }, "1", "1"],
    [{ anyOf: [false, string] }, "1", "1"],
    [{ not: { type: "number" } }, "1", "1"],
    [{ type: ["integer", "string"], not: { const: 2 } }, "1", 1],
    [{ type: "unheard-of" }, "1", 1],
    [{ $ref: "other.json#/$defs/a" }, "1", 1],
    [{ $ref: "#/missing/a" }, "1", 1],
    [{ type: 5, enum: "x", anyOf: {}, allOf: [null], $ref: 3 }, "1", 1],
    [true, "1", 1],
  ])("with the schema %j, written %s, is %j", (schema, written, value) => {
    expect(read(written, toolWith({ a: schema }))).toEqual(value);
  });

  test.each([
    ["a/b~c", "a~1b~0c"],
    ["a b", "a%20b"],
    ["100%", "100%"],
  ])("follows a $ref to %j", (name, step) => {
    expect(read("7", toolWith({ a: { $ref: `#/$defs/${step}` } }, { $defs: { [name]: string } }))).toBe("7");
  });

  test.each([
    ["Zip", { $id: "Zip" }, {}],
    ["#zip", { $anchor: "zip" }, {}],
    ["#zip", { $id: "#zip" }, {}],
    ["zip", { $id: "https://a.example/zip" }, { $id: "https://a.example/order" }],
    ["https://a.example/order#/$defs/zip", {}, { $id: "https://a.example/order" }],
  ])("follows the $ref %j to %j", ($ref, names, root) => {
    expect(read("7", toolWith({ a: { $ref } }, { ...root, $defs: { zip: { ...names, ...string } } }))).toBe("7");
  });

  test("follows the patternProperties that its key matches", () => {
    const tools = toolWith({}, { patternProperties: { "^s_": string, "^n_": integer }, additionalProperties: string });
    const input = coderCall(["s_a", "n_a", "b"].map((key) => parameter(key, 7)).join(""));
    expect(argumentsOf(input, { format: "qwen3_coder", tools })).toEqual([{ s_a: "7", n_a: 7, b: "7" }]);
  });

  test.each(["^(a+)+$", `^${"a*".repeat(30)}$`, "("])(
    "may have the type of the pattern %j, which is not run",
    (pattern) => {
      const key = `${"a".repeat(60)}!`;
      const tools = toolWith({}, { patternProperties: { [pattern]: string } });
      expect(argumentsOf(coderCall(parameter(key, 7)), { format: "qwen3_coder", tools })).toEqual([{ [key]: "7" }]);
    },
  );

  test("does not have its schema walked again", () => {
    let reads = 0;
    const counted = new Proxy({ enum: ["7"] }, { get: (target, key) => ++reads && target[key] });
    const tools = toolWith({}, { anyOf: [counted, { additionalProperties: { $ref: "#/anyOf/0" } }] });
    const readsFor = (values) => {
      reads = 0;
      const parameters = Array.from({ length: values }, (_, at) => parameter(`k${at}`, 7));
      expect(parse(coderCall(parameters.join("")), { format: "qwen3_coder", tools }).toolCalls[0].arguments).toContain(
        '"7"',
      );
      return reads;
    };
    expect(readsFor(100)).toBe(readsFor(1));
  });

  test("follows additionalProperties, only where no property is declared", () => {
    expect(read("7", toolWith({}, { additionalProperties: string }))).toBe("7");
    expect(read("7", toolWith({ a: integer }, { additionalProperties: string }))).toBe(7);
  });

  test("may have the type that any branch of the arguments gives it", () => {
    const tools = toolWith({}, { anyOf: [{ properties: { a: string } }, { properties: { a: { type: "null" } } }] });
    expect([read("7", tools), read("null", tools)]).toEqual(["7", null]);
  });

  test("in nested elements follows the schema at its own depth", () => {
    const tools = toolWith({ a: integer, list: { type: "array", items: { properties: { a: string } } } });
    const input = elementsCall(element("list", element("item", element("a", 7))) + element("a", 7));
    expect(argumentsOf(input, { format: "minimax_m3", tools })).toEqual([{ list: [{ a: "7" }], a: 7 }]);
  });

  test.each([
    ["prefixItems", { prefixItems: [string, integer], items: string }],
    ["a list under items", { items: [string, integer], additionalItems: string }],
    ["a branch", { anyOf: [{ type: "null" }, { prefixItems: [string, integer], items: string }] }],
  ])("in a tuple follows the schema at its own position, given by %s", (_, tuple) => {
    const tools = toolWith({ rows: { type: "array", items: tuple } });
    const row = element("item", element("item", 7).repeat(4));
    const rows = Array(2).fill(["7", 7, "7", "7"]);
    const input = elementsCall(element("rows", row + row)).repeat(2);
    expect(argumentsOf(input, { format: "minimax_m3", tools })).toEqual([{ rows }, { rows }]);
  });
});

test("a type stated in a tag that a value quotes does not hold for the next value", () => {
  const tag = (rest) => `<｜DSML｜parameter name=${rest}>`;
  const close = "</｜DSML｜parameter>";
  const parameters = `${tag('"a" string="true"')}x ${tag('"z" string="true"')} y${close}${tag('"n"')}7${close}`;
  const input = `<｜DSML｜tool_calls><｜DSML｜invoke name="f">${parameters}</｜DSML｜invoke></｜DSML｜tool_calls>`;
  const tools = toolWith({ a: { type: "string" }, n: { type: "integer" } });
  expect(JSON.parse(parse(input, { format: "deepseek_v4", tools }).toolCalls[0].arguments).n).toBe(7);
});

test.each([
  ["unreadable-schema", { f: { inputSchema: z3.object({ a: z3.string() }) } }],
  ["limit", toolWith({ a: { anyOf: [{ anyOf: [{ anyOf: [string] }] }] } })],
])("a schema that is not read in full gives one warning, %s", (code, tools) => {
  const warnings = [];
  const options = {
    format: "hermes",
    tools,
    limits: { schemaDepth: 2 },
    onWarning: (each) => warnings.push(each),
  };
  parse(coderCall(parameter("a", 7)).repeat(2), options);
  expect(warnings).toEqual([{ code, message: expect.stringContaining('"f"') }]);
});

test.each([
  ["Zod 3", z3.object({ version: z3.string() })],
  ["Valibot", v.object({ version: v.string() })],
])("a schema of %s is refused where only it could tell a string from a number", (_name, inputSchema) => {
  const create = (options) => () => parse("", { tools: { f: { inputSchema } }, ...options });
  for (const format of ["qwen3_coder", "glm47", "minimax_m3"])
    expectError(create({ format }), "invalid-tools", 'The schema of the tool "f" cannot be read');
  for (const options of [{ format: "hermes" }, { format: "deepseek_v4" }, { format: "glm47", toolCalls: false }])
    expect(create(options)).not.toThrow();
});
