/** The names that the last release documents: its exports, types, options and flags. Adding to them is fine; a failure here is a break. */
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { defaultLimits, formatNames, parse } from "toolsift";
import { createChatEncoder, createResponsesEncoder } from "toolsift/encoders";
import { describe, expect, test } from "vitest";
import { hermesCall, toolWith } from "../support/calls.ts";
import released from "./names.json";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const node = (args, input) => spawnSync(process.execPath, args, { input, encoding: "utf8" });

test.each(Object.entries(released.exports))("%s keeps its exports", async (entry, names) => {
  expect(Object.keys(await import(entry))).toEqual(expect.arrayContaining(names));
});

test("every format keeps its names", () => {
  expect(formatNames).toEqual(expect.arrayContaining(released.formatNames));
});

test.each([[[]], [["--exactOptionalPropertyTypes"]]])("a typed program still compiles, with the flags %j", (flags) => {
  const settings = "--ignoreConfig --noEmit --strict --module nodenext --target es2022".split(" ");
  const { status, stdout, stderr } = node([
    "node_modules/typescript/bin/tsc",
    ...settings,
    ...flags,
    "test/released/program.ts",
  ]);
  expect({ status, errors: stdout + stderr }).toEqual({ status: 0, errors: "" });
});

const CALL = hermesCall("{}");
const tools = toolWith({ n: { type: "integer" } });

/** An option, two of its values, the flags for the second, and an output on which the two differ. */
const OPTIONS = [
  ["startInReasoning", false, true, "--start-in-reasoning", "Hm"],
  ["prompt", "", "<think>", "--prompt <think>", "Hm"],
  ["reasoning", true, false, "--no-reasoning", "<think>Hm</think>"],
  ["toolCalls", true, false, "--no-tool-calls", CALL],
  ["callsInReasoning", true, false, "--no-calls-in-reasoning", `<think>Hm${CALL}`],
  ["callsInFences", true, false, "--no-calls-in-fences", `\`\`\`\n${CALL}\n\`\`\``],
  ["textAfterCalls", "keep", "drop", "--text-after-calls drop", `${CALL}Done`],
  ["unknownTools", "call", "text", "--unknown-tools text", hermesCall("{}", "unknown")],
  ["coerce", false, true, "--coerce", hermesCall('{"n": "1"}')],
  ["closeTruncated", false, true, "--close-truncated", '<tool_call>{"name": "f", "arguments": {"s": "cu'],
  ["limits", {}, { nesting: 1 }, "--limit nesting=1 --limit calls=9", hermesCall('{"a": [[]]}')],
];

const segmentsOf = (output, options, reason) =>
  parse(output, { format: "hermes", tools, generateId: ({ index }) => `id${index}`, ...options }, reason).segments;

test("no limit is lower", () => {
  const limits = { held: 2 ** 25, nesting: 512, nameLength: 256, keyLength: 4096, calls: 100_000, schemaDepth: 64 };
  for (const [name, least] of Object.entries(limits)) expect(defaultLimits[name], name).toBeGreaterThanOrEqual(least);
});

test.each(OPTIONS)("the option %s still tells %j from %j", (name, one, other, _flags, output) => {
  expect(segmentsOf(output, { [name]: one })).not.toEqual(segmentsOf(output, { [name]: other }));
});

test("an encoder writes one body, with reasoning in its usual place", () => {
  const bodyOf = (encoder) => JSON.parse(encoder.push([{ type: "reasoning", text: "Hm" }]) + encoder.finish());
  expect(bodyOf(createChatEncoder({ model: "m" })).choices[0].message.reasoning_content).toBe("Hm");
  expect(bodyOf(createResponsesEncoder({ model: "m" })).output[0].summary[0].text).toBe("Hm");
});

describe("the command", () => {
  const folder = "build/released-test";
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/tools.json`, JSON.stringify(tools));
  writeFileSync(
    `${folder}/template.jinja`,
    '<tools></tools><tool_call>\n{"name": "{{ name }}", "arguments": {{ arguments }}}\n</tool_call><|im_end|>',
  );
  writeFileSync(`${folder}/output.txt`, "From a file");

  function run(flags, input = "") {
    const { status, stdout, stderr } = node([manifest.bin.toolsift, ...flags.split(" ")], input);
    expect(status, stderr).toBe(0);
    return stdout;
  }
  const JSON_FLAGS = `--format hermes --json --tools ${folder}/tools.json --generate-id id{index}`;

  test.each(OPTIONS.map(([name, , value, flags, output]) => [flags, { [name]: value }, output]))(
    "%s sets %j",
    (flags, options, output) => {
      expect(JSON.parse(run(`${JSON_FLAGS} ${flags}`, output)).segments).toEqual(segmentsOf(output, options));
    },
  );

  test.each([
    ["-f hermes --events --chunk 1", "ab", '{"type":"text","text":"a"}\n{"type":"text","text":"b"}'],
    ["-f hermes --events --verbatim -", "a\r\nb", "a\\r\\nb"],
    ["-f hermes --events --calls-in-reasoning", `<think>Hm${CALL}`, "tool-call-end"],
    ["-f hermes --events --finish-reason stop", '<tool_call>{"name": "f", "arguments": {"n": 1', '"complete"'],
    ["-f hermes --events --finish-reason length", '<tool_call>{"name": "f", "arguments": {"n": 1', '"truncated"'],
    [`-f hermes ${folder}/output.txt`, "", "From a file"],
    ["--model Qwen/Qwen3-8B --print-format", "", '"name": "hermes"'],
    [`--chat-template ${folder}/template.jinja --print-format`, "", '"name": "hermes"'],
    ["--list", "", "qwen3_coder"],
    ["--help", "", "Usage: toolsift"],
    ["-h", "", "Usage: toolsift"],
    ["--version", "", manifest.version],
  ])("%s works as it did", (flags, input, printed) => {
    expect(run(flags, input)).toContain(printed);
  });
});
