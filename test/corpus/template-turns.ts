/** The turns with calls that real chat templates render, each with the built-in format of its template. */
import { detectFormat } from "toolsift";
import { readLines, readText } from "./files.ts";

const templates = readLines("templates/templates.jsonl");
const formats = new Map(templates.map(({ name, source }) => [name, detectFormat({ chatTemplate: source })]));

export const tools = JSON.parse(readText("templates/tools.json"));
export const turnsWithCalls = readLines("templates/cases.jsonl")
  .map((turn) => ({ ...turn, format: formats.get(turn.template) }))
  .filter(({ format, expect }) => format && expect.calls.length > 0);
