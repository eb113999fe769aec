import { formatNames, parse } from "toolsift";
import * as exported from "toolsift/formats";
import { describe, expect, test } from "vitest";
import { rowsIn } from "../support/markdown.ts";

const formats = Object.values(exported);

const unquote = (cell) => cell.replace(/^`+|`+$/g, "");
const rows = rowsIn("docs/formats.md", "Name").map(([name, aliases, models, checked]) => ({
  name: unquote(name),
  aliases: aliases ? aliases.split(", ").map(unquote) : [],
  models,
  checked,
}));

test("the table lists every name and alias once", () => {
  const listed = rows.flatMap((row) => [row.name, ...row.aliases]);
  expect(listed.toSorted()).toEqual([...formatNames].sort());
  expect(new Set(listed).size).toBe(listed.length);
});

describe.each(formats.map((format) => [format.name, format]))("%s", (name, format) => {
  test("has a row that matches its definition", () => {
    expect(rows.find((row) => row.name === name)).toEqual({
      name,
      aliases: format.aliases ?? [],
      models: expect.stringMatching(/\w/),
      checked: expect.stringMatching(/^(generations|template|vLLM's template|neither)$/),
    });
  });

  test("parses its sample, by name and as saved JSON", () => {
    const reasoning = format.sample.includes("Check.") ? [{ type: "reasoning", text: "Check." }] : [];
    const call = { type: "tool-call", name: "get_weather", status: "complete", repaired: false };
    for (const given of [name, ...(format.aliases ?? []), JSON.parse(JSON.stringify(format))]) {
      const { segments } = parse(format.sample, { format: given });
      expect(segments).toMatchObject([...reasoning, call]);
      expect(JSON.parse(segments.at(-1).arguments)).toEqual({ city: "Oslo" });
    }
  });
});
