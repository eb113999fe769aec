import { join } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { savedText } from "../../bindings/cli/saved-text.js";
import { call, cut, folder, hermes, parsed, run, save, schema, tool } from "./command.js";

const utf16le = (text) => Buffer.from(text, "utf16le");
const utf16be = (text) => utf16le(text).swap16();

describe("saved output", () => {
  const text = "<think>\nWhy\n</think>\n\nZürich 😀\r.\nTwo";
  const windows = text.replaceAll("\n", "\r\n");
  const forms = [
    ["CRLF", Buffer.from(windows)],
    ["a byte-order mark", Buffer.from(`\ufeff${text}`)],
    ["UTF-16 LE", utf16le(`\ufeff${windows}`)],
    ["UTF-16 BE", utf16be(`\ufeff${windows}`)],
  ];

  it.each(forms)("with %s gives the clean result", async (_, bytes) => {
    const result = await parsed([...hermes, save(bytes, "txt")]);
    expect(result).toMatchObject({ reasoning: "Why\n", content: "Zürich 😀\r.\nTwo" });
  });

  it.each(forms)("with %s reads the same a byte at a time", async (_, bytes) => {
    const pieces = [...bytes].map((byte) => Buffer.of(byte));
    expect((await Readable.from(savedText(Readable.from(pieces))).toArray()).join("")).toBe(text);
  });

  it("keeps a short input and a last CR", async () => {
    expect((await parsed(hermes, "a\r")).content).toBe("a\r");
  });

  it("is not decoded by a charset that its HTML names", async () => {
    const html = '<meta charset="koi8-r">Zürich';
    expect((await parsed(hermes, html)).content).toBe(html);
  });

  it("stays as it is under --verbatim", async () => {
    expect((await parsed([...hermes, "--verbatim"], "\ufeffa\r\nb")).content).toBe("\ufeffa\r\nb");
  });

  it.each([
    ["Latin-1", Buffer.from("Zürich", "latin1"), "Z\ufffdrich", /not UTF-8 text/],
    ["cut in a character", Buffer.from("abcdü").subarray(0, 5), "abcd\ufffd", /not UTF-8 text/],
    ["UTF-16 with no mark", utf16le("Hi"), "H\0i\0", /not UTF-8 text/],
    ["rich text", "{\\rtf1 Hi}", "{\\rtf1 Hi}", /is rich text.*save it as plain text/],
    ["empty", "", "", /standard input: is empty/],
  ])("that is %s is parsed, with a warning", async (_, input, content, warning) => {
    const { stdout, stderr, code } = await run([...hermes, "--json"], input);
    expect(JSON.parse(stdout).content).toBe(content);
    expect(stderr).toMatch(warning);
    expect(code).toBe(0);
  });
});

describe("saved tools", () => {
  const mcp = { tools: [{ name: "f", inputSchema: schema }] };
  it.each([
    ["a list", [tool]],
    ["a request body", { model: "m", messages: [], tools: [tool] }],
    ["a request with functions", { model: "m", functions: [tool.function] }],
    ["a line of a batch file", { custom_id: "1", body: { tools: [tool] } }],
    ["an MCP result", mcp],
    ["a JSON-RPC response", { jsonrpc: "2.0", id: 1, result: mcp }],
    ["one Chat tool", tool],
    ["one Anthropic tool", { name: "f", input_schema: schema }],
    ["an object keyed by name", { f: { inputSchema: schema } }],
    ["UTF-16 from PowerShell", utf16le(`\ufeff${JSON.stringify([tool], null, 4).replaceAll("\n", "\r\n")}`)],
  ])("as %s give values their types", async (_, saved) => {
    const output = "<tool_call><function=f><parameter=zip>10115</parameter></function></tool_call>";
    const { toolCalls } = await parsed(["--format", "qwen3_coder", "--tools", save(saved)], output);
    expect(JSON.parse(toolCalls[0].arguments)).toEqual({ zip: "10115" });
  });
});

describe("a saved case", () => {
  const path = save({
    input: `a\r\n${call('{"n":"2"}')}${cut}`,
    options: { format: "hermes", tools: [tool], coerce: true },
    finish: "stop",
  });

  it("is replayed with its output, options and finish", async () => {
    expect(await parsed(["--case", path])).toMatchObject({
      content: "a\r\n",
      toolCalls: [{ arguments: '{"n":2}' }, { status: "malformed" }],
    });
  });

  it("with no version keeps the defaults that it was saved with", async () => {
    const saved = { input: call('{"n":"2"}'), options: { format: "hermes", tools: [tool] } };
    const replayed = async (each) => (await parsed(["--case", save(each)])).toolCalls[0].arguments;
    expect([await replayed(saved), await replayed({ ...saved, version: 2 })]).toEqual(['{"n":"2"}', '{"n":2}']);
  });

  it("gives way to flags", async () => {
    expect(await parsed(["--case", path, "--no-coerce", "--finish-reason", "length"])).toMatchObject({
      toolCalls: [{ arguments: '{"n":"2"}' }, { status: "truncated" }],
    });
  });
});

describe("a faulty file", () => {
  it.each([
    ["a missing file", [], join(folder, "absent.txt"), /no such file/],
    ["a directory", [], folder, /is a directory/],
    ["gzip", ["--tools"], save(gzipSync("[]"), "gz"), /not UTF-8 text/],
    ["UTF-16 BE with no mark", ["--tools"], save(utf16be("[]")), /not UTF-8 text/],
    ["rich text", ["--tools"], save("{\\rtf1\\ansi []}", "rtf"), /is rich text.*save it as plain text/],
    ["a case with no input", ["--case"], save({ options: {} }), /expected a case/],
    ["a case with a faulty option", ["--case"], save({ input: "", options: { coerce: 1 } }), /coerce/],
    ["a case with a faulty finish", ["--case"], save({ input: "", finish: "done" }), /"stop" or "length"/],
    ["empty tools", ["--tools"], save("\n"), /is empty/],
    ["tools that are not JSON", ["--tools"], save('[\n{"name": "f",\n}]'), /not valid JSON.*line 3/],
    [
      "tools in Latin-1",
      ["--tools"],
      save(Buffer.from('[{"name":"ü"}]', "latin1")),
      /line 1 has bytes that are not UTF-8 text.*save it as/,
    ],
    ["a request with no tools", ["--tools"], save({ model: "m", messages: [] }), /no "tools" list/],
    ["a manifest in place of tools", ["--tools"], "package.json", /no "tools" list/],
    ["a tool with no name", ["--tools"], save([{ type: "function", function: {} }]), /name/],
    ["a format that is a list", ["--format"], save([]), /JSON object/],
    ["a faulty format", ["--format"], save({ endOfTurn: 5 }), /endOfTurn/],
  ])("%s exits with 1, and names the file and the cause", async (_, flags, path, cause) => {
    const { stdout, stderr, code } = await run([...hermes, ...flags, path], "Hi");
    expect({ stdout, code }).toEqual({ stdout: "", code: 1 });
    expect(stderr).toContain(`toolsift: ${path}: `);
    expect(stderr).toMatch(cause);
  });

  it("a tokenizer's config with no template says where else to look", async () => {
    const { stderr, code } = await run(["--chat-template", save({ eos_token: "</s>" })]);
    expect(stderr).toContain("chat_template.jinja");
    expect(code).toBe(1);
  });
});
