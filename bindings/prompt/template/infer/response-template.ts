/** Turns the `response_template` of a tokenizer's configuration, which transformers parses with, into a format. */
import * as v from "valibot";
import { list } from "../../../format/builtin/shared.js";
import type { Body, Call, Format, Marker, Pattern, Section, Tags } from "../../../format/types.js";
import { compileFormat } from "../../../parser/compiler/index.js";
import { anyObject, listOrString, otherFields, read } from "../../../protocols/reading.js";
import { isObject } from "../../../shared/json.js";
import { reasonOf } from "../jinja/index.js";
import { around, unique } from "../markers.js";
import { GAP, spellingsOf } from "./plain-pattern.js";

const expression = v.optional(v.pipe(v.string(), v.maxLength(1000, "expected at most 1000 characters")));
const literals = v.optional(listOrString(v.string(), (text) => text));
const field = v.object({
  open: literals,
  open_pattern: expression,
  close: literals,
  close_pattern: expression,
  content: v.optional(v.string(), "text"),
  content_args: v.optional(
    v.object({ tag_pattern: expression, string_delims: v.optional(v.array(v.array(v.string()))) }),
    {},
  ),
  transform: v.optional(v.object({ id: v.optional(v.unknown()), function: v.optional(v.unknown()) }), {}),
  transform_each: v.optional(v.boolean(), false),
});
const fields = v.partial(
  v.object({ content: field, thinking: field, reasoning_content: field, reasoning: field, tool_calls: field }),
);
const responseTemplate = v.object({ version: v.optional(v.literal(1)), fields: anyObject });

type Field = v.InferOutput<typeof field>;

/** The format, or else why it cannot be one. */
export function readResponseTemplate(given: unknown): Format | string {
  try {
    const all = read(responseTemplate, given, "response_template").fields;
    const [unknown] = otherFields(all, Object.keys(fields.entries));
    if (unknown !== undefined) return `response_template.fields: the field "${unknown}" is unknown`;
    const format = formatOf(read(fields, all, "response_template.fields"));
    compileFormat(format).program(true);
    return format;
  } catch (error) {
    return reasonOf(error);
  }
}

function formatOf({ content, tool_calls: calls, ...rest }: v.InferOutput<typeof fields>): Format {
  const thinking = rest.thinking ?? rest.reasoning_content ?? rest.reasoning;
  const isWrapped = content !== undefined && edge(content, "open").length > 0;
  // The text that is left over also ends where another field starts.
  const openers = [calls, thinking].flatMap((each) => (each ? edge(each, "open") : []));
  const ends = content && !isWrapped ? edge(content, "close") : [];
  const endOfTurn = ends.filter((end) => !openers.some((opener) => opener.startsWith(end)));
  return {
    version: 1,
    ...(thinking && { reasoning: [tagsOf(thinking)] }),
    ...(isWrapped && { wrappers: [tagsOf(content)] }),
    ...(endOfTurn.length > 0 && { endOfTurn }),
    ...(calls && { calls: callsOf(calls, endOfTurn) }),
  };
}

/** The spellings of a field's opener or closer. */
function edge(from: Field, side: "open" | "close"): string[] {
  const pattern = from[`${side}_pattern`];
  const spellings = pattern === undefined ? (from[side] ?? []) : spellingsOf(pattern);
  return unique(spellings.map((each) => each.trim())).filter(Boolean);
}

const oneOf = <T>(choices: T[]) => (choices.length === 1 ? (choices[0] as T) : { oneOf: choices });
const markersOf = (spelling: string) => spelling.split(GAP).flatMap((each) => each.trim() || []);
const patternOf = (spellings: string[]): Pattern => oneOf(spellings.map(markersOf));
const tagsOf = (from: Field): Tags => ({ open: oneOf(edge(from, "open")), close: oneOf(edge(from, "close")) });

function callsOf(from: Field, endOfTurn: readonly string[]): (Call | Section)[] {
  const called = from.transform.function;
  // `{content.args}` names a member of the parsed content. Under `transform_each`, so does `{args}`.
  const sourceOf = (value: unknown) => /^\{(?:content\.)?(\w+)\}$/.exec(typeof value === "string" ? value : "")?.[1];
  const [name, values, id] = [
    ...(isObject(called) ? [called.name, called.arguments] : ["", ""]),
    from.transform.id,
  ].map(sourceOf);

  const openers = edge(from, "open").map((each) =>
    each.replace(/\{(\w+)\}/g, (_, group) =>
      group === (name ?? "name") ? "{name}" : group === id ? "{id}" : "{skip}",
    ),
  );
  const closers = edge(from, "close").filter((each) => !endOfTurn.includes(each));
  const close: Marker[] = closers.length > 1 ? [oneOf(closers)] : closers.flatMap(markersOf);
  const edges = { open: patternOf(openers), ...(close.length > 0 && { close }) };
  if (openers.some((each) => each.includes("{name}"))) return [{ ...edges, body: bodyOf(from) }];

  if (from.content !== "json") throw new Error("its opener of a call has no group for the name");
  const keys = {
    ...(name && { nameKeys: [name] }),
    ...(values && { argumentKeys: [values] }),
    ...(id && { idKeys: [id] }),
  };
  const call: Call = { body: { type: "call-object", ...keys } };
  const inList = { ...list(call, edges.open), close: ["]", ...close] };
  return from.transform_each ? [inList] : [{ ...edges, ...call }, inList];
}

function bodyOf({ content, content_args: { tag_pattern: tag, string_delims: [quotes] = [] } }: Field): Body {
  if (content === "json" && !quotes) return { type: "json" };
  if (content === "json" && quotes?.[0] && quotes[0] === quotes[1]) return { type: "delimited", quote: quotes[0] };
  if (content !== "xml-inline" || tag === undefined) throw new Error(`its calls hold "${content}" of an unknown kind`);
  const parts = spellingsOf(tag).map((each) => around(each, "{value}"));
  const padded = parts.every(([open, close]) => open.endsWith(GAP) && close.startsWith(GAP));
  return {
    type: "tagged",
    open: patternOf(unique(parts.map(([open]) => open.replace(/\{(?!key\})\w+\}/g, "{skip}")))),
    close: oneOf(unique(parts.map(([, close]) => close.trim()))),
    ...(padded && { padded }),
  };
}
