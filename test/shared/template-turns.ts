/** The turns with calls that real chat templates render, each with the built-in format of its template. */
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { detectFormat } from "toolsift";

const shared = process.env.TOOLSIFT_SHARED ?? resolve(import.meta.dirname, "../../../shared");
const read = (file) => readFileSync(join(shared, "templates", file), "utf8");
const lines = (file) =>
  read(file)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

const formats = new Map(
  lines("templates.jsonl").map(({ name, source }) => [name, detectFormat({ chatTemplate: source })]),
);

export const tools = JSON.parse(read("tools.json"));
export const turnsWithCalls = lines("cases.jsonl")
  .map((turn) => ({ ...turn, format: formats.get(turn.template) }))
  .filter(({ format, expect }) => format && expect.calls.length > 0);
