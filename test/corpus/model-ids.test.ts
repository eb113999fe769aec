import { detectFormat } from "toolsift";
import { expect, test } from "vitest";
import { readLines } from "./files.ts";

// `expect` lists the formats that fit a name, or is null where none does. The labels are model-made.
const answers = readLines("model-ids.jsonl").map((row) => ({ ...row, found: detectFormat({ model: row.model }) }));
const fits = ({ found, expect }) => (expect ? expect.includes(found) : found === undefined);

test("no model's name gives a wrong format", () => {
  expect(answers.filter((row) => row.found !== undefined && !fits(row))).toEqual([]);
});

test("at least 315 names get the right answer", () => {
  expect(answers.filter(fits).length).toBeGreaterThanOrEqual(315);
});
