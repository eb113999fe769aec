/** Users keep format objects in files, so every release must read these alike. Add to them, and never change one. */
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { pieces, segmentsOf } from "../support/events.ts";

const folder = "test/stored-formats";
const stored = readdirSync(folder)
  .filter((file) => file.endsWith(".json"))
  .map((file) => ({ file, ...JSON.parse(readFileSync(`${folder}/${file}`, "utf8")) }));

describe.each(stored)("$file", ({ format, examples }) => {
  test.each(examples)("$shows", ({ input, options, segments }) => {
    const expected = segments.map(({ idMatches, ...segment }) =>
      idMatches ? { ...segment, id: expect.stringMatching(idMatches) } : segment,
    );
    for (const chunks of [[input], pieces(input, 1)])
      expect(segmentsOf(chunks, { format, generateId: undefined, ...options }, "stop")).toMatchObject(expected);
  });
});

test("between them, the stored formats use every field and choice of the type", () => {
  const declarations = readFileSync("bindings/format/types.ts", "utf8").replace(/\/\*.*?\*\//gs, "");
  const words = [...declarations.matchAll(/readonly (\w+)\??:|"([\w-]+)"/g)].map(
    ([, field, choice]) => field ?? choice,
  );
  const used = JSON.stringify(stored.map(({ format }) => format));
  expect(words).toEqual(expect.arrayContaining(["generatedId", "bare-output"]));
  expect(words.filter((word) => !used.includes(`"${word}"`))).toEqual([]);
});
