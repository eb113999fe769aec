import { readFileSync } from "node:fs";
import { transformSync } from "esbuild";
import * as toolsift from "toolsift";
import * as formats from "toolsift/formats";
import { expect, test } from "vitest";

const page = readFileSync(new URL("../docs/custom-formats.md", import.meta.url), "utf8");
const modules = { toolsift, "toolsift/formats": formats };

test("each example gives the value in its last comment", () => {
  const examples = [...page.matchAll(/```ts\n(.*?)```/gs)];
  expect(examples).not.toHaveLength(0);
  for (const [, example] of examples) {
    const [lastLine, expression, expected] = example.match(/^(parse\(.*); \/\/ (.*)$/m);
    const { code } = transformSync(example.replace(lastLine, `report(${expression});`), {
      loader: "ts",
      format: "cjs",
    });
    const reported = [];
    new Function("require", "report", code)(
      (name) => modules[name],
      (value) => reported.push(value),
    );
    expect(reported, lastLine).toEqual([JSON.parse(expected)]);
  }
});

test("each faulty definition gives the message beside it", () => {
  const rows = [...page.matchAll(/^\| `(\{.*\})` \| `(format\..*)` \|$/gm)];
  expect(rows).not.toHaveLength(0);
  for (const [, definition, message] of rows) {
    expect(() => toolsift.createParser({ format: JSON.parse(definition) })).toThrow(
      expect.objectContaining({ code: "invalid-format", message }),
    );
  }
});
