import { formatNames, getFormat, parse } from "toolsift";
import { diagnose } from "toolsift/diagnose";
import { describe, expect, test } from "vitest";
import { coderCall, hermesCall, parameter } from "../support/calls.ts";
import { captures, delta, sse } from "./captures.ts";

const hermes = { format: "hermes" };
const output = `Done \u2028 東京.\n${hermesCall(String.raw`{"a": "x\ny \"z\""}`)}`;
const glm = '<tool_call>bash<arg_key>cmd</arg_key><arg_value>echo "hi"\nls</arg_value></tool_call>';
const chat = captures["Chat Completions"];
const isWrapped = (...args) => diagnose(...args).some(({ fixes }) => fixes[0]?.output !== undefined);

describe("a captured stream", () => {
  const joined = [{ code: "captured-stream", fixes: [{ options: {}, output, reason: "stop" }] }];

  test.each(Object.entries(captures))("of %s is joined", (_, capture) => {
    const findings = diagnose(capture(output), hermes);
    expect(findings).toMatchObject(joined);
    expect(findings[0].message).toMatch(/holds a call to f\.$/);
  });

  test.each([
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["no blank lines", (text) => text.replaceAll("\n\n", "\n")],
    ["curl's headers", (text) => `$ curl -iN localhost\nHTTP/1.1 200 OK\ncontent-type: text/event-stream\n\n${text}`],
    ["timestamps", (text) => text.replace(/^data/gm, "[2026-01-02 03:04:05] DEBUG data")],
    ["a browser's columns", (text) => text.replace(/^data: ([^\n]*)/gm, "message\t$1\t12:00:01.5")],
    ["each frame in a record", (text) => text.replace(/^data: (\{[^\n]*)/gm, '{"level":"debug","chunk":$1}')],
    [
      "jq's layout",
      (text) => text.replace(/^data: (\{[^\n]*)/gm, (_, json) => JSON.stringify(JSON.parse(json), null, 2)),
    ],
  ])("with %s is joined", (_, change) => {
    expect(diagnose(change(chat(output)), hermes)).toMatchObject(joined);
  });

  test("with no call is joined too", () => {
    expect(diagnose(chat("Hello there, all of you"), hermes)).toMatchObject([
      { fixes: [{ output: "Hello there, all of you" }] },
    ]);
  });

  test("in another format gets both fixes at once", () => {
    expect(diagnose(chat(glm), hermes)[0].fixes[0]).toMatchObject({ options: { format: "glm45" }, output: glm });
  });

  test("that is cut in a frame keeps the rest, has no finish reason, and says what it left out", () => {
    const [{ message, fixes }] = diagnose(
      `${sse([delta({ content: "a" }), delta({ content: "b" })])}data: {"cho`,
      hermes,
    );
    expect(fixes).toEqual([{ options: {}, output: "ab" }]);
    expect(message).toContain("1 of its frames cannot be read");
  });

  test("gets back the reasoning that the server split off, and the call in it", () => {
    const frames = [delta({ reasoning_content: "Hm." }), delta({ reasoning_content: hermesCall("{}") })];
    const [{ fixes }] = diagnose(sse(frames), hermes);
    expect(parse(fixes[0].output, hermes)).toMatchObject({ reasoning: "Hm.", toolCalls: [{ name: "f" }] });
  });

  test.each([
    [delta({ tool_calls: [{ index: 0, function: { name: "g", arguments: "{}" } }] }, "tool_calls")],
    [{ type: "content_block_start", content_block: { type: "tool_use", name: "g", input: {} } }],
  ])("names a call that the server parsed, as in %j", (frame) => {
    expect(diagnose(sse([frame]), hermes)).toMatchObject([{ message: expect.stringContaining("a call to g") }]);
  });

  test("of several replies does not run them together", () => {
    const [{ message, fixes }] = diagnose(
      chat(hermesCall("{}", "g")) + chat(output) + chat("Bye for now, all"),
      hermes,
    );
    expect([fixes[0].output, message]).toEqual([output, expect.stringContaining("Of 2 texts with calls, the last")]);
  });
});

describe("a log", () => {
  const record = JSON.stringify({ role: "assistant", content: glm });
  const user = { role: "user", content: `Is ${glm.replace("bash", "rm")} right?` };

  test.each([
    ["a record", JSON.stringify({ content: glm })],
    ["a string", JSON.stringify(glm)],
    ["a string's content", JSON.stringify(glm).slice(1, -1)],
    ["a later user's turn", JSON.stringify({ messages: [JSON.parse(record), user] })],
    ["a later prompt", JSON.stringify({ raw_output: glm, prompt: user.content }, null, 2)],
    ["two lines", `${record}\n${JSON.stringify(user)}\n`],
    ["a timestamp", `2026-01-02T03:04:05Z INFO reply ${record}`],
    ["a line that is cut", `${record.slice(0, -1)}, "usage": {"tok`],
    [
      "Anthropic's blocks",
      JSON.stringify({ type: "message", role: "assistant", content: [{ type: "text", text: glm }] }),
    ],
    ["Python's repr", `INFO it's here: Message(content='${glm.replace("\n", "\\n")}', role='assistant')`],
  ])("with %s is unescaped, whether or not the format reads it as it stands", (_, log) => {
    expect(diagnose(log, { format: "glm47" })).toMatchObject([{ code: "escaped-output", fixes: [{ output: glm }] }]);
    expect(diagnose(log, hermes)[0].fixes[0]).toEqual({ options: { format: "glm45" }, output: glm });
  });
});

test.each([
  ["a capture in a file", "qwen3_coder", coderCall(parameter("a", `\n${chat(output)}`))],
  ["a record in a file", "qwen3_coder", coderCall(parameter("a", `\n${JSON.stringify({ content: glm })}\n`))],
  [
    "a call in a string",
    "hermes",
    `So:\n<tool_call>\n${JSON.stringify({ name: "f", arguments: { content: output } })}`,
  ],
  ["a call in a bare call's string", "llama3_json", JSON.stringify({ name: "f", parameters: { content: output } })],
  ["a call in a Python string", "pythonic", `[f(a=${JSON.stringify(output)})]`],
  ["escapes in a bare value", "glm47", glm.replace("\n", "\\n")],
  ["escapes in JSON", "hermes", hermesCall(String.raw`{"a": "<p>\n\n\"b\""}`)],
  ["a Windows path", "hermes", hermesCall(String.raw`{"a": "C:\Users\new"}`)],
  ["a JSON answer", "hermes", '{"content": "Hello (there)", "done": 1}'],
  [
    "a frame in prose",
    "hermes",
    `A stream is a run of lines such as this one, each of which is JSON and has a blank line after it:\n${sse([delta({ content: "a" })])}`,
  ],
])("raw output with %s is not taken for a log", (_, format, raw) => {
  expect(isWrapped(raw, { format })).toBe(false);
});

test("no format's own sample is taken for a log", () => {
  expect(formatNames.filter((format) => isWrapped(getFormat(format).sample, { format }))).toEqual([]);
});
