/** The judge of a format: whether the real parser reads a template's turns back as they went in. */
import type { Format } from "../../../format/types.js";
import { parseWith } from "../../../parser/fold.js";
import { createParser } from "../../../parser/registry/create-parser.js";
import { ToolsiftError } from "../../../shared/errors.js";
import { isObject, tryParse } from "../../../shared/json.js";
import { TOOLS, type WrittenTurn } from "./probes.js";

/** The first turn that `format` does not read back. A format that is invalid reads none. */
export function firstMisread(format: Format, turns: readonly WrittenTurn[]): WrittenTurn | undefined {
  try {
    return turns.find((turn) => !readsBack(format, turn));
  } catch (error) {
    if (error instanceof ToolsiftError && error.code === "invalid-format") return turns[0];
    throw error;
  }
}

function readsBack(format: Format, { prompt, output, reply }: WrittenTurn): boolean {
  const { content, reasoning, toolCalls } = parseWith(createParser({ format, prompt, tools: TOOLS }), output, "stop");
  const calls = toolCalls.map((each) => [each.name, each.status === "complete" && tryParse(each.arguments)]);
  const expected = reply.calls.map((each) => [each.name, each.arguments]);
  return content.trim() === reply.text && reasoning.trim() === reply.reasoning && sorted(calls) === sorted(expected);
}

const sorted = (value: unknown) =>
  JSON.stringify(value, (_, each: unknown) =>
    isObject(each) ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1))) : each,
  );
