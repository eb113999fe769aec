// The tables on the parser's pages, compared with what it does.
import { posix } from "node:path";
import * as toolsift from "toolsift";
import * as core from "toolsift/core";
import { describe, expect, test } from "vitest";
import { casesIn } from "../support/cases.ts";
import { fixedIds } from "../support/events.ts";
import { captures, declared, jsonIn, rowsIn, spansIn } from "../support/markdown.ts";

const { createParser, defaultLimits, parse } = toolsift;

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
    const { finish = "stop", ...options } = new Function("tools", `return { ${spansIn(settings)} };`)(tools);
    const { segments } = parse(spansIn(output)[0].replaceAll("\\n", "\n"), { format: "hermes", ...options }, finish);
    expect(segments.map(shown).join(", ")).toBe(result);
  });
});
