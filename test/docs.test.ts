import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { transformSync } from "esbuild";
import * as toolsift from "toolsift";
import * as core from "toolsift/core";
import * as diagnosis from "toolsift/diagnose";
import * as formats from "toolsift/formats";
import { beforeAll, describe, expect, test } from "vitest";
import { casesIn, expectSegments } from "./support/cases.ts";
import { fixedIds } from "./support/events.ts";
import { anchorsIn, blocksIn, docs, linksIn, pages, read, rowsIn, spansIn } from "./support/markdown.ts";

const { createParser, defaultLimits, parse } = toolsift;
const node = (...args) => spawnSync(process.execPath, args, { encoding: "utf8", env: { NO_COLOR: "1" } });
const declared = (file) => read(`dist/types/bindings/${file}.d.ts`).replace(/\/\*.*?\*\//gs, "");
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name);
const jsonIn = (page) => JSON.parse(blocksIn(page).find(({ language }) => language === "json").code);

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

  test("in the README reach every page", () => {
    expect(linksIn("README.md")).toEqual(expect.arrayContaining(docs));
  });
});

test("the README has the number of formats, and the tarball's name", () => {
  const { name, version } = JSON.parse(read("package.json"));
  expect(read("README.md")).toContain(` ${Object.keys(formats).length} formats`);
  expect(read("README.md")).toContain(`${name}-${version}.tgz`);
});

describe("the API page", () => {
  const rows = (heading) => rowsIn("docs/api.md", heading);
  const nameIn = ([cell]) => cell.match(/[\w-]+/)[0];

  test("lists the exports of both entry points", () => {
    expect(rows("Export").map(nameIn).sort()).toEqual(Object.keys(toolsift).sort());
    const inCore = rows("Export").filter((row) => row[1] === "yes");
    expect(inCore.map(nameIn).sort()).toEqual(Object.keys(core).sort());
  });

  test("lists the types", () => {
    const typesIn = (file) => [
      ...captures(declared(file), /export (?:type|interface) (\w+)/g),
      ...[...declared(file).matchAll(/export type (?:\* from "(.+)\.js"|\{(.*)\})/g)].flatMap(
        ([, from, names]) => names?.match(/\w+/g) ?? typesIn(posix.join(posix.dirname(file), from)),
      ),
    ];
    const exported = typesIn("entries/index");
    const listed = rows("Types").flatMap(([cell]) => spansIn(cell));
    expect(listed.sort()).toEqual(exported.sort());
  });

  test("lists the options", () => {
    const fields = declared("parser/options").split("interface ParserOptions")[1];
    expect(rows("Option").map(nameIn)).toEqual(captures(fields, /^ +(\w+)\??:/gm));
  });

  // A reasoning parser may change the default of `startInReasoning`.
  const cases = casesIn("test/cases").filter(({ input, options }) => input.length < 1000 && !options.reasoningFormat);
  const defaults = rows("Option")
    .filter((row) => /^`(true|false|".*")`$/.test(row[1]))
    .map((row) => [nameIn(row), JSON.parse(spansIn(row[1])[0])]);

  test.each(defaults)("is right that %s defaults to %j", (name, value) => {
    const eventsWith = (given) =>
      cases.map(({ input, options, finish }) => {
        const parser = createParser({ ...fixedIds, ...options, [name]: given });
        return [parser.push(input), parser.finish(finish)];
      });
    expect(eventsWith(value)).toEqual(eventsWith(undefined));
  });

  test("lists the limits, with their defaults", () => {
    const listed = rows("Limit").map((row) => [nameIn(row), Number(row[1].replaceAll(",", ""))]);
    expect(Object.fromEntries(listed)).toEqual(defaultLimits);
  });

  test("lists the error codes", () => {
    expect(rows("Code").map(nameIn)).toEqual(
      captures(declared("shared/errors").match(/ErrorCode =.*?;/s)[0], /"(.*?)"/g),
    );
  });
});

test("the architecture's trace is what the parser does", () => {
  const parser = createParser({ format: "granite4" });
  const shown = ({ type, text, name, delta, status }) =>
    `${type.replace("tool-call-", "")} \`${text ?? delta ?? status ?? name}\``;
  const rows = rowsIn("docs/architecture.md", "Chunk");
  expect(rows.length).toBeGreaterThan(5);
  for (const [chunk, events, held] of rows) {
    expect(parser.push(spansIn(chunk)[0]).map(shown).join(", "), chunk).toBe(events);
    expect(parser.held, chunk).toBe(spansIn(held)[0] ?? "");
  }
});

describe("the parsing rules' example", () => {
  const tools = jsonIn("docs/parsing.md");
  const shown = ({ type, text, name, arguments: json, status, repaired }) =>
    type === "tool-call"
      ? `call \`${name}\` \`${json}\`${status === "complete" ? "" : ` ${status}`}${repaired ? " repaired" : ""}`
      : `${type} \`${text.replaceAll("\n", "\\n")}\``;

  test.each(rowsIn("docs/parsing.md", "Output"))("%s %s", (output, settings, result) => {
    const { finish, ...options } = new Function("tools", `return { ${spansIn(settings)} };`)(tools);
    const { segments } = parse(spansIn(output)[0].replaceAll("\\n", "\n"), { format: "hermes", ...options }, finish);
    expect(segments.map(shown).join(", ")).toBe(result);
  });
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
