import { getFormat } from "toolsift";
import { describe, expect, it } from "vitest";
import { captures } from "../diagnose/captures.js";
import { call, cut, hermes, run, save, tool } from "./command.js";

const glm = getFormat("glm47").sample;
const coder = "<tool_call><function=g><parameter=zip>10115</parameter></function></tool_call>";

describe("a call that is left in text", () => {
  it.each([[[]], [["--json"]], [["--events"]]])("is told on standard error, under %j", async (flags) => {
    const { stdout, stderr, code } = await run([...hermes, ...flags], glm);
    expect(stderr).toMatch(/^toolsift: .* a call to get_weather\. Try --format glm45 \(or glm47, .*\)\.\n$/);
    expect(stdout).not.toContain("Try");
    expect(code).toBe(0);
  });

  it.each([
    ["-f granite4", `<think>Hm.${call()}`, "--calls-in-reasoning"],
    ["-f pythonic", "Hm.</think>[f(n=1)]", "--start-in-reasoning"],
    ["-f hermes", getFormat("kimi_k2").sample, "--format kimi_k2"],
  ])("under %s comes out with the flags that are suggested", async (given, output, flags) => {
    expect((await run(given.split(" "), output)).stderr).toContain(`Try ${flags}`);
    const { stdout } = await run(`${given} ${flags} --json`.split(" "), output);
    expect(JSON.parse(stdout).toolCalls).toHaveLength(1);
  });

  it.each([
    [JSON.stringify(`Hi.\n${call()}`), /copied from a log.*a call to f\. Try --extract/],
    ['{"name": "f", "arguments": {}}', /Try --tools/],
    ['<tool_call>{"name": "a\u202e', /a\\u202e.*cut before its name/],
  ])("as in %j is explained", async (output, advice) => {
    expect((await run(hermes, output)).stderr).toMatch(advice);
  });

  it("by an option is told for a saved case, but not to one who typed that option", async () => {
    const saved = save({ input: call(), options: { format: "hermes", toolCalls: false } });
    expect((await run(["--case", saved])).stderr).toContain("Try --tool-calls");
    expect((await run([...hermes, "--no-tool-calls"], call())).stderr).toBe("");
  });
});

it.each([
  ["a type was guessed", [], coder, /no tools were given\. The type of zip was guessed/],
  ["the tools lack the call", ["--tools", save([tool])], call("{}", "g"), /No schema applied to g: it is not in/],
  ["neither", [], call(), /^$/],
])("the view tells of a missing schema when %s", async (_, flags, output, advice) => {
  expect((await run([...hermes, ...flags], output)).stderr).toMatch(advice);
});

describe("--extract", () => {
  const output = `One moment.${call()}${cut}`;

  it.each([
    ["a Chat stream", captures["Chat Completions"](output), "malformed"],
    ["an Anthropic stream", captures.Anthropic(output), "malformed"],
    ["an Ollama stream", captures.Ollama(output), "malformed"],
    ["a stream too long to diagnose", captures.Ollama(output.replace("One", "One ".repeat(30_000))), "malformed"],
    ["a log", `12:00:01 ${JSON.stringify({ content: output })}\n`, "truncated"],
  ])("is suggested for %s, and gives its calls under its finish reason", async (_, input, status) => {
    expect((await run(hermes, input)).stderr).toMatch(/^toolsift: This is .* Try --extract\.\n$/);
    const { stdout } = await run([...hermes, "--extract", "--json"], input);
    expect(JSON.parse(stdout).toolCalls).toMatchObject([{ arguments: '{"n":1}' }, { status }]);
  });

  it("parses raw output as it is, and says so", async () => {
    const { stdout, stderr } = await run([...hermes, "--extract"], "Hi");
    expect([stdout, stderr]).toEqual(["text\n│ Hi\n", expect.stringContaining("found no stream or log")]);
  });
});

it("a draft is told once, with the flag that would make it a call", async () => {
  const { stderr } = await run([...hermes, "--json"], `<think>So ${call()} Done.`);
  expect(stderr.trimEnd().split("\n")).toEqual([
    expect.stringContaining("left as reasoning"),
    expect.stringContaining("Try --finish-reason stop."),
  ]);
});
