import { readFileSync } from "node:fs";
import { formatNames, getFormat } from "toolsift";
import * as formats from "toolsift/formats";
import { expect, test } from "vitest";
import { compileFormat } from "../../bindings/parser/compiler/index.ts";
import { inFreshProcess } from "../support/fresh-process.ts";

test("a name gives the very object that toolsift/formats exports", () => {
  const byName = new Set(formatNames.map(getFormat));
  expect(Object.values(formats).filter((format) => byName.has(format))).toHaveLength(byName.size);
});

test("the programs that Node reads ready made are what the compiler makes", () => {
  for (const format of Object.values(formats)) {
    const { words, ...rest } = compileFormat(format).program(true);
    const stored = readFileSync(`dist/wasm/programs/${format.name}.json`, "utf8");
    expect(stored === JSON.stringify({ words: [...words], ...rest }), format.name).toBe(true);
  }
});

// Without the condition `node-addons`, Node takes the loader that browsers and bundlers get.
test.each([
  [[], 1],
  [["--no-addons"], 0],
])("changing a format's object does not change parsing by its name, with the flags %j", (flags, programsRead) => {
  const source = `
    import fs from "node:fs";
    import { getFormat, parse } from "toolsift";
    import { hermes } from "toolsift/formats";
    let programsRead = 0;
    fs.readFileSync = new Proxy(fs.readFileSync, { apply: (read, self, args) => ++programsRead && read(...args) });
    getFormat("hermes").calls.length = 0;
    hermes.callsInReasoning = false;
    const { toolCalls } = parse('<think>Hm<tool_call>{"name": "f"}</tool_call>', { format: "hermes" });
    console.log(JSON.stringify([toolCalls.map(({ name }) => name), programsRead]));`;
  expect(inFreshProcess(source, flags)).toEqual([["f"], programsRead]);
});
