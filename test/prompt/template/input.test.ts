import fc from "fast-check";
import { createTemplate } from "toolsift/template";
import * as v from "valibot";
import { describe, expect, test, vi } from "vitest";
import * as z from "zod";
import { assistant, chatTemplate, tools, user } from "./templates.ts";

const failure = (code, message) =>
  expect.objectContaining({ name: "ToolsiftError", code, message: expect.stringMatching(message) });
const messages = [user("Hi")];
const everyMessage = "{% for m in messages %}{{ m.content }}{% endfor %}";

describe("a template as people have it", () => {
  const source = "{% for m in messages %}\n{{ m.role }}:\n{{ m.content }}\n{% endfor %}\n";

  test.each([
    ["source", source],
    ["source with a byte-order mark and CRLF", `\ufeff${source.replaceAll("\n", "\r\n")}`],
    ["a configuration", { chat_template: source }],
    ["a configuration's text", `\ufeff${JSON.stringify({ chat_template: source }, null, 2)}`],
    [
      "named templates",
      {
        chat_template: [
          { name: "rag", template: "{{ 1 }}" },
          { name: "default", template: source },
        ],
      },
    ],
  ])("%s", (_, given) => {
    expect(createTemplate(given).render({ messages })).toBe("user:\nHi\n");
  });

  test("the template named tool_use serves conversations with tools", () => {
    const template = createTemplate({ chat_template: { default: everyMessage, tool_use: chatTemplate() } });
    expect(template.render({ messages })).toBe("Hi");
    expect(template.render({ messages, tools })).toContain("<|turn|>tools");
    expect(template.format.calls).toHaveLength(1);
  });
});

test.each([
  [undefined, /must be Jinja source.*not undefined/],
  [new TextEncoder().encode(everyMessage), /not bytes/],
  ["", /no Jinja in it/],
  ["./chat_template.jinja", /no Jinja in it: "\.\/chat_template\.jinja"/],
  ["{% for m in messages %}", /not valid Jinja/],
  ["{{ if .System }}{{ .System }}{{ end }}", /Ollama's Go templates/],
  ['{"chat_template": "{{ x }}",}', /not valid JSON/],
  [{ eos_token: "</s>" }, /no chat_template.*chat_template\.jinja/],
  [{ chat_template: 7 }, /must be a string, but is 7/],
  [{ chat_template: [{ name: "rag", template: everyMessage }] }, /no template named "default"/],
  [`{{ 1 }}${" ".repeat(1e6)}`, /at most 1000000 characters/],
])("createTemplate refuses bad template %#", (given, message) => {
  expect(() => createTemplate(given)).toThrow(failure("invalid-template", message));
});

test.each([
  [{ bos: "<s>" }, "invalid-option", /"bos" is unknown.*bosToken/],
  [{ eosToken: 2 }, "invalid-option", /eosToken must be a string/],
  [{ controlTokens: "<s>" }, "invalid-option", /list of strings/],
  [{ format: "hermez" }, "unknown-format", /hermes/],
  [{ format: { call: [] } }, "invalid-format", /call/],
])("createTemplate refuses the options %j", (options, code, message) => {
  expect(() => createTemplate(everyMessage, options)).toThrow(failure(code, message));
});

const cyclic = { role: "user", content: "Hi" };
cyclic.self = cyclic;
const deep = JSON.parse(`${'{"a":'.repeat(1000)}1${"}".repeat(1000)}`);

test.each([
  ["no request", undefined, "invalid-option", /\{ messages, tools \}/],
  ["no messages", {}, "invalid-messages", /^messages: /],
  ["an empty list", { messages: [] }, "invalid-messages", /at least one/],
  ["an unknown role", { messages: [{ role: "narrator", content: "Hi" }] }, "invalid-messages", /^messages\[0\]\.role/],
  ["a number as content", { messages: [user(7)] }, "invalid-messages", /^messages\[0\]\.content: expected a string/],
  [
    "an image",
    { messages: [user([{ type: "image_url", image_url: { url: "x" } }])] },
    "invalid-messages",
    /content\[0\].*only text/,
  ],
  [
    "a call with no name",
    { messages: [assistant("", { function: {} })] },
    "invalid-messages",
    /tool_calls\[0\]\.function\.name/,
  ],
  [
    "a user's call",
    { messages: [{ ...assistant("", { function: { name: "f" } }), role: "user" }] },
    "invalid-messages",
    /only an assistant/,
  ],
  [
    "a legacy call",
    { messages: [{ ...assistant(""), function_call: { name: "f" } }] },
    "invalid-messages",
    /send tool_calls/,
  ],
  ["a cycle", { messages: [cyclic] }, "invalid-messages", /not JSON data/],
  [
    "a schema nested too deeply",
    { messages, tools: [{ name: "f", parameters: deep }] },
    "invalid-messages",
    /^tools: nested more than 100/,
  ],
  ["tools that are no list", { messages, tools: "book" }, "invalid-tools", /must be a list/],
  ["a tool with no name", { messages, tools: [{ type: "web_search" }] }, "invalid-tools", /tools\[0\]/],
  ["a reserved variable", { messages, namespace: 1 }, "template-refused", /namespace/],
])("render refuses %s", (_, request, code, message) => {
  expect(() => createTemplate(chatTemplate()).render(request)).toThrow(failure(code, message));
});

test("tools are read in any shape that the parser takes", () => {
  const parameters = { type: "object", properties: { place: { type: "string" } } };
  const render = (given) => createTemplate(chatTemplate()).render({ messages, tools: given });
  const expected = render([{ type: "function", function: { name: "book", parameters } }]);
  expect(render({ book: { inputSchema: parameters } })).toBe(expected);
  expect(render([{ functionDeclarations: [{ name: "book", parameters }] }])).toBe(expected);
  expect(render([{ toolSpec: { name: "book", inputSchema: { json: parameters } } }])).toBe(expected);
  expect(render([{ name: "book", inputSchema: z.object({ place: z.string() }) }])).toContain(
    '"properties": {"place": {"type": "string"}}',
  );
  expect(() => render([{ name: "book", inputSchema: v.object({}) }])).toThrow(
    failure("invalid-tools", /"book".*JSON Schema/),
  );
});

test("variables are read as JSON would carry them, and the request is left as it was", () => {
  const documents = Object.freeze([Object.freeze({ at: new Date(0), gone: undefined, run() {}, text: "<|over|>" })]);
  const prompt = createTemplate(chatTemplate({ head: "{{ documents | tojson }}" })).render({ messages, documents });
  expect(prompt).toContain('[{"at": "1970-01-01T00:00:00.000Z", "text": "<\u200b|over|>"}]');
});

describe("BOS and EOS", () => {
  const source = chatTemplate({ head: "{{ bos_token }}", end: "{{ eos_token }}" });

  test.each([
    ["a bare template", source, {}, ["bos_token", "eos_token"]],
    ["one option", source, { eosToken: "</s>" }, ["bos_token"]],
    ["a model that has none", { chat_template: source, bos_token: null }, { eosToken: "" }, []],
    ["a template that writes neither", chatTemplate({ head: "{% set unused = bos_token %}" }), {}, []],
  ])("that are missing from %s are listed", (_, given, options, missing) => {
    expect(createTemplate(given, options).missingTokens).toEqual(missing);
  });

  test("are reported on the console, once, to a caller who does not listen", () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const template = createTemplate(source, { eosToken: "</s>" });
    template.render({ messages }, { onWarning() {} });
    template.render({ messages, bos_token: "<s>" });
    expect(warn).not.toHaveBeenCalled();
    template.render({ messages });
    template.render({ messages });
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/bos_token.*bosToken/)]]);
    warn.mockRestore();
  });
});

test("a damaged template gives a typed error or a result, and never another error", () => {
  const source = chatTemplate();
  const edit = fc.tuple(
    fc.nat(source.length),
    fc.nat(3),
    fc.constantFrom("", "<", "{name}", "]", "\n", "{{ m }}", "$&", "<|over|>"),
  );
  const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 2 }), (edits) => {
    const damaged = edits.reduce(
      (text, [at, length, put]) => text.slice(0, at) + put + text.slice(at + length),
      source,
    );
    try {
      const template = createTemplate(damaged);
      expect(template.formatReason).toMatch(/\.$/);
      expect(template.render({ messages, tools })).toContain("Hi");
    } catch (error) {
      expect(error).toEqual(failure(expect.stringMatching(/^(invalid-template|template-refused)$/), /./));
    }
  });
  fc.assert(property, { seed: 15, numRuns: 100 });
});
