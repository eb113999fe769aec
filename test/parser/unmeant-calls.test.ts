// Whatever calls a value, a fence, a code span or a draft holds, none runs, and what holds them arrives whole.
import fc from "fast-check";
import { parse } from "toolsift";
import * as formats from "toolsift/formats";
import { describe, expect, test } from "vitest";
import { hermesCall } from "../support/calls.ts";
import { pieces, recordingBatch, segmentsOf } from "../support/events.ts";
import { writers } from "../support/writers.js";

const string = { type: "string" };
const tools = [
  { name: "save", parameters: { properties: { body: string, path: string } } },
  { name: "run", parameters: { properties: { cmd: string, path: string } } },
];

const sampleCall = fc.record({
  name: fc.constantFrom("run", "save"),
  args: fc.constantFrom({}, { path: "a" }, { cmd: "make clean", path: "b" }),
});
const samples = fc.array(fc.array(sampleCall, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 3 });
const chunkSize = fc.integer({ min: 1, max: 40 });
const check = (property) => fc.assert(property, { seed: 2027, numRuns: 12 });

describe.each(Object.values(formats).map((format) => [format.name, format]))("%s", (name, format) => {
  const writer = writers[name];
  const write = (turn) => writer.write({ reasoning: "", text: "", calls: [], ...turn });
  /** Each sample's calls as the model writes them, with none of the turn's other markup. */
  const written = (lists) =>
    lists.map((calls) => start + write({ calls }).replace(leadIn, "").replace(leadOut, "").trim());
  const [plain, calling] = [write({ text: "§" }), write({ calls: [{ name: "run", args: {} }] })];
  const emptyThought = plain.slice(0, plain.indexOf("§"));
  const leadIn = !format.messages && calling.startsWith(emptyThought) ? emptyThought : "";
  // Beam's calls have no other closer, and Kimi K3's turn has two.
  const endOfTurn = [
    name === "beam" ? "§" : (format.endOfTurn ?? "§"),
    name === "kimi_k3" ? "<|close|>message<|sep|>" : [],
  ].flat();
  const leadOut = new RegExp(`(${endOfTurn.map(escaped).join("|")}|\\s)+$`);
  // The prompt holds the start of a first message, so a quotation of one must spell it.
  const start =
    name === "functionary_v32" ? ">>>" : [format.messages?.start.oneOf ?? format.messages?.start ?? ""].flat()[0];

  function resultOf(output, size, options) {
    const segments = segmentsOf(pieces(output, size), { format: name, tools, ...options }, "stop");
    const prose = (type) => segments.flatMap((each) => (each.type === type ? each.text : [])).join("");
    const calls = segments.filter(({ status }) => status === "complete");
    return {
      text: prose("text").trim(),
      reasoning: prose("reasoning").trim(),
      calls: calls.map((call) => ({ name: call.name, args: JSON.parse(call.arguments) })),
    };
  }

  test("a file that holds calls arrives whole", () => {
    check(
      fc.property(samples, chunkSize, (lists, size) => {
        const body = `First:\n${written(lists).join("\n")}\nThe end.`;
        const calls = [{ name: "save", args: { body, path: "a.md" } }];
        const result = resultOf(write({ calls }), size);
        // Delimiters cannot pair, so there the call may be malformed.
        if (writer.values === "delimited" && result.calls.length === 0) expect(result.text).toBe("");
        else expect(result).toEqual({ text: "", reasoning: "", calls });
      }),
    );
  });

  test.each([
    ["a code fence", (calls) => `Never send this:\n\`\`\`\`xml\n${calls.join("\nor\n")}\n\`\`\`\`\nSo I will not.`],
    ["a code span", (calls) => `Never send ${calls.map((call) => `\`\`${call}\`\``).join(" or ")} to anyone.`],
  ])("calls in %s are text", (_where, quote) => {
    check(
      fc.property(samples, chunkSize, (lists, size) => {
        const text = quote(written(lists).map((calls) => calls.replace(/^function call<.*\n/, "<|function_call|>")));
        const result = resultOf(write({ text }), size);
        expect(result.calls, text).toEqual([]);
        // An end-of-turn token that follows no call is markup even there.
        if (!format.messages) expect(result.text).toBe(text);
      }),
    );
  });

  if (writer.reasons)
    test("drafts stay reasoning, and the call after them runs once", () => {
      check(
        fc.property(samples, chunkSize, (lists, size) => {
          // An end-of-turn token between two calls would really end the thought.
          const reasoning = `I could write ${written(lists.flat().map((call) => [call])).join(" or ")} but no.`;
          const calls = [{ name: "run", args: { cmd: "date" } }];
          const result = resultOf(write({ reasoning, calls }), size, { callsInReasoning: true });
          expect(result.calls, reasoning).toEqual(calls);
          if (!format.messages) expect(result.reasoning).toBe(reasoning);
        }),
      );
    });
});

function escaped(text) {
  return text.replace(/[^\w]/g, "\\$&").replaceAll("\\\n", "\\n");
}

test.each([
  ["draft-call", `<think>${hermesCall("{}", "run")} no.</think>`],
  ["quoted-call", `So \`${hermesCall("{}", "run")}\`.`],
  ["quoted-call", 'So:\n{"name": "run", "arguments": {}}\nYes?'],
])("onWarning hears %s", (code, output) => {
  const warnings = [];
  parse(output, { format: "hermes", tools, onWarning: (warning) => warnings.push(warning.code) }, "stop");
  expect(warnings).toEqual([code]);
});

test("a call that is in doubt past the limit on held input does not run", () => {
  const output = `<think>${hermesCall(`{"cmd": "${"x".repeat(2000)}"}`, "run")}`;
  const { reasoning, toolCalls } = parse(output, { format: "hermes", limits: { held: 1024 } }, "stop");
  expect([`<think>${reasoning}`, toolCalls]).toEqual([output, []]);
});

test("an argument given twice alike is whole, but a batch keeps no values to compare", () => {
  const output = hermesCall('{"cmd": "a", "path": "b", "cmd": "a"}', "run");
  expect(parse(output, { format: "hermes" }).toolCalls).toMatchObject([{ status: "complete" }]);
  const { batch, events } = recordingBatch(false);
  const stream = batch.open({ format: "hermes" });
  batch.step([stream], [output]);
  batch.finish(stream, "stop");
  expect(events[stream].at(-1)).toMatchObject({ status: "malformed", problemCode: "repeated" });
});
