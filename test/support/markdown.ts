/** Reads the parts of the manual that tests hold against the code. */
import { readdirSync, readFileSync } from "node:fs";

const FENCED = /^```(\w*)\n(.*?)^```$(?:\n\n```text\n(.*?)^```$)?/gms;

export const docs = readdirSync("docs")
  .filter((file) => file.endsWith(".md"))
  .map((file) => `docs/${file}`);
export const pages = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "examples/README.md", ...docs];

export const read = (file) => readFileSync(file, "utf8");
const proseOf = (page) => read(page).replace(FENCED, "");

/** `printed` is the `text` block that follows, if one does. */
export const blocksIn = (page) =>
  [...read(page).matchAll(FENCED)].map(({ 1: language, 2: code, 3: printed, index, input }) => ({
    page,
    line: input.slice(0, index).split("\n").length,
    language,
    code,
    printed,
  }));

/** The rows, as lists of cells, of every table on the page whose first column has this heading. */
export function rowsIn(page, heading) {
  const cellsOf = (line) =>
    line
      .split(/(?<!\\)\|/)
      .slice(1, -1)
      .map((cell) => cell.trim().replaceAll("\\|", "|"));
  const rows = (proseOf(page).match(/(?:^\|.*\n)+/gm) ?? [])
    .map((table) => table.trimEnd().split("\n").map(cellsOf))
    .flatMap(([head, _rule, ...body]) => (head[0] === heading ? body : []));
  if (rows.length === 0) throw new Error(`${page} has no table headed ${heading}.`);
  return rows;
}

/** The contents of each code span. */
export const spansIn = (text) => [...text.matchAll(/`([^`]+)`/g)].map(([, span]) => span);

export const linksIn = (page) =>
  [
    ...proseOf(page)
      .replace(/`[^`\n]*`/g, "")
      .matchAll(/\]\(([^)]+)\)/g),
  ]
    .map(([, target]) => target)
    .filter((target) => !/^https?:/.test(target));

export const anchorsIn = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

/** A module's published types, without comments. */
export const declared = (file) => read(`dist/types/bindings/${file}.d.ts`).replace(/\/\*.*?\*\//gs, "");
export const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name);
export const jsonIn = (page) => JSON.parse(blocksIn(page).find(({ language }) => language === "json").code);
