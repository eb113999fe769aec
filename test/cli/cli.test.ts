import { once } from "node:events";
import { readFileSync } from "node:fs";
import { formatNames } from "toolsift";
import { createTemplate } from "toolsift/template";
import { describe, expect, it } from "vitest";
import { inChunks } from "../../bindings/cli/parse/chunks.js";
import { thinkingTemplate, thoughtAndCall } from "../diagnose/thinking-template.js";
import { novelCall, novelTemplate } from "../support/novel-template.js";
import { call, cut, events, hermes, parsed, run, save, start, tool } from "./command.js";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));

async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

describe("the view", () => {
  it("shows the sample of npm start", async () => {
    const { stdout, code } = await run([...manifest.scripts.start.split(" ").slice(2), "--generate-id", "id{index}"]);
    expect(code).toBe(0);
    expect(stdout).toBe(`reasoning
│ The user wants to know whether to pack an umbrella for Tokyo and Zürich.
│ Each city needs its own forecast, and the two calls can run together.

text
│ I'll check the forecast for both cities.

call get_forecast id0
│ {"city":"Tokyo","days":3}
└ complete

call get_forecast id1
│ {"city":"Zürich","days":3}
└ complete
`);
  });

  it("gives each call's status and repairs, and the unread rest of a malformed one", async () => {
    const { stdout, code } = await run(hermes, call("{'n':1}") + call('{"n":@oops}') + cut);
    expect(stdout).toMatch(/└ complete, repaired \(single-quotes\)\n.*├ unread\n│ [^\n]*@oops.*└ truncated\n$/s);
    expect(stdout).toContain("└ malformed: expected a value (expected-value)\n");
    expect(code).toBe(0);
  });

  it("prints before the input ends", async () => {
    const { child, printed, ended } = start(hermes);
    child.stdin.write("Hello <tool_");
    while (!printed.stdout.includes("Hello")) await once(child.stdout, "data");
    expect(printed.stdout).not.toContain("<tool_");
    child.stdin.end("box>");
    expect((await ended).stdout).toBe("text\n│ Hello <tool_box>\n");
  });

  it("is coloured on request, unless NO_COLOR is set", async () => {
    expect((await run(hermes, call(), { FORCE_COLOR: "1" })).stdout).toContain("\x1b[32mcomplete");
    expect((await run(hermes, "Hi", { FORCE_COLOR: "1", NO_COLOR: "1" })).stdout).toBe("text\n│ Hi\n");
  });

  it("ends quietly when its reader leaves", async () => {
    const { child, ended } = start([...hermes, save("a line\n".repeat(500_000), "txt")]);
    await once(child.stdout, "data");
    child.stdout.destroy();
    expect(await ended).toMatchObject({ code: 0, stderr: "" });
  });
});

describe("text that would drive a terminal", () => {
  const hostile = "\x1b[2J\x07\r\x08\x7f\x9b\u202e\u2066\u2028";
  const active = (text) => [...text].filter((character) => hostile.replace("[2J", "").includes(character));
  const quoted = JSON.stringify(hostile).slice(1, -1);
  const output = `<think>a${hostile}</think>b${hostile}${call(`{"n":"${quoted}"}`, quoted)}${call(`{"n":${hostile}}`)}`;

  it("is escaped in every part of the view", async () => {
    const { stdout } = await run(hermes, output);
    expect(active(stdout)).toEqual([]);
    for (const lead of ["│ a", "│ b", "call "]) expect(stdout).toContain(`${lead}\\u001b[2J\\u0007\\u000d`);
  });

  it("cannot pass for a heading or a status", async () => {
    const { stdout } = await run([...hermes, "--generate-id", "{index}"], `x\n└ complete${call("{}", "f\\ntext")}`);
    expect(stdout).toBe("text\n│ x\n│ └ complete\n\ncall f\\u000atext 0\n│ {}\n└ complete\n");
  });

  it.each(["--json", "--events"])("is escaped by %s, and reads back the same", async (flag) => {
    const { stdout } = await run([...hermes, flag], `b${hostile}`);
    expect(active(stdout)).toEqual([]);
    const printed = JSON.parse(stdout);
    expect(printed.content ?? printed.text).toBe(`b${hostile}`);
  });

  it("is escaped in error messages", async () => {
    for (const args of [[hostile], ["--tools", save(hostile)]]) {
      const { stderr } = await run([...hermes, ...args]);
      expect(stderr).toContain("\\u001b");
      expect(active(stderr)).toEqual([]);
    }
  });
});

describe("--chunk", () => {
  it("replays the input in pieces of whole characters", async () => {
    const texts = (await events([...hermes, "--chunk", "2"], "a😀cde")).map((event) => event.text);
    expect(texts).toEqual(["a😀", "cd", "e"]);
  });

  it("cuts in the same places wherever reads end", async () => {
    expect((await collect(inChunks(["ab", "cdefg", "h"], 3))).flat()).toEqual(["abc", "def", "gh"]);
  });

  it("leaves the view as it is", async () => {
    const args = [...hermes, "--generate-id", "{index}", "examples/sample.txt"];
    const whole = await run(args);
    expect(whole.stdout).toContain("call get_forecast 1");
    expect(await run([...args, "--chunk", "1"])).toEqual(whole);
  });
});

describe("parsing flags", () => {
  const tools = ["--tools", save([tool])];
  const calls = (...toolCalls) => ({ toolCalls });
  it.each([
    ["--start-in-reasoning", "a</think>b", { reasoning: "a", content: "b" }],
    ["--start-in-reasoning=unknown", "a</think>b", { reasoning: "a", content: "b" }],
    ["--prompt <think>", "a</think>b", { reasoning: "a", content: "b" }],
    ["--prefill <think>", "a</think>b", { reasoning: "a", content: "b" }],
    ["--reasoning-format mistral", "[THINK]a[/THINK]b", { reasoning: "a", content: "b" }],
    ["--bare-calls segment", 'So:\n{"name":"f","arguments":{}}', calls()],
    ["--lenient", call('{"zip":"a "b" c"}'), calls({ status: "complete" })],
    ["--no-reasoning", "<think>a</think>b", { content: "<think>a</think>b" }],
    ["--no-tool-calls", call(), { content: call() }],
    ["--no-calls-in-reasoning", `<think>a${call()}`, calls()],
    ["--no-calls-in-fences", `\`\`\`\n${call()}\n\`\`\``, calls()],
    ["--text-after-calls drop", `a${call()}b`, { content: "a" }],
    ["--unknown-tools text", call("{}", "g"), { content: call("{}", "g") }],
    ["--no-coerce", call('{"n":"20"}'), calls({ arguments: '{"n":"20"}' })],
    ["--close-truncated", cut, calls({ arguments: '{"n":"ab"}' })],
    ["--finish-reason stop", cut, calls({ status: "malformed" })],
    ["--generate-id c{index}", call() + call(), calls({ id: "c0" }, { id: "c1" })],
    ["--limit nesting=2", call('{"n":[[[[1]]]]}'), calls({ status: "malformed" })],
  ])("%s", async (flags, input, expected) => {
    const result = async (more) => JSON.parse((await run([...hermes, ...tools, ...more, "--json"], input)).stdout);
    const [changed, plain] = await Promise.all([result(flags.split(" ")), result([])]);
    expect(changed).toMatchObject(expected);
    expect(plain).not.toMatchObject(expected);
  });

  it("--coerce, which is the default, is still taken", async () => {
    expect(await parsed([...hermes, ...tools, "--coerce"], call('{"n":"20"}'))).toMatchObject(
      calls({ arguments: '{"n":20}' }),
    );
  });

  it("a warning goes to standard error, once", async () => {
    const { stderr } = await run([...hermes, "--limit", "calls=1"], call() + call());
    expect(stderr).toMatch(/^toolsift: warning: .*limits\.calls.*\n$/);
  });

  it("--finish-reason reaches a streamed parse", async () => {
    expect((await events([...hermes, "--finish-reason", "stop"], cut)).at(-1).status).toBe("malformed");
  });
});

describe("choosing the format", () => {
  const template = "{{ '<|tool_calls_section_begin|><|tool_call_begin|>' + id + '<|tool_call_argument_begin|>' }}";
  it.each([
    ["a model's id", ["--model", "openai/gpt-oss-20b"], "openai"],
    ["a template", ["--chat-template", save(template, "jinja")], "kimi_k2"],
    ["a tokenizer's config", ["--chat-template", save({ chat_template: template })], "kimi_k2"],
    [
      "named templates",
      [
        "--chat-template",
        save({
          chat_template: [
            { name: "default", template: "{{ messages }}" },
            { name: "tool_use", template },
          ],
        }),
      ],
      "kimi_k2",
    ],
    ["a template before an id", ["--model", "gpt-oss-20b", "--chat-template", save(template, "jinja")], "kimi_k2"],
  ])("by %s", async (_, args, name) => {
    expect(JSON.parse((await run([...args, "--print-format"])).stdout).name).toBe(name);
  });

  it("by inference from a template, as a file that is ready to use", async () => {
    const { stdout, stderr } = await run(["--chat-template", save(novelTemplate, "jinja"), "--print-format"]);
    expect(stderr).toMatch(/inferred/i);
    expect(await parsed(["--format", save(stdout)], novelCall)).toMatchObject({
      toolCalls: [{ name: "f", arguments: '{"n":1}', status: "complete" }],
    });
  });

  it("by a template that opens the reasoning, which flags overrule", async () => {
    const args = ["--chat-template", save(thinkingTemplate, "jinja")];
    expect(await parsed(args, thoughtAndCall)).toMatchObject({ reasoning: "I should read it.\n", content: "" });
    expect((await parsed([...args, "--no-start-in-reasoning"], thoughtAndCall)).reasoning).toBe("");
  });

  it("says why a template has none, and when the format is then a guess", async () => {
    const path = save("{% for message in messages %}{{ message.content }}{% endfor %}", "jinja");
    const { formatReason } = createTemplate(readFileSync(path, "utf8"));
    const args = ["--chat-template", path, "--print-format"];
    expect(await run(args)).toEqual({ stdout: "", stderr: expect.stringContaining(formatReason), code: 2 });
    expect((await run([...args, "--model", "gpt-oss-20b"])).stderr).toContain(`${formatReason} Using openai, a guess`);
  });

  it("from a file, made by editing a built-in format", async () => {
    const { stdout } = await run([...hermes, "--print-format"]);
    const edited = save(stdout.replaceAll("tool_call>", "act>"));
    const input = call() + call("{}", "g").replaceAll("tool_call>", "act>");
    expect(JSON.parse((await run(["--format", edited, "--json"], input)).stdout)).toMatchObject({
      content: call(),
      toolCalls: [{ name: "g" }],
    });
  });

  it("--list has every name and alias once", async () => {
    const { stdout } = await run(["--list"]);
    expect(stdout.trim().split(/,?\s+/).sort()).toEqual([...formatNames].sort());
  });
});

describe("a faulty command line", () => {
  it.each([
    ["--json", /no format given/],
    ["--format hermez", /hermez.*hermes/],
    ["--format zzzz", /See --list/],
    ["--format Qwen/Qwen3-8B", /use --model/],
    ["--model acme/unheard-of", /no known format fits the model "acme\/unheard-of"/],
    ["-f hermes --model gpt-oss", /cannot be used with --model/],
    ["-f hermes --colour", /Unknown option '--colour'/],
    ["-f hermes --chunk 0", /--chunk takes a whole number/],
    ["-f hermes --finish-reason done", /stop or length/],
    ["-f hermes --reasoning-format r1", /cannot be "r1".*one of .*deepseek-r1/],
    ["-f hermes --limit nesting", /NAME=N/],
    ["-f hermes --limit depth=3", /depth/],
    ["-f hermes --generate-id x", /needs \{index\}/],
    ["-f hermes --json --events", /--events and --json/],
    ["-f hermes a.txt b.txt", /expected one file/],
    ["--case a.json b.txt", /--case holds the output/],
    ["-f hermes --tools -", /standard input can stand for only one/],
  ])("%s exits with 2", async (args, cause) => {
    const { stdout, stderr, code } = await run(args.split(" "), "Hi");
    expect({ stdout, code }).toEqual({ stdout: "", code: 2 });
    expect(stderr).toMatch(cause);
  });
});

describe("information", () => {
  it("--version is the package's", async () => {
    expect((await run(["--version"])).stdout).toBe(`${manifest.version}\n`);
  });

  it("--print-graph gives the graph of the format under the options, and reads no input", async () => {
    const graph = async (...flags) => (await start(["-f", "granite4", "--print-graph", ...flags]).ended).stdout;
    expect(await graph()).toMatch(/^0 reads prose\n.*"<tool_call>".*reads call object/s);
    expect(await graph("--no-tool-calls")).not.toContain("reads call object");
    expect(await graph("--reasoning-format", "mistral")).toContain("[THINK]");
  });

  it("--help and the manual name the same flags", async () => {
    const flagsIn = (text) => new Set([...text.matchAll(/--(?:\[no-\]|no-)?([a-z][a-z-]+)/g)].map(([, flag]) => flag));
    const inHelp = flagsIn((await run(["--help"])).stdout);
    expect(inHelp).toContain("format");
    expect(flagsIn(readFileSync("docs/command.md", "utf8"))).toEqual(inHelp);
  });
});
