/** Asks the parser whether written text means the calls that it was written for. The parser is the only judge. */
import { listOf, spellings } from "../../format/patterns.js";
import type { Format } from "../../format/types.js";
import { parseWith } from "../../parser/fold.js";
import { createParser } from "../../parser/registry/create-parser.js";
import type { ParseResult } from "../../shared/events.js";
import { isObject, tryParse } from "../../shared/json.js";
import { type Layout, type PlainCall, writeInLayout } from "./layout.js";
import { jsonTypeOf } from "./literals.js";

/** The narrowest schema of types that allows each of `values`. Bare values need one: `7` may be a string. */
function schemaOf(values: readonly unknown[]): object {
  const byKey = new Map<string, unknown[]>();
  for (const [key, member] of values.filter(isObject).flatMap(Object.entries)) {
    if (!byKey.has(key)) byKey.set(key, []);
    byKey.get(key)?.push(member);
  }
  const items = values.filter(Array.isArray).flat();
  return {
    type: [...new Set(values.map(jsonTypeOf))],
    properties: Object.fromEntries([...byKey].map(([key, members]) => [key, schemaOf(members)])),
    items: items.length > 0 ? schemaOf(items) : {},
  };
}

function isSame(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  if (!isObject(a) || !isObject(b)) return a === b;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && isSame(a[key], b[key]));
}

/** Parses `text` with tools that fit `calls`. */
export function read(text: string, calls: readonly PlainCall[], format: Format): ParseResult {
  const tools = [...new Set(calls.map(({ name }) => name))].map((name) => ({
    name,
    parameters: schemaOf(calls.filter((call) => call.name === name).map((call) => call.arguments)),
  }));
  return parseWith(createParser({ format, tools, startInReasoning: false, generateId: () => "id" }), text, "stop");
}

/** Whether `text` is read as these calls, complete and unrepaired, and as nothing else. */
export function readsAs(text: string, calls: readonly PlainCall[], format: Format): boolean {
  const { segments } = read(text + closingToken(format), calls, format);
  return (
    segments.length === calls.length &&
    segments.every(
      (segment, at) =>
        segment.type === "tool-call" &&
        segment.status === "complete" &&
        !segment.repaired &&
        segment.name === calls[at]?.name &&
        isSame(tryParse(segment.arguments), calls[at]?.arguments),
    )
  );
}

/** An end-of-turn token that is also a call's closer, such as `<|call|>`. It is never written, but it does follow. */
function closingToken({ calls = [], endOfTurn = [] }: Format): string {
  const closers = calls.flatMap(({ close }) => listOf(close).flatMap(spellings));
  return closers.find((closer) => endOfTurn.includes(closer)) ?? "";
}

export const readsBack = (calls: readonly PlainCall[], layout: Layout): boolean =>
  readsAs(writeInLayout(calls, layout), calls, layout.format);

/** A call with as many kinds of argument as the layout can hold. The spaces show whether a value is read whole. */
export function probeCall({ syntax }: Layout, name = "probe"): PlainCall {
  if (syntax?.type === "raw") return { name, arguments: { [syntax.key]: " x " } };
  return { name, arguments: syntax ? { a: " x ", b: 1, c: [true] } : {} };
}

export const readsParallel = (layout: Layout): boolean =>
  readsBack([probeCall(layout), probeCall(layout, "other")], layout);
