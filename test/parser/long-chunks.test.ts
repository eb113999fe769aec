// Long chunks are scanned in blocks, which a chunk of one character never reaches.
import { describe, expect, test } from "vitest";
import { coderCall, hermesCall, parameter } from "../support/calls.ts";
import { pieces, segmentsOf } from "../support/events.ts";

const OFFSETS = Array.from({ length: 35 }, (_, offset) => offset);
const placed = (middle, offset) => `${"x".repeat(offset)}${middle}${"y".repeat(40)}`;

describe("at every offset in a block", () => {
  test.each(['"', "n", "r", "u00e9", "q", "\n", "/", "'", "é"])("backslashes before %j are paired", (after) => {
    for (const offset of OFFSETS)
      for (const run of [0, 1, 2, 3, 4, 16, 17]) {
        const content = placed("\\".repeat(run) + after, offset);
        for (const [input, format] of [
          [hermesCall(`{"s": "${content}"}`), "hermes"],
          [`[f(s='${content}')]`, "pythonic"],
        ]) {
          const expected = segmentsOf(pieces(input, 1), { format });
          for (const size of [40, input.length]) expect(segmentsOf(pieces(input, size), { format })).toEqual(expected);
        }
      }
  });

  test.each(['"', "\\", "\n\n", "\x01", '"\t"', "\x7f", "\uffff", "🌊"])("%j in a bare value is kept", (middle) => {
    for (const offset of OFFSETS) {
      const value = `a${placed(middle, offset)}`;
      const [call] = segmentsOf([coderCall(parameter("s", value))], { format: "qwen3_coder" });
      expect(JSON.parse(call.arguments)).toEqual({ s: value });
    }
  });
});

test.each([
  ["a marker", '<tool_call>{"name": "f"}</tool_call>'],
  ["the start of a marker", "<"],
  ["a bare call on its own line", '\n{"name": "f", "arguments": {}}'],
  ["a call in a code fence", '\n```\n{"name": "f", "arguments": {}}'],
  ["half a surrogate pair", "\ud83c"],
  ["a line break", "\n"],
])("long chunks of prose give what short ones give, around %s", (_what, piece) => {
  const options = { format: "hermes", tools: { f: {} } };
  const prose = "Where a < b, take a.\nElse take b. ".repeat(3);
  const next = '{"name": "f", "arguments": {}}'.padEnd(50);
  for (const chunks of [
    [piece + prose],
    [prose + piece],
    [prose + piece + prose],
    [`${prose}\n`, piece.trim() + prose],
  ]) {
    const output = ["Start. ", ...chunks, next];
    expect(segmentsOf(output, options)).toEqual(segmentsOf(pieces(output.join(""), 3), options));
  }
});
