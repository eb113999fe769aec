import { formatNames, getFormat, parse } from "toolsift";
import { diagnose, findTools, readCase, reasoningStartOf } from "toolsift/diagnose";
import { createTemplate } from "toolsift/template";
import { describe, expect, test } from "vitest";
import { coderCall, hermesCall, parameter } from "../support/calls.ts";
import { templateEndingIn, thinkingTemplate, thoughtAndCall } from "./thinking-template.ts";

const hermes = { format: "hermes" };
const tools = [{ name: "f", parameters: { type: "object", properties: { a: { type: "string" } } } }];
const names = formatNames.filter((name) => getFormat(name).name === name);
const glm = "<tool_call>f\n<arg_key>a</arg_key>\n<arg_value>x</arg_value>\n</tool_call>";

/** The findings about calls that were not read. */
const losses = (...args) => diagnose(...args).filter(({ call }) => call === undefined);
const formatsIn = ({ fixes }) => fixes.map(({ options }) => options.format);
const fixed = (output, options, fix) => parse(fix.output ?? output, { ...options, ...fix.options });

describe("the wrong format", () => {
  test.each(names)("for the sample of %s is found, and each fix gives the call", (name) => {
    const { sample } = getFormat(name);
    const wrong = ["hermes", "kimi_k2"].map((format) => ({ format })).find((each) => !parse(sample, each).toolCalls[0]);
    const finding = losses(sample, wrong).find(({ code }) => code === "other-format");
    expect(finding.message).toContain("a call to get_weather");
    expect(formatsIn(finding)).toContain(name);
    for (const fix of finding.fixes)
      expect(fixed(sample, wrong, fix).toolCalls).toMatchObject([{ status: "complete" }]);
    expect(fixed(sample, wrong, finding.fixes[0]).content.trim()).toBe("");
    expect(losses(sample, { format: name })).toEqual([]);
  });

  test.each([
    [hermesCall("{}"), "hermes"],
    [coderCall(parameter("a", "x")), "qwen3_coder"],
    ['[f(a="x")]', "pythonic"],
    [hermesCall('{"a": 1 + 2}'), "hermes"],
    [glm.slice(0, glm.indexOf("x</")), "glm45"],
  ])("for %j puts %s first", (output, name) => {
    expect(formatsIn(losses(output, { format: "mistral" })[0])[0]).toBe(name);
  });

  test("is found beside a call that was read", () => {
    const output = `${hermesCall("{}", "g")}${coderCall(parameter("a", "x"))}`;
    expect(losses(output, { format: "granite4" })).toMatchObject([
      { message: expect.stringMatching(/a call to f\.$/) },
    ]);
  });

  test("is found when the call is inside reasoning too", () => {
    const output = `<think>Hm.${getFormat("internlm").sample}`;
    expect(losses(output, hermes)[0].fixes).toEqual([{ options: { format: "internlm", callsInReasoning: true } }]);
  });
});

test.each([
  [{ toolCalls: true }, hermesCall("{}"), { toolCalls: false }],
  [{ unknownTools: "call" }, hermesCall("{}", "g"), { unknownTools: "text", tools }],
  [{ callsInFences: true }, `\`\`\`\n${hermesCall("{}")}\n\`\`\``, { callsInFences: false }],
  [{ callsInReasoning: true }, `<think>Hm.${hermesCall("{}")}`, { format: "granite4" }],
  [{ bareCalls: "line" }, "So:\n[f(a=1)]", { format: "pythonic", bareCalls: "segment", tools }],
  [{ lenient: true }, hermesCall('{"a": "say "hi" now"}'), { tools }],
  [{ reasoning: true }, "<think>Hm.</think>[f(a=1)]", { format: "pythonic", reasoning: false }],
  [{ startInReasoning: true }, "Hm.</think>[f(a=1)]", { format: "pythonic" }],
  [{ startInReasoning: false }, "[f(a=1)]", { format: "pythonic", startInReasoning: true }],
])("suggests %j", (options, output, given) => {
  expect(losses(output, { ...hermes, ...given })).toMatchObject([{ code: "other-options", fixes: [{ options }] }]);
});

describe("a call with no marker", () => {
  test.each([
    ["a list", tools],
    ["an object", { f: {} }],
  ])("whose name the tools, as %s, lack", (_, given) => {
    const [output, options] = ['[read_file(path="a.ts")]', { format: "pythonic", tools: given }];
    const [finding, ...others] = losses(output, options);
    expect(finding).toMatchObject({ code: "unlisted-tool", message: expect.stringContaining("they do not") });
    expect(others).toEqual([]);
    expect(fixed(output, options, finding.fixes[0]).toolCalls).toMatchObject([{ name: "read_file" }]);
  });

  test("that needs tools, and has none", () => {
    expect(losses('{"name": "f", "arguments": {}}', hermes)).toMatchObject([
      { code: "other-format" },
      { code: "unlisted-tool", message: expect.stringContaining("none were given") },
    ]);
  });

  test("that needs lenient and the tools gets both fixes at once", () => {
    const [{ fixes }] = losses('call:f{a:<|"|>x<|"|>} Done.', { format: "gemma4" });
    expect(fixes).toEqual([{ options: { lenient: true, tools: [{ name: "f" }] } }]);
  });

  test("is not blamed on the tools when another format reads the tags around it", () => {
    expect(losses(getFormat("longcat").sample, hermes)).toMatchObject([{ code: "other-format" }]);
  });
});

describe("output copied from a log", () => {
  const output = `Done.\n${hermesCall(String.raw`{"a": "x\ny \"z\" é"}`)}`;
  const json = JSON.stringify(output);

  test.each([
    ["a JSON string", json],
    ["its content", json.slice(1, -1)],
    ["a line of an indented file", `  ${json},\n`],
    ["Go's escapes", json.replaceAll("<", "\\u003c").replaceAll(">", "\\u003e")],
    [
      "Python's repr",
      `'${json
        .slice(1, -1)
        .replaceAll('\\\\\\"', '\\\\"')
        .replace(/(?<!\\)\\"/g, '"')}'`,
    ],
    ["a whole reply", JSON.stringify({ choices: [{ message: { role: "assistant", content: output } }] }, null, 2)],
  ])("as %s is restored", (_, copied) => {
    expect(losses(copied, hermes)).toMatchObject([{ code: "escaped-output", fixes: [{ options: {}, output }] }]);
  });

  test("and in another format gets both fixes at once", () => {
    const [{ fixes }] = losses(JSON.stringify(glm), hermes);
    expect(fixes[0]).toEqual({ options: { format: "glm45" }, output: glm });
  });

  test("is noticed with no call in it", () => {
    expect(losses(String.raw`<think>\nHm.\n</think>\n\nHi.`, hermes)).toMatchObject([{ code: "escaped-output" }]);
  });
});

describe("a cut", () => {
  test.each([
    ["hermes", 'One moment.<tool_call>\n{"name": "get_fo'],
    ["qwen3_coder", "<tool_call>\n<function=get_fo"],
    ["openai", "<|channel|>commentary to=functions.get_fo"],
  ])("before the name is told, in %s", (format, output) => {
    const finding = { code: "cut-before-name", message: expect.stringContaining("get_fo") };
    expect(losses(output, { format }, "length")).toMatchObject([finding]);
  });

  test.each([
    ["after the name", '<tool_call>{"name": "f", "arguments": {"abc', {}],
    ["after a name that is not listed", '<tool_call>{"name": "g", "argu', { tools, unknownTools: "text" }],
    ["in an end-of-turn token", "Hello<|im_e", {}],
    ["in a closer", hermesCall("{}").slice(0, -3), {}],
  ])("%s is not", (_, output, options) => {
    expect(losses(output, { ...hermes, ...options }).map(({ code }) => code)).not.toContain("cut-before-name");
  });
});

describe("a call with no schema", () => {
  const output = coderCall(parameter("a", "10115"));

  test.each([
    [undefined, "no tools were given"],
    [[{ name: "g" }], "it is not in the tools"],
    [[{ name: "f" }], "its definition has none"],
  ])("under the tools %j is told, with the values that were guessed", (given, cause) => {
    const message = expect.stringMatching(`${cause}.* The type of a was guessed`);
    expect(diagnose(output, { format: "qwen3_coder", tools: given })).toMatchObject([
      { code: "guessed-types", call: 0, message },
    ]);
  });

  test("has nothing guessed where values carry their types", () => {
    expect(diagnose(hermesCall("{}") + hermesCall('{"a": 1}', "g"), { ...hermes, tools })).toMatchObject([
      { code: "no-schema", call: 1 },
    ]);
  });
});

test.each([
  "A call opens with <tool_call> and holds JSON.",
  "Write it after the <tool_call> tag",
  'Result:\n{"a": 1}',
  String.raw`Print "a\nb" with f(x=1), or [1, 2].`,
  '"To be, or not to be (a question)"',
  "1 < 2, so a <",
  "",
])("the prose %j has no finding", (output) => {
  expect(diagnose(output, hermes)).toEqual([]);
});

test("a malformed call is not traded for a cut one", () => {
  expect(losses(hermesCall('{"a": ["mon"}'), hermes)).toEqual([]);
});

test("the caller's functions hear nothing of the trials", () => {
  const options = { ...hermes, generateId: expect.unreachable, onWarning: expect.unreachable };
  expect(losses(glm, options)).toHaveLength(1);
});

test("misuse gets the parser's errors", () => {
  expect(() => diagnose(new Uint8Array(), hermes)).toThrow(/output must be a string/);
  expect(() => diagnose("")).toThrow(/options must be an object/);
  expect(() => diagnose("", { format: "hermez" })).toThrow(/Unknown format/);
});

test("findTools takes a logged request for a request, and not for a tool", () => {
  expect(findTools({ request: { messages: [], tools } })).toBe(tools);
  expect(() => findTools({ request: { messages: [] } })).toThrow(/no "tools" list/);
});

describe("a Python call after prose", () => {
  const pythonic = { format: "pythonic" };

  test("is said to need tools", () => {
    const message = expect.stringMatching(/after prose, counts only if the tools list its name, and none were given/);
    expect(losses("One moment.\n[f(a=1)]", pythonic)).toMatchObject([{ code: "unlisted-tool", message }]);
  });

  test.each(["One moment. [f(a=1), f(a=2)]", "One moment.\nf(a=1)"])(
    "that tools would not bring out, %j, is told",
    (output) => {
      for (const options of [pythonic, { ...pythonic, tools }])
        expect(losses(output, options)).toMatchObject([{ code: "after-prose", fixes: [] }]);
    },
  );
});

test.each([
  [{ properties: { a: { type: "str" } } }, '"type": "str"'],
  [{ properties: { a: { items: { anyOf: [{ type: ["int", "null"] }] } } } }, '"type": "int"'],
  [{ properties: { a: "string" } }, '"a": "string"'],
  [{ a: { type: "string" } }, 'a outside "properties"'],
  [{ properties: { type: { type: "STRING", default: { type: "x" } } } }, undefined],
])("of the schema %j, what is not understood is %s", (parameters, cause) => {
  const findings = diagnose(hermesCall('{"a": 1}'), { ...hermes, tools: [{ name: "f", parameters }] });
  expect(findings).toMatchObject(
    cause ? [{ code: "unclear-schema", call: 0, message: expect.stringContaining(cause) }] : [],
  );
});

describe("reasoning that the prompt opened", () => {
  test("is noticed by its closer, unless that is quoted", () => {
    const fixes = [{ options: { startInReasoning: true } }];
    expect(losses(thoughtAndCall, { format: "qwen3_coder" })).toMatchObject([{ code: "unopened-reasoning", fixes }]);
    expect(losses("It ends with `</think>`.", hermes)).toEqual([]);
    expect(losses("So <think>a</think> is reasoning.", hermes)).toEqual([]);
  });

  test.each([
    ["always", templateEndingIn("<think>\n"), true],
    ["unless thinking is off", thinkingTemplate, "unknown"],
    ["never", templateEndingIn(""), false],
    ["or fails", "{{ raise_exception('no') }}", undefined],
  ])("is told from a template that opens it %s", (_, source, start) => {
    expect(reasoningStartOf(createTemplate(source), "qwen3_coder")).toBe(start);
  });
});

describe("a call that was left as prose", () => {
  const call = hermesCall('{"a": "x"}');
  const codesOf = (output, options, reason) =>
    diagnose(output, { ...hermes, tools, ...options }, reason).map(({ code }) => code);

  test.each([
    ["draft-call", `<think>Maybe ${call} but no.</think>Done.`, {}],
    ["draft-call", `<think>${call}</think>${call}`, {}],
    ["draft-call", `Maybe ${call} but no.</think>Done.`, { startInReasoning: true }],
    ["draft-call", `<think>Maybe ${call} but`, {}, "length"],
    ["quoted-call", `Never:\n~~~\n${call}\n~~~\nOr \`${call.replaceAll("\n", "")}\`.`, {}],
    ["quoted-call", "Such as:\n[f(a=1)]\nSee?", { format: "pythonic" }],
  ])("is a %s, and nothing else, in %j", (code, output, options, reason?) => {
    expect(codesOf(output, options, reason)).toEqual([code]);
  });

  test("only for want of a finish reason is offered one", () => {
    const output = `<think>So ${call} Done.`;
    expect(losses(output, hermes)).toMatchObject([{ code: "draft-call" }, { fixes: [{ reason: "stop" }] }]);
    expect(codesOf(output, {}, "stop")).toEqual([]);
  });

  test("does not hide another that is lost", () => {
    expect(codesOf(`Not \`${call.replaceAll("\n", "")}\`.\n${glm}`)).toEqual(["quoted-call", "other-format"]);
  });

  test("is noticed where it ran, because the prompt opened the reasoning", () => {
    expect(codesOf(`Maybe ${call} but no.</think>Done.`)).toEqual(["unopened-reasoning"]);
    expect(codesOf(`Here. ${hermesCall('{"a": "</think>"}')}`)).toEqual([]);
  });
});

describe("a saved case", () => {
  const replay = (saved) => {
    const { input, options, finish } = readCase(saved);
    return parse(input, options, finish);
  };
  const typed = { input: hermesCall('{"a":1}'), options: { ...hermes, tools } };
  const thought = { input: "a</think>b", options: { format: "deepseek_r1" } };

  test("with no version is read under the defaults that it was saved with", () => {
    expect(replay(typed).toolCalls[0].arguments).toBe('{"a":1}');
    expect(replay({ ...typed, options: { ...typed.options, coerce: true } }).toolCalls[0].arguments).toBe('{"a":"1"}');
    expect(replay(thought).content).toBe("a</think>b");
    for (const option of [{ reasoningFormat: "deepseek_r1" }, { prompt: "<think>" }, { startInReasoning: true }])
      expect(replay({ ...thought, options: { ...thought.options, ...option } }).content).toBe("b");
  });

  test("with no version may have an option that the parser would refuse", () => {
    const saved = { ...typed, options: { ...typed.options, stream: true } };
    expect([replay(saved).toolCalls.length, readCase(saved).ignored]).toEqual([1, ["stream"]]);
    expect(() => replay({ ...saved, version: 2 })).toThrow(/stream/);
  });

  test("of version 2 is read under today's", () => {
    expect(replay({ ...typed, version: 2 }).toolCalls[0].arguments).toBe('{"a":"1"}');
    expect(replay({ ...thought, version: 2 }).content).toBe("b");
  });

  test("of a later version is refused", () => {
    expect(() => readCase({ ...typed, version: 3 })).toThrow(/version must be 1 or 2/);
  });
});
