// What test/cases cannot pin: the names of repairs and problems, warnings, and options that need more than one parser.
import { createParser, getFormat, parse, reasoningFormatNames } from "toolsift";
import * as core from "toolsift/core";
import { hermes, mistral } from "toolsift/formats";
import { describe, expect, test } from "vitest";
import { hermesCall } from "../support/calls.ts";
import { read, spansIn } from "../support/markdown.ts";
import { reasoning, text } from "../support/outcomes.ts";

const tools = [{ name: "f", parameters: { properties: { s: { type: "string" }, n: { type: "integer" } } } }];
const callIn = (output, options) => parse(output, { format: "hermes", tools, ...options }, "stop").toolCalls[0];
const glm = (body) => [`<tool_call>f${body}</tool_call>`, { format: "glm47" }];

const REPAIRS = {
  "control-character": [hermesCall('{"s": "a\nb"}')],
  "invalid-escape": [hermesCall('{"s": "\\d"}')],
  "single-quotes": [hermesCall(`{"s": 'a'}`)],
  "python-keyword": [hermesCall('{"s": None}')],
  "trailing-comma": [hermesCall('{"n": 1,}')],
  "unquoted-key": [hermesCall("{n: 1}")],
  tuple: [hermesCall('{"a": (1, 2)}')],
  "missing-bracket": ['<tool_call>{"name": "f", "arguments": {}</tool_call>'],
  "extra-bracket": [hermesCall("{}}")],
  "missing-closer": ['<tool_call>{"name": "f"}<tool_call>'],
  "missing-value-closer": glm("<arg_key>s</arg_key><arg_value>a"),
  "missing-tag": glm("<arg_key>s</arg_key>a</arg_value>"),
  "stray-tag": glm("</arg_value>"),
  "missing-wrapper": ["<function=f></function>", { format: "qwen3_coder" }],
  "respelt-name": glm('<arg_key>"s"</arg_key><arg_value>a</arg_value>'),
  "key-alias": ['<tool_call>{"tool": "f", "arguments": {}}</tool_call>'],
  "joined-member": [hermesCall('{}, "n": 1')],
  "left-out-member": [hermesCall('{}, "why": 1')],
  "wrapped-arguments": [hermesCall('{"input": {"n": 1}}')],
  "missing-quote": [hermesCall('{"s": "a, "n": 1}'), { lenient: true }],
  "unescaped-quote": [hermesCall('{"s": "a "b" c"}'), { lenient: true }],
  "unmarked-call": ["[f(n=1)]", { lenient: true }],
};

describe("an end event", () => {
  test.each(Object.entries(REPAIRS))("names the repair %s", (name, [output, options]) => {
    expect(callIn(output, options)).toMatchObject({ status: "complete", repaired: true, repairs: [name] });
  });

  test("has the repairs that the docs list", () => {
    const section = read("docs/parsing.md").split("## Repairs")[1].split("\n#")[0];
    const listed = section.match(/^- .*?:/gm).flatMap(spansIn);
    expect(listed.sort()).toEqual(Object.keys(REPAIRS).sort());
  });

  test("of a sound call names no repair, under lenient too", () => {
    expect(callIn(hermesCall('{"s": "a \\"b\\", n: c"}'), { lenient: true })).not.toHaveProperty("repairs");
  });

  test.each([
    ["expected-value", '"n": x}}', hermesCall('{"n": x}')],
    ["not-an-object", "]}", hermesCall("[]")],
    ["no-arguments", ', "why": [1]', '<tool_call>{"name": "f", "why": [1]}</tool_call>'],
    ["missing-value", "<arg_key>s</arg_key>", ...glm("<arg_key>s</arg_key>")],
    ["unexpected-text", " oops", '<tool_call>{"name": "f"} oops</tool_call>'],
    ["unfinished", ', "s', '<tool_call>{"name": "f", "arguments": {"n": 1}, "s'],
  ])("gives the problem code %s, and the rest", (problemCode, rest, output, options) => {
    expect(callIn(output, options)).toMatchObject({
      status: "malformed",
      problemCode,
      raw: expect.stringContaining(rest),
    });
  });
});

describe("onWarning", () => {
  function warningsOf(output, options) {
    const warnings = [];
    parse(output, {
      format: "hermes",
      ...options,
      onWarning: ({ code, message }) => warnings.push(`${code}: ${message}`),
    });
    return warnings;
  }

  test.each([
    ["nameLength", 2, hermesCall("{}", "long")],
    ["nameLength", 2, `<tool_call><function=${"x".repeat(100)}>`],
    ["keyLength", 3, hermesCall("{}")],
    ["nesting", 1, '<tool_call>{"arguments": {"a": []}, "name": "f"}'],
    ["nesting", 1, "<tool_call><function=f><parameter=a>[[]]</parameter>"],
    ["held", 1024, `<tool_call>{"a": "${"x".repeat(2000)}`],
    ["calls", 1, hermesCall("{}").repeat(3)],
  ])("hears once of limits.%s, when it ends no call", (limit, value, output) => {
    expect(warningsOf(output, { limits: { [limit]: value } })).toEqual([
      expect.stringMatching(`^limit: .*limits.${limit}`),
    ]);
    expect(warningsOf(output)).toEqual([]);
  });

  test("hears of a member that is left out, but not of an id or type", () => {
    const output =
      '<tool_call>{"type": "function", "id": "1", "why": 1, "name": "f", "arguments": {}, "arguments": {}}';
    expect(warningsOf(output, { tools })).toEqual([
      expect.stringMatching(/^member-left-out: .*"why"/),
      expect.stringMatching(/^member-left-out: .*"arguments"/),
    ]);
  });
});

describe("reasoningFormat", () => {
  test.each(reasoningFormatNames)("%s leaves the format's calls as they are", (reasoningFormat) => {
    expect(callIn(hermesCall('{"n": 1}'), { reasoningFormat, startInReasoning: false }).arguments).toBe('{"n":1}');
  });

  test("brings the messages of a format whose reasoning is one", () => {
    const output = "<|channel|>analysis<|message|>A<|end|><|start|>assistant<|channel|>final<|message|>B";
    expect(parse(output, { format: "hermes", reasoningFormat: "gpt-oss" }).segments).toEqual([
      reasoning("A"),
      text("B"),
    ]);
  });

  test("may leave reasoning in the text", () => {
    expect(parse("<think>A</think>B", { format: "minimax_m2", reasoningFormat: "minimax-append-think" }).content).toBe(
      "<think>A</think>B",
    );
  });

  test("is a format object in toolsift/core", () => {
    expect(core.parse("[THINK]A[/THINK]B", { format: hermes, reasoningFormat: mistral }).reasoning).toBe("A");
    expect(() => core.parse("", { format: hermes, reasoningFormat: "qwen3" })).toThrow(/format object/);
  });

  test.each([
    ["deepseek-r2", "unknown-format"],
    ["toString", "unknown-format"],
    [1, "invalid-option"],
  ])("refuses %j", (reasoningFormat, code) => {
    expect(() => createParser({ format: "hermes", reasoningFormat })).toThrow(expect.objectContaining({ code }));
  });
});

describe("held input", () => {
  test("includes a call that may yet be a draft, and what follows it", () => {
    const parser = createParser({ format: "hermes" });
    parser.push(`<think>A${hermesCall("{}")}`);
    expect([parser.push("B</th"), parser.held]).toEqual([[], `${hermesCall("{}")}B</th`]);
    expect(parser.push("ink>")).toEqual([reasoning(`${hermesCall("{}")}B`)]);
  });

  test("can be read in the middle of a bare value, and changes nothing", () => {
    const parser = createParser({ format: "glm47", tools });
    for (const chunk of ["<tool_call>f<arg_key>s</arg_key><arg_value>a", "<"]) parser.push(chunk);
    expect(parser.held).toBe("<");
    expect(parser.push("b")).toMatchObject([{ delta: "<b" }]);
  });

  test("under lenient, is no more of a string than a reading needs", () => {
    const parser = createParser({ format: "hermes", tools, lenient: true });
    parser.push('<tool_call>{"name": "f", "arguments": {"s": "a, b: (c) "d!');
    expect(parser.held).toBe("");
    parser.push('" e}');
    expect(parser.held).toBe("}");
  });
});

describe("a custom format", () => {
  const typed = (tag, string) => ({
    open: `<${tag} {name}>`,
    body: { type: "tagged", open: "<p {key}:{type}>", close: "</p>", statedTypes: { string: [string] } },
    close: `</${tag}>`,
  });

  test("keeps each body's stated types to itself", () => {
    const format = { calls: [typed("a", "text"), typed("b", "raw")] };
    const calls = parse("<a f><p x:raw>1</p></a><b f><p x:raw>1</p></b>", { format }).toolCalls;
    expect(calls.map((call) => call.arguments)).toEqual(['{"x":1}', '{"x":"1"}']);
  });

  test("drops an ignored marker in reasoning and between a call's tags, and ends neither", () => {
    const format = { ...getFormat("glm47"), ignore: [{ marker: "<pad>" }] };
    const output =
      "<think>a<pad>b</think>c<tool_call>f<pad><arg_key>s</arg_key><arg_value><pad></arg_value><pad></tool_call>";
    expect(parse(output, { format }).segments).toMatchObject([
      reasoning("ab"),
      text("c"),
      { arguments: '{"s":"<pad>"}', status: "complete" },
    ]);
  });
});
