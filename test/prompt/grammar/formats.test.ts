/** In every format, a grammar takes what templates write, and allows nothing but what the parser reads as asked. */
import { readdirSync, readFileSync } from "node:fs";
import { getFormat, parse } from "toolsift";
import * as exported from "toolsift/formats";
import { toGbnf, toLazyGbnf, toStructuralTag, writeCalls } from "toolsift/grammar";
import { describe, expect, test } from "vitest";
import { Random } from "../../../fuzz/random.mjs";
import { checkWalks, randomRequest } from "../../support/constrained.mjs";
import { writers } from "../../support/writers.ts";
import { note, tools, UNWRITABLE, weather, withoutEndOfTurn } from "./support.ts";
import { acceptor } from "./xgrammar.ts";

const stored = readdirSync("test/stored-formats")
  .filter((file) => file.endsWith(".json") && !UNWRITABLE.includes(file))
  .map((file) => ({ ...JSON.parse(readFileSync(`test/stored-formats/${file}`, "utf8")).format, name: file }));
const builtIn = Object.values(exported).filter(({ calls }) => calls?.length);

const wrongCalls = {
  name: { ...weather, name: "get_feather" },
  key: { ...weather, arguments: { city: "Oslo", day: 3 } },
  type: { ...weather, arguments: { city: "Oslo", days: "soon" } },
  "missing key": { ...weather, arguments: { days: 3 } },
  constant: { ...weather, arguments: { city: "Oslo", unit: "kelvin" } },
  "nested type": { ...note, arguments: { title: "a", meta: { level: "high" } } },
};

describe.each([...builtIn, ...stored])("$name", (format) => {
  const written = (...calls) => writeCalls(calls, { format });
  const reversed = { ...note, arguments: Object.fromEntries(Object.entries(note.arguments).reverse()) };

  test.each(["required", "auto"])("%s takes right calls, and refuses wrong ones", async (toolChoice) => {
    const accepts = await acceptor(toStructuralTag({ format, tools, toolChoice }));
    const right = [written(weather), written(reversed), written(note, { name: "ping" }, weather)];
    expect(right.filter((reply) => !accepts(reply))).toEqual([]);
    // Where calls have no opener, one with an unknown name is text.
    const isText = (reply) => toolChoice === "auto" && parse(reply, { format, tools }).toolCalls.length === 0;
    const taken = Object.entries(wrongCalls).filter(([, call]) => accepts(written(call)) && !isText(written(call)));
    expect(taken).toEqual([]);
    expect(accepts(written(weather).trimEnd().slice(0, -1))).toBe(false);
    const prose =
      format.name === "functionary_v2" ? "all\n<|content|>Yes." : 'Yes: a < b, <中>, [1] and\n{"name": "Ada"}';
    expect(accepts(prose)).toBe(toolChoice === "auto");
  });

  test("a named tool, once, is all that is taken", async () => {
    const accepts = await acceptor(toGbnf({ format, tools, toolChoice: { name: weather.name }, parallelCalls: false }));
    expect([written(weather), written(note), written(weather, weather), ""].map(accepts)).toEqual([
      true,
      false,
      false,
      false,
    ]);
  });

  test("whatever is allowed is read as asked", () => {
    const random = new Random(format.name.length);
    const below = (limit) => random.below(limit);
    const replies = Array.from({ length: 4 }, () =>
      checkWalks({ parse, toGbnf }, format, randomRequest(below), below, 10),
    );
    expect(replies.flat()).not.toEqual([]);
  });
});

describe.each(builtIn)("$name", (format) => {
  const { name } = format;

  test("takes its sample, and a turn from the tests' own writer", async () => {
    const accepts = await acceptor(toStructuralTag({ format: name, tools }));
    // This writer gives each call a message of its own, which the template does not.
    const calls = (name === "solar_open" ? [note] : [weather, note]).map((call) => ({
      name: call.name,
      args: call.arguments,
    }));
    const { write, reasons } = writers[name];
    const turn = write({ reasoning: reasons ? "Is a < b?" : "", text: "One moment.", calls });
    for (const reply of [format.sample, turn]) expect(accepts(withoutEndOfTurn(reply, format)), reply).toBe(true);
  });

  test("has one grammar by name, as an object and as a copy", () => {
    for (const make of [toGbnf, toLazyGbnf])
      for (const given of [getFormat(name), format, JSON.parse(JSON.stringify(format))])
        expect(make({ format: given, tools })).toEqual(make({ format: name, tools }));
  });
});
