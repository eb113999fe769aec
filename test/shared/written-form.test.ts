/** `writeCalls` against the turns that real chat templates render. */
import { writeCalls } from "toolsift/grammar";
import { expect, test } from "vitest";
import { turnsWithCalls } from "./template-turns.ts";

const isWritten = ({ output, format, expect: { calls } }) => output.includes(writeCalls(calls, { format }));
const valuesOf = (turns, field) => [...new Set(turns.map((turn) => turn[field]))];

/** The templates whose every turn is written to the byte. The others are relatives with a layout of their own. */
const exactTemplates = (turns) =>
  valuesOf(turns, "template").filter((name) => turns.filter(({ template }) => template === name).every(isWritten));

const comparable = turnsWithCalls.filter(
  ({ format, scenario }) =>
    // This template copies the client's JSON text, spacing and all.
    format !== "functionary_v32" &&
    // These leave a line break in a string unescaped, which is read only as a repair.
    !(format === "lfm2" && scenario === "rich-call"),
);

test.each(valuesOf(comparable, "format"))("%s is written as one of its templates writes it", (name) => {
  expect(exactTemplates(comparable.filter(({ format }) => format === name))).not.toEqual([]);
});

test("at least 100 templates are written to the byte", () => {
  expect(exactTemplates(turnsWithCalls).length).toBeGreaterThanOrEqual(100);
});
