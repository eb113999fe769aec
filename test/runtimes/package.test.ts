import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { describe, expect, inject, test } from "vitest";
import { anchorsIn, linksIn } from "../support/markdown.js";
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

test("the command parses without loading the template engine", async () => {
  const folder = join(scratch, "light");
  const filter = (path) => !(path.endsWith(".js") && readFileSync(path, "utf8").includes("Unknown statement type"));
  cpSync(join(consumer, "node_modules"), join(folder, "node_modules"), { recursive: true, filter });
  const command = (...args) => run(process.execPath, ["node_modules/toolsift/dist/cli.js", ...args], folder);
  const sample = "node_modules/toolsift/examples/sample.txt";
  expect(await command("--format", "hermes", sample)).toContain("call get_forecast");
  await expect(command("--chat-template", sample, sample)).rejects.toThrow(/ERR_MODULE_NOT_FOUND/);
});

test("every link in the installed pages resolves", () => {
  const installed = join(consumer, "node_modules/toolsift");
  const pages = readdirSync(installed, { recursive: true }).filter((file) => file.endsWith(".md"));
  expect(pages).toEqual(expect.arrayContaining(["README.md", "docs/api.md"]));
  const broken = pages.flatMap((page) =>
    linksIn(join(installed, page)).flatMap((link) => {
      const [path, anchor] = link.split("#");
      const target = join(installed, path ? join(dirname(page), path) : page);
      return existsSync(target) && (!anchor || anchorsIn(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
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
    ["a bundler and the DOM", { module: "preserve", lib: ["es2022", "dom"], types: [] }, []],
    [
      "Node and no DOM",
      { module: "nodenext", lib: ["es2022"], types: ["node"], typeRoots: [nodeTypes] },
      ["typed-node.ts"],
    ],
  ])("with %s", async (_, options, more) => {
    const strictest = { strict: true, exactOptionalPropertyTypes: true, skipLibCheck: false };
    const compilerOptions = { ...options, ...strictest, target: "es2022", noEmit: true };
    writeFileSync(
      join(consumer, "tsconfig.typed.json"),
      JSON.stringify({ compilerOptions, files: ["typed.ts", ...more] }),
    );
    expect(await run(tsc(), ["--project", "tsconfig.typed.json"], consumer)).toBe("");
  });
});
