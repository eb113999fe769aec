import { readdirSync, readFileSync } from "node:fs";
import { expect } from "vitest";

/** The cases in a folder's `.jsonl` files. CONTRIBUTING.md gives their shape. */
export const casesIn = (folder) =>
  readdirSync(folder)
    .filter((file) => file.endsWith(".jsonl"))
    .flatMap((file) => readFileSync(`${folder}/${file}`, "utf8").split("\n").filter(Boolean))
    .map((line) => JSON.parse(line));

export function parsed(json) {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}

export function expectSegments(actual, { segments, exact }) {
  const text = (segment) => ({ type: segment.type, text: exact ? segment.text : segment.text.trim() });
  const call = ({ type, name, status = "complete" }, values) => ({ type, name, status, arguments: values });
  expect(actual.map((each) => (each.type === "tool-call" ? call(each, parsed(each.arguments)) : text(each)))).toEqual(
    segments.map((each) => (each.type === "tool-call" ? call(each, each.arguments) : text(each))),
  );
  segments.forEach(({ type, id, repaired = false, repairs, argumentsInclude, rawIncludes, raw }, at) => {
    if (id !== undefined) expect(actual[at].id).toBe(id);
    if (type === "tool-call") expect(actual[at].repaired).toBe(repaired);
    if (repairs) expect(actual[at].repairs).toEqual(repairs);
    if (argumentsInclude) expect(actual[at].arguments).toContain(argumentsInclude);
    if (rawIncludes) expect(actual[at].raw).toContain(rawIncludes);
    if (raw !== undefined) expect(actual[at].raw).toBe(raw);
  });
}
