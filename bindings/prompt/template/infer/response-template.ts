/** Turns the `response_template` of a tokenizer's configuration, which transformers parses with, into a format. */
import * as z from "zod";
import { list } from "../../../format/builtin/shared.js";
import type { Body, Call, Format, Marker, Pattern, Section, Tags } from "../../../format/types.js";
import { compileFormat } from "../../../parser/compiler/index.js";
import { isObject } from "../../../shared/json.js";
import { reasonOf } from "../jinja/index.js";
import { around, unique } from "../markers.js";
import { GAP, spellingsOf } from "./plain-pattern.js";

const expression = z.string().max(1000);
const literals = z.union([z.string().transform((text) => [text]), z.array(z.string())]);
const field = z.object({
  open: literals.optional(),
  open_pattern: expression.optional(),
  close: literals.optional(),
  close_pattern: expression.optional(),
  content: z.string().default("text"),
  content_args: z
    .object({ tag_pattern: expression.optional(), string_delims: z.array(z.array(z.string())).optional() })
    .default({}),
  transform: z.object({ id: z.unknown().optional(), function: z.unknown().optional() }).default({}),
  transform_each: z.boolean().default(false),
});
const responseTemplate = z.object({
  version: z.literal(1).optional(),
  fields: z
    .strictObject({ content: field, thinking: field, reasoning_content: field, reasoning: field, tool_calls: field })
    .partial(),
});

type Field = z.infer<typeof field>;

/** The format, or else why it cannot be one. */
export function readResponseTemplate(given: unknown): Format | string {
  const parsed = responseTemplate.safeParse(given);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    return `${z.core.toDotPath(["response_template", ...(issue?.path ?? [])])}: ${issue?.message}`;
  }
  try {
    const format = formatOf(parsed.data.fields);
    compileFormat(format).program(true);
    return format;
  } catch (error) {
    return reasonOf(error);
  }
}

function formatOf({ content, tool_calls: calls, ...rest }: z.infer<typeof responseTemplate>["fields"]): Format {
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
