import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { transformSync } from "esbuild";
import { createParser, parse } from "toolsift";
import * as diagnosis from "toolsift/diagnose";
import * as formats from "toolsift/formats";
import { beforeAll, describe, expect, test } from "vitest";
import { expectSegments } from "./support/cases.ts";
import {
  anchorsIn,
  blocksIn,
  captures,
  declared,
  docs,
  jsonIn,
  linksIn,
  pages,
  read,
  rowsIn,
  spansIn,
} from "./support/markdown.ts";

const node = (...args) => spawnSync(process.execPath, args, { encoding: "utf8", env: { NO_COLOR: "1" } });

describe("snippets", () => {
  // Inside the package, so that "toolsift" is the build.
  const folder = "build/snippets";
  const snippets = pages
    .flatMap(blocksIn)
    .filter(({ language }) => /^(ts|js|typescript|javascript)$/.test(language))
    .map((block) => ({ ...block, file: `${folder}/${block.page.replaceAll("/", "-")}-${block.line}` }));

  /** Turns `value; // => expected` into an assertion. The comment may start on the next line, and run on indented. */
  const withAssertions = (code) =>
    code.replace(/^(.*);\s\/\/ => (.*(?:\n\/\/ {2}.*)*)/gm, (_, statement, shown) => {
      const value = statement.replace(/^console\.log/, "");
      return `assertShown(${value}, ${shown.replaceAll("\n//", "")});`;
    });

  beforeAll(() => {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
  });

  test("read no file of this repository", () => {
    expect(snippets.filter(({ code }) => /["`](?:\.\/)?(?:node_modules|examples|test|dist)\//.test(code))).toEqual([]);
  });

  test("have sound types", () => {
    for (const { file, language, code } of snippets) writeFileSync(`${file}.${language[0]}s`, code);
    const compilerOptions = { noEmit: true, declaration: false, checkJs: true, moduleDetection: "force", outDir: null };
    const project = { extends: "../../tsconfig.json", compilerOptions, include: ["*.ts", "*.js"] };
    writeFileSync(`${folder}/tsconfig.json`, JSON.stringify(project));
    const { status, stdout, stderr } = node("node_modules/typescript/bin/tsc", "--project", folder);
    expect({ status, errors: stdout + stderr }).toEqual({ status: 0, errors: "" });
  });

  test.each(snippets.map((each) => [`${each.page}:${each.line}`, each]))("%s runs as shown", (_place, snippet) => {
    const source = withAssertions(snippet.code);
    expect(source).not.toContain("// =>");
    const { code } = transformSync(source, { loader: "ts", target: "node20" });
    writeFileSync(`${snippet.file}.mjs`, `import { deepStrictEqual as assertShown } from "node:assert";\n${code}`);
    const { status, stdout, stderr } = node(`${snippet.file}.mjs`);
    expect(status, stderr).toBe(0);
    if (snippet.printed !== undefined) expect(stdout).toBe(snippet.printed);
  });
});

describe("commands", () => {
  const helpOf = (...command) =>
    node("dist/cli.js", ...command, "--help").stdout.replace(/--\[no-\](\S+)/g, "--$1 --no-$1");
  const flagsIn = (text) => text.match(/(?<=\s)--[a-z][a-z-]*/g) ?? [];

  test("use only flags that exist", () => {
    const serve = helpOf("serve");
    const help = { parse: helpOf(), serve, launch: serve + helpOf("launch") };
    const commands = pages.flatMap((page) => [...read(page).matchAll(/(?:npx |`)toolsift (serve|launch)?([^`\n]*)/g)]);
    expect(commands.length).toBeGreaterThan(5);
    // What follows a lone `--` goes to the agent.
    const unknown = commands.flatMap(([, command = "parse", rest]) =>
      flagsIn(` ${rest.split(" -- ")[0]}`).filter((flag) => !flagsIn(help[command]).includes(flag)),
    );
    expect(unknown).toEqual([]);
  });
});

describe("links", () => {
  test.each(pages)("in %s resolve", (page) => {
    const broken = linksIn(page).filter((link) => {
      const [path, anchor] = link.split("#");
      const target = path ? posix.join(posix.dirname(page), path) : page;
      return !existsSync(target) || (anchor !== undefined && !anchorsIn(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  test("stay inside the package", () => {
    const shipped = ["README.md", "LICENSE", ...JSON.parse(read("package.json")).files];
    const targets = pages.flatMap((page) =>
      linksIn(page).map((link) => posix.join(posix.dirname(page), link.split("#")[0] || posix.basename(page))),
    );
    expect(targets.filter((target) => !shipped.includes(target.split("/")[0]))).toEqual([]);
  });

  test("in the README reach every page", () => {
    expect(linksIn("README.md")).toEqual(expect.arrayContaining(docs));
  });
});

test("the README has the number of formats, and the tarball's name", () => {
  const { name, version } = JSON.parse(read("package.json"));
  expect(read("README.md")).toContain(` ${Object.keys(formats).length} formats`);
  expect(read("README.md")).toContain(`${name}-${version}.tgz`);
});

test.each(rowsIn("docs/custom-formats.md", "Definition"))("the faulty format %s gives its message", (json, cell) => {
  expect(() => createParser({ format: JSON.parse(spansIn(json)[0]) })).toThrow(
    expect.objectContaining({ code: "invalid-format", message: spansIn(cell)[0] }),
  );
});

test("the page on lost calls names every finding and export", () => {
  const codes = captures(declared("diagnose/findings").match(/FindingCode =.*?;/s)[0], /"(.*?)"/g);
  const named = spansIn(read("docs/diagnosis.md").replace(/```.*?```/gs, ""));
  expect(named).toEqual(expect.arrayContaining([...codes, ...Object.keys(diagnosis)]));
});

test("the case in CONTRIBUTING passes", () => {
  const example = jsonIn("CONTRIBUTING.md");
  expectSegments(parse(example.input, example.options, example.finish).segments, example);
});
