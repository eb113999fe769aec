import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import * as z3 from "zod/v3";
import { findTool } from "../../bindings/tools/definitions.ts";
import { listTools } from "../../bindings/tools/list.ts";
import { ToolSchemas } from "../../bindings/tools/schema.ts";

const namespace = (name, ...names) => ({
  type: "namespace",
  name,
  tools: names.map((name) => ({ type: "function", name })),
});

describe("tools in namespaces", () => {
  const tools = [namespace("crm", "lookup", "close", "open"), namespace("mcp__maps__", "lookup"), { name: "open" }];

  test("are shown by their own names, unless those are shared", () => {
    expect(listTools(tools).map(({ name }) => name)).toEqual([
      "crm__lookup",
      "close",
      "crm__open",
      "mcp__maps__lookup",
      "open",
    ]);
  });

  test("are found by the names that they are shown by", () => {
    for (const { name, ownName, namespace } of listTools(tools))
      expect(findTool(tools, name)).toMatchObject({ ownName, namespace });
  });

  test.each(["close", "crm__close", "crm.close"])("are found as %s", (name) => {
    expect(findTool(tools, name)).toMatchObject({ ownName: "close", namespace: "crm" });
  });

  test.each(["lookup", "crm", "maps.lookup"])("are not guessed from %s", (name) => {
    expect(findTool(tools, name)).toBeUndefined();
  });

  test("are checked", () => {
    expect(() => listTools([{ type: "namespace", name: "n", tools: [null] }])).toThrow(
      "tool 0 of tools[0] must be an object",
    );
  });
});

test("a list gives each named tool's kind, description and JSON Schema", () => {
  const gemini = { type: "OBJECT", properties: { type: { type: "ARRAY", items: { type: "STRING", nullable: true } } } };
  const tools = [
    { type: "web_search" },
    { type: "bash_20250124", name: "bash" },
    { type: "custom", name: "patch", description: "Edits files." },
    { functionDeclarations: [{ name: "tag", parameters: gemini }] },
  ];
  expect(listTools(tools)).toMatchObject([
    { name: "bash", kind: "provider", parameters: undefined },
    {
      name: "patch",
      kind: "custom",
      description: "Edits files.",
      parameters: { properties: { input: { type: "string" } } },
    },
    {
      name: "tag",
      kind: "function",
      parameters: { type: "object", properties: { type: { type: "array", items: { type: ["string", "null"] } } } },
    },
  ]);
});

test.each([
  ["Zod 3", z3.object({ a: z3.string() })],
  ["Valibot", v.object({ a: v.string() })],
  ["a bare Zod shape", { a: z.string() }],
  ["a promise", { jsonSchema: Promise.resolve({}) }],
  ["a function that throws", () => JSON.parse("{")],
])("%s is reported as unreadable, once for each stream", (_what, inputSchema) => {
  const codes = [];
  const schemas = new ToolSchemas(64, ({ code }) => codes.push(code));
  const tools = { f: { inputSchema }, g: {} };
  for (const name of ["f", "g", "f"]) expect(schemas.startCall(findTool(tools, name))).toBeUndefined();
  listTools(tools, ({ code }) => codes.push(`listed ${code}`));
  expect(codes).toEqual(["unreadable-schema", "listed unreadable-schema"]);
});

test.each([
  [{}, false, false],
  [{ properties: { a: {} }, additionalProperties: false }, true, false],
  [{ $ref: "#/$defs/b", $defs: { b: { properties: { a: {} }, additionalProperties: {} } } }, true, true],
  [{ anyOf: [{ patternProperties: { "^a": {} } }] }, false, true],
])("%j declares a parameter: %s; takes more keys: %s", (parameters, declares, takesMore) => {
  const path = new ToolSchemas(64, () => {}).startCall(findTool({ f: { parameters } }, "f"));
  expect([path.declares("a"), path.declaresParameters, path.takesMoreKeys]).toEqual([declares, declares, takesMore]);
});
