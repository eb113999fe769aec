/** Judges what consumer/probe.mjs reports from a runtime. */
import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { expectSegments } from "../support/cases.js";
import { cases } from "./cases.js";

const text = { type: "text", text: "Zürich 🌧" };
const call = { type: "tool-call", name: "forecast", arguments: expect.stringMatching(/^{"days": ?3}$/) };

/** Every entry point has a job of its name. The main one runs the cases, and `toolsift/node` has its own test. */
const jobNames = Object.keys(JSON.parse(readFileSync("package.json", "utf8")).exports)
  .map((path) => path.slice(2).replace(/-(.)/, (_, letter) => letter.toUpperCase()))
  .filter((name) => !["", "node", "package.json"].includes(name));

export function expectChatStream(body) {
  const frames = body.split("\n\n").filter(Boolean);
  expect(frames.pop()).toBe("data: [DONE]");
  const choices = frames.flatMap((frame) => JSON.parse(frame.replace("data: ", "")).choices);
  const calls = choices.flatMap(({ delta }) => delta.tool_calls ?? []);
  expect(choices.map(({ delta }) => delta.content ?? "").join("")).toBe(text.text);
  expect(calls[0]).toMatchObject({ id: expect.stringMatching(/\w{8}/), function: { name: call.name } });
  expect(calls.map((part) => part.function.arguments).join("")).toEqual(call.arguments);
  expect(choices.at(-1).finish_reason).toBe("tool_calls");
}

export function expectCorrect(printed) {
  const report = JSON.parse(printed);
  expect(cases.length).toBeGreaterThan(500);
  expect(report.cases).toHaveLength(cases.length);
  cases.forEach((testCase, index) => {
    for (const way of ["whole", "byUnit", "byByte"])
      expect(() => expectSegments(report.cases[index][way], testCase), `${testCase.id}, ${way}`).not.toThrow();
  });

  expect(Object.keys(report).sort()).toEqual(["cases", ...jobNames].sort());
  expect(report.formats).toBe("qwen3_coder");
  expect(report.core).toMatchObject([text, call]);
  expect(report.streams).toMatchObject([text, call]);
  expect(report.json).toEqual({ status: "complete", value: { city: "Zürich", days: [1, 2] } });
  expect(report.encoders).toEqual([{ type: "text", text: "Hello" }]);
  expect(report.upstream.map((record) => record.text ?? "").join("")).toMatch(/^Zürich 🌧<tool_call>.*<\/tool_call>$/);
  expect(report.upstream.at(-1)).toMatchObject({ type: "finish", reason: "stop" });
  expect(report.aiSdk).toMatchObject([text, { type: "tool-call", toolName: call.name, input: call.arguments }]);
  expectChatStream(report.http.respond);
  expectChatStream(report.http.transcoder);
  expect(report.tokens).toMatchObject([text, call]);
  expect(report.grammar).toEqual({
    written: '<tool_call>\n{"name": "forecast", "arguments": {"days": 3}}\n</tool_call>',
    gbnf: expect.stringMatching(/^root ::= .*forecast/ms),
    tag: { type: "structural_tag", format: expect.toSatisfy((format) => JSON.stringify(format).includes("forecast")) },
  });
  expect(report.template.prompt).toBe("<|im_start|>user\nRain?<|im_end|>\n<|im_start|>assistant\n");
  expect(report.template.format.name).toBe("hermes");
  expect(report.template.inferred).toMatchObject([text, call]);
  expect(report.diagnose.fixes[0]).toEqual({ options: { format: "hermes" } });
  expect(report.gateway.prompts).toEqual([expect.stringMatching(/forecast.*Rain\?/s)]);
  expectChatStream(report.gateway.reply);
  expectChatStream(report.gateway.fromEngine);
}
