import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { describe, expect, inject, test } from "vitest";
import { installConsumer } from "./install.js";
import { program, run } from "./programs.js";
import { expectCorrect } from "./report.js";

const { consumer, scratch, source, tarball } = inject("folders");

test("installs from a git URL, which builds it", { timeout: 900_000 }, async () => {
  const folder = join(scratch, "from-git");
  await installConsumer(folder, `git+${pathToFileURL(source)}`);
  expectCorrect(await run(process.execPath, ["import.mjs"], folder));
});

test("installs the command", async () => {
  writeFileSync(join(consumer, "output.txt"), '<tool_call>{"name": "now"}</tool_call>');
  const args = ["--format", "hermes", "--json", "output.txt"];
  const printed = await run(join(consumer, "node_modules/.bin/toolsift"), args, consumer);
  expect(JSON.parse(printed).toolCalls).toMatchObject([{ name: "now", arguments: "{}" }]);
});

test("publint has nothing to say", async () => {
  expect(await run(program("publint"), ["run", "--strict", tarball], scratch)).toContain("All good!");
});

test("arethetypeswrong finds no problem for an ES module package", async () => {
  const printed = await run(program("attw"), [tarball, "--profile", "esm-only", "--no-definitely-typed"], scratch);
  expect(printed).toMatch(/toolsift\/http/);
});

describe.each([
  ["TypeScript 5", () => program("tsc")],
  ["the project's TypeScript", () => fileURLToPath(new URL("../../node_modules/.bin/tsc", import.meta.url))],
])("the declarations compile for ES2022 under %s", (_, tsc) => {
  const nodeTypes = fileURLToPath(new URL("../../node_modules/@types", import.meta.url));

  test.each([
    ["a bundler and the DOM", { module: "preserve", lib: ["es2022", "dom"], types: [] }],
    ["Node and no DOM", { module: "nodenext", lib: ["es2022"], types: ["node"], typeRoots: [nodeTypes] }],
  ])("with %s", async (_, options) => {
    const strictest = { strict: true, exactOptionalPropertyTypes: true, skipLibCheck: false };
    const compilerOptions = { ...options, ...strictest, target: "es2022", noEmit: true };
    writeFileSync(join(consumer, "tsconfig.typed.json"), JSON.stringify({ compilerOptions, files: ["typed.ts"] }));
    expect(await run(tsc(), ["--project", "tsconfig.typed.json"], consumer)).toBe("");
  });
});
