// What a program keeps must not keep much else alive.
import { createJsonDiffer } from "toolsift/json";
import { expect, test } from "vitest";
import { inFreshProcess } from "../support/fresh-process.ts";

/** The megabytes that stay alive once `source` has put things in `kept`. */
const megabytesKeptBy = (source) =>
  inFreshProcess(
    `import { createParser, parse } from "toolsift";
    import { createJsonDiffer } from "toolsift/json";
    const kept = [];
    const used = async () => {
      for (let round = 0; round < 3; round++) await new Promise((resolve) => setTimeout(resolve, 10, gc()));
      const { heapUsed, external } = process.memoryUsage();
      return (heapUsed + external) / 1e6;
    };
    const before = await used();
    for (let round = 0; round < 5; round++) (() => { ${source} })();
    console.log((await used()) - before, " ".repeat(kept.length));`,
    ["--expose-gc"],
  );

// Each round grows an instance, or makes a string, of 10 MB or more.
test.each([
  [
    "a finished parser",
    `const parser = createParser({ format: "hermes" }); parser.push('<tool_call>{"a": "' + "x".repeat(1e7)); parser.finish(); kept.push(parser);`,
  ],
  [
    "a disposed differ",
    `const json = createJsonDiffer(); json.push('{"' + "x".repeat(1e7)); json.dispose(); kept.push(json);`,
  ],
  [
    "a short answer",
    `kept.push(parse("<think>" + "x".repeat(1e7) + round + "</think>The answer is forty-two.", { format: "hermes" }).content);`,
  ],
])("%s keeps neither its instance nor its input", (_what, source) => {
  expect(megabytesKeptBy(source)).toBeLessThan(15);
});

test("a disposed differ keeps its value, and takes no more", () => {
  const json = createJsonDiffer();
  json.push('{"a": "b');
  json.dispose();
  json[Symbol.dispose]();
  expect(json.value).toEqual({ a: "b" });
  expect(() => json.push("c")).toThrow(expect.objectContaining({ code: "finished" }));
});
