/** Infers the markup around a call and around a run of calls, by comparing a turn of one call with a turn of two. */
import type { Call, Format, Placed, Section } from "../../../format/types.js";
import { around, markersIn, sharedEnd, sharedStart, tagsIn } from "../markers.js";
import { type CallTexts, callObjectsIn, type FoundBody, inferBody } from "./body.js";
import { IDS, NAME } from "./probes.js";
import { splitRepeat } from "./repeats.js";

/** A turn's calls, with placeholders: `open`, then `call` for each with `between` between them, then `close`. */
export interface Outline {
  readonly open: string;
  readonly call: string;
  readonly between: string;
  readonly close: string;
}

export interface FoundCalls {
  readonly entry: Call | Section;
  readonly place: Placed;
  readonly names: Pick<Format, "nameAffixes" | "nameIsId">;
  readonly outline: Outline;
  readonly body: FoundBody;
}

/** Stands for the arguments, or for the whole of a call object. */
export const BODY = "{arguments}";
const PLACEHOLDER = /\{(name|id|index|number)\}/;

export const withPlaceholders = (text: string): string =>
  IDS.reduce((result, id) => result.replaceAll(id, "{id}"), text.replaceAll(NAME, "{name}"));

export function inferCalls(texts: CallTexts): FoundCalls | undefined {
  const body = inferBody(texts);
  if (!body) return undefined;
  const partsOf = (text: string) => {
    const bodies = body.body.type === "call-object" ? callObjectsIn(text).map((each) => each.text) : [body.text];
    return withPlaceholders(bodies.reduce((result, each) => result.replaceAll(each, BODY), text)).split(BODY);
  };
  const [before = "", after] = partsOf(texts.one);
  if (after === undefined) return undefined;
  const parts = partsOf(texts.two ?? "");
  const outline = parts.length === 3 ? outlineOfTwo(parts as [string, string, string]) : outlineOfOne(before, after);

  const [opening, closing] = around(outline.call, BODY);
  // A call object has the name itself, so the one before it is only a repeat.
  const isObject = body.body.type === "call-object";
  const { markup, names } = withoutAffixes(isObject ? opening.replaceAll("{name}", "{skip}") : opening);
  const call: Call = { ...field("open", patternOf(markup)), body: body.body, ...field("close", markersIn(closing)) };
  const [open, close, separator] = [patternOf(outline.open), markersIn(outline.close), outline.between.trim()];
  const first = [...open, ...patternOf(markup)][0];
  const isSection = open.length + close.length > 0 || separator !== "" || first === undefined;
  // With no closer, a comma is markup only if a call follows it.
  const joint = separator && { [close.length > 0 ? "separator" : "joiner"]: separator };
  const entry = isSection ? { ...field("open", open), calls: [call], ...joint, ...field("close", close) } : call;
  return { entry, place: placeOf(first), names, outline, body };
}

/** A list of one item is written as that item, and an empty one not at all. */
function field<Name extends string>(name: Name, items: string[]): { [Key in Name]?: string | string[] } {
  const value = items.length === 1 ? items[0] : items;
  return items.length > 0 ? ({ [name]: value } as { [Key in Name]: string | string[] }) : {};
}

function outlineOfOne(before: string, after: string): Outline {
  const [, open, opening = ""] = /^(.*\[\s*)(\{name\})?$/s.exec(before) ?? [];
  const isList = open !== undefined && after.trimStart().startsWith("]");
  if (isList) return { open, call: opening + BODY, between: ", ", close: after };
  return { open: "", call: before + BODY + after, between: "", close: "" };
}

function outlineOfTwo(parts: [string, string, string]): Outline {
  const [before, middle, after] = withCounters(parts);
  const varies = middle.slice(sharedStart(middle, after)).search(PLACEHOLDER);
  const opensBy = varies < 0 ? middle.length : sharedStart(middle, after) + varies;
  const { open, close, between } = splitRepeat(before, middle, after, opensBy);
  return {
    open: before.slice(0, before.length - open.length),
    call: open + BODY + close,
    between,
    close: after.slice(close.length),
  };
}

/** Puts a placeholder where the second call's opener has a digit one higher than the first's. */
function withCounters([before, middle, after]: [string, string, string]): [string, string, string] {
  const at = -1 - sharedEnd(before, middle);
  const counter = { "01": "{index}", "12": "{number}" }[`${before.at(at)}${middle.at(at)}`];
  if (!counter) return [before, middle, after];
  const replace = (text: string) => text.slice(0, at) + counter + text.slice(text.length + at + 1);
  return withCounters([replace(before), replace(middle), after]);
}

/** `functions.{name}:{index}` is one word to the parser, which takes the affixes off afterwards. */
function withoutAffixes(opening: string): { markup: string; names: FoundCalls["names"] } {
  const [whole, prefix, counter] = /(\w+\.)?\{name\}([^\w\s"'<>{}])\{(?:index|number)\}/.exec(opening) ?? [];
  if (!whole || !counter) return { markup: opening, names: {} };
  const names = { nameAffixes: [{ ...(prefix && { prefix }), counter }], nameIsId: true };
  return { markup: opening.replace(whole, "{name}"), names };
}

/** Counters are skipped, and so is a name that is written again later. */
function patternOf(markup: string): string[] {
  return markersIn(markup.replace(/\{(index|number)\}|\{name\}(?=.*\{name\})/gs, "{skip}"));
}

/** An opener that prose may well hold needs more than itself to start a call. */
function placeOf(first: string | undefined): Placed {
  if (first === undefined || /^(\[$|\[?\{(name|id|skip)\})/.test(first)) return { where: "bare" };
  const isProse = tagsIn(first).length === 0 && /^(```|[\p{L}\s:]+(\{name\}|$))/u.test(first);
  return isProse ? { needsTools: true } : {};
}
