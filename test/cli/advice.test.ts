import { getFormat } from "toolsift";
import { describe, expect, it } from "vitest";
import { call, hermes, run, save, tool } from "./command.js";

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
    [JSON.stringify(`Hi.\n${call()}`), /copied from a JSON log.*a call to f\. Try the string's own text/],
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
