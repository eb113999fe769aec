import fc from "fast-check";
import { createTemplate } from "toolsift/template";
import { describe, expect, test } from "vitest";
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

test.each([
  ["raises", '{{ raise_exception("Too rude") }}', /failed: Too rude/],
  ["loops for too long", "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", /too long/],
  ["makes a huge range", "{{ range(10 ** 9) }}", /at most 100000 items/],
  ["recurses without end", "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", /call stack/],
  [
    "doubles a list",
    "{% set n = namespace(l=[1]) %}{% for _ in range(99) %}{% set n.l = n.l + n.l %}{% endfor %}",
    /too long/,
  ],
  [
    "doubles a string",
    "{% set n = namespace(s='x') %}{% for _ in range(22) %}{% set n.s = n.s ~ n.s %}{% endfor %}{{ n.s | list }}",
    /too long/,
  ],
])("a template that %s is stopped with a typed error", (_, source, message) => {
  const template = createTemplate(source + everyMessage);
  expect(() => template.render({ messages })).toThrow(failure("template-refused", message));
  expect(template.format).toBeUndefined();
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

// The expected texts are those of Python's jinja2, but for the time of day.
test.each([
  [
    "{{ true }} {{ none }} {{ [1, 'a', {'k': none}] }} {{ \"it's\" | list }}",
    `True None [1, 'a', {'k': None}] ['i', 't', "'", 's']`,
  ],
  ["{{ none | string }} {{ 'a' ~ none ~ true }} {{ missing | length }}{{ missing | trim }}", "None aNoneTrue 0"],
  ["[{{ '\\n\\n a\\n'.strip('\\n') }}]", "[ a]"],
  ["{{ '' == 0 }} {{ none == missing }} {{ [1] == [1] }} {{ 1 is sameas true }}", "False False True False"],
  ["{% for i in [1, 2] %}{% if i == 1 %}{% set x = 'a' %}{% endif %}[{{ x }}]{% endfor %}", "[a][]"],
  ["{% for i in [1, 2, 3] %}{{ i }}{% if i == 1 %}{% continue %}{% endif %}!{% break %}{% endfor %}.", "12!."],
  ["{% for k, v in {'items': 1}.items() %}{{ k }}{% endfor %} {{ {1: 'a'}[1] }} {{ {} is iterable }}", "items a True"],
  [
    "{{ '%s!' | format('a') }} {{ '<{}>'.format(1) }} {{ [2, 1] | min }} {{ ['a'] | map('upper') | join }}",
    "a! <1> 1 A",
  ],
  ["{{ dict(a=[1]) | tojson }} {% for a, b in [(1, 2)] %}{{ b }}{% endfor %} {{ '-' * 2 }}", '{"a": [1]} 2 --'],
  ["{% macro m() %}<{{ caller() }}>{% endmacro %}{% call m() %}a{% endcall %}", "<a>"],
  ["{{ strftime_now('%H:%M') }}", "00:00"],
])("%s runs as in Python", (source, expected) => {
  expect(createTemplate(source + everyMessage).render({ messages })).toBe(`${expected}Hi`);
});
