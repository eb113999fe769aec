/** `writeCalls` against the turns that real chat templates render. */
import { writeCalls } from "toolsift/grammar";
import { expect, test } from "vitest";
import { turnsWithCalls } from "./template-turns.ts";

/** The corpus gave its calls these ids. */
const withIds = (calls) => calls.map((call, at) => ({ ...call, id: `abcDEF12${at}` }));
const isWritten = ({ output, format, expect: { calls } }) =>
  [calls, withIds(calls)].some((each) => output.includes(writeCalls(each, { format })));
const valuesOf = (turns, field) => [...new Set(turns.map((turn) => turn[field]))];

/** The templates whose every turn is written to the byte. The others are relatives with a layout of their own. */
const exactTemplates = (turns) =>
  valuesOf(turns, "template").filter((name) => turns.filter(({ template }) => template === name).every(isWritten));

const comparable = turnsWithCalls.filter(
  ({ format, scenario }) =>
    // These templates copy the client's JSON text, spacing and all.
    !["functionary_v2", "functionary_v32"].includes(format) &&
    // LFM2 leaves a line break in a string unescaped, which is read only as a repair. Reka escapes `é`, and MiniCPM3
    // has spaces within nested JSON alone; a written form can say neither.
    !(["lfm2", "reka", "minicpm3"].includes(format) && scenario === "rich-call"),
);

test.each(valuesOf(comparable, "format"))("%s is written as one of its templates writes it", (name) => {
  expect(exactTemplates(comparable.filter(({ format }) => format === name))).not.toEqual([]);
});

test("at least 100 templates are written to the byte", () => {
  expect(exactTemplates(turnsWithCalls).length).toBeGreaterThanOrEqual(100);
});
