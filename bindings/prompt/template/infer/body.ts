/** Infers how a template writes a call's arguments. */
import type { Body, CallObjectBody, Pattern, TaggedBody } from "../../../format/types.js";
import { isObject, type JsonObject, tryParse } from "../../../shared/json.js";
import { around, markersIn, sharedStart } from "../markers.js";
import { IDS, ITEM, KEY, LONG_KEY, LONG_TEXT, NAME, NUMBER, SECOND_KEY, SECOND_VALUE, VALUE } from "./probes.js";
import { splitRepeat } from "./repeats.js";

/** Calls as the template writes them, with nothing of the turn around them. */
export interface CallTexts {
  readonly one: string;
  readonly two: string | undefined;
  readonly twoArguments: string;
  readonly withNumber: string;
  readonly everyType: string;
  readonly withQuotes: string;
}

export interface FoundBody {
  readonly body: Body;
  /** The arguments' own text in `one`. */
  readonly text: string;
  /** For tags: one parameter with its placeholders, what stands between two, and the type stated for a number. */
  readonly parameter?: string;
  readonly between?: string;
  readonly numberType?: string;
}

const JSON_ARGUMENTS = new RegExp(`\\{\\s*(\\\\?["']?)${KEY}\\1\\s*:\\s*(\\\\?["'])${VALUE}\\2\\s*\\}`);
const PYTHON_ARGUMENTS = new RegExp(`\\(\\s*${KEY}\\s*=\\s*(["'])${VALUE}\\1\\s*\\)`);
const DELIMITED_ARGUMENTS = new RegExp(`\\{\\s*${KEY}\\s*:\\s*(\\S{1,40}?)${VALUE}\\1\\s*\\}`);

export function inferBody(texts: CallTexts): FoundBody | undefined {
  const json = JSON_ARGUMENTS.exec(texts.one);
  if (json) {
    const [object] = callObjectsIn(texts.one);
    return { body: object ? callObjectBody(object.value) : { type: "json" }, text: json[0] };
  }
  const python = PYTHON_ARGUMENTS.exec(texts.one);
  if (python) return { body: { type: "python" }, text: python[0] };
  const delimited = DELIMITED_ARGUMENTS.exec(texts.one);
  if (delimited?.[1]) return { body: { type: "delimited", quote: delimited[1] }, text: delimited[0] };
  return inferTags(texts);
}

/** The smallest JSON objects that hold both the name and the arguments. Python's quotes count as JSON's. */
export function callObjectsIn(text: string): { text: string; value: JsonObject }[] {
  const opened: number[] = [];
  const found: { text: string; value: JsonObject }[] = [];
  let searchedTo = 0;
  for (const { 0: brace, index } of text.matchAll(/[{}]/g)) {
    const start = brace === "{" ? void opened.push(index) : opened.pop();
    const slice = start === undefined || start < searchedTo ? "" : text.slice(start, index + 1);
    const value = slice.includes(NAME) && slice.includes(VALUE) && tryParse(slice.replaceAll("'", '"'));
    if (!isObject(value)) continue;
    found.push({ text: slice, value });
    searchedTo = index;
  }
  return found;
}

function callObjectBody(object: JsonObject): CallObjectBody {
  if (NAME in object) return { type: "call-object", nameIsKey: true };
  const keys = (fits: (json: string, key: string) => boolean) =>
    Object.keys(object).filter((key) => fits(JSON.stringify(object[key]), key));
  const idKeys = keys((json, key) => json.includes(IDS[0]) || /id$/i.test(key));
  return {
    type: "call-object",
    nameKeys: keys((json, key) => json.includes(NAME) && !idKeys.includes(key)),
    argumentKeys: keys((json) => json.includes(VALUE)),
    ...(idKeys.length > 0 && { idKeys }),
  };
}

function inferTags(texts: CallTexts): FoundBody | undefined {
  const parts = new RegExp(`^(.*?)${KEY}(.*?)${VALUE}(.*?)${SECOND_KEY}\\2${SECOND_VALUE}(.*)$`, "s");
  const [, before, middle, next, last] = parts.exec(texts.twoArguments) ?? [];
  if (before === undefined || middle === undefined || next === undefined || last === undefined) return undefined;
  const between = next.replaceAll(KEY, "{key}");
  const repeat = splitRepeat(before, between, last.replaceAll(SECOND_KEY, "{key}"), between.length - 1);

  const { open: prefix, close } = repeat;
  const stated = statedType(middle, around(around(texts.withNumber, KEY)[1], String(NUMBER))[0]);
  const opening = `${prefix}{key}${stated?.markup ?? middle}`;
  // A line break that follows every parameter, or stands before every one, is a part of it.
  const space = repeat.between.trim() === "" ? repeat.between : "";
  const trail = last.slice(close.replace("{key}", SECOND_KEY).length).startsWith(space) ? space : "";
  const lead = !trail && before.endsWith(space + prefix) ? space : "";
  const text = `${lead}${prefix}${KEY}${middle}${VALUE}${close.replace("{key}", KEY)}${trail}`;
  const layout = {
    text,
    parameter: `${lead}${opening}{value}${close}${trail}`,
    between: lead || trail ? "" : repeat.between,
  };
  if (close.includes("{key}")) {
    const item = /\w+$/.exec(around(texts.everyType, middle + ITEM)[0])?.[0] ?? "item";
    return { body: { type: "elements", open: opening.trim(), close: close.trim(), item }, text };
  }

  const padded = opening.endsWith("\n") && close.startsWith("\n");
  const unpadded = (markup: string) => (padded ? markup.replace(/^\n|\n$/g, "") : markup);
  const separator = repeat.between.trim();
  const verbatim = wrapperAround(texts.withQuotes, middle, close);
  const { open, valueOpen } = parameterOpener(unpadded(opening));
  const body: TaggedBody = {
    type: "tagged",
    open: separator ? [{ optional: separator }, open] : open,
    ...(valueOpen && { valueOpen }),
    close: unpadded(close),
    ...(padded && { padded }),
    ...(verbatim && { verbatim }),
    ...(stated && { statedTypes: { string: [stated.string] } }),
  };
  return { body, ...layout, ...(stated && { numberType: stated.number }) };
}

/** The one word in which the markup before a string differs from that before a number. */
function statedType(beforeString: string, beforeNumber: string) {
  const [words, others] = [beforeString.split(/(\w+)/), beforeNumber.split(/(\w+)/)];
  const at = words.findIndex((word, index) => word !== others[index]);
  const [string, number] = [words[at], others[at]];
  if (!string || !number || words.with(at, number).join("") !== beforeNumber) return undefined;
  return { markup: words.with(at, "{type}").join(""), string, number };
}

/** In `<k>{key}</k>\n<v>`, the last tag opens the value. Whitespace that touches the value is kept. */
function parameterOpener(opening: string): { open: Pattern; valueOpen?: string } {
  const [before, after] = around(opening, "{key}");
  const [closesKey = "", ...rest] = markersIn(after);
  const keyTag = `${before}{key}${after.slice(0, after.indexOf(closesKey) + closesKey.length)}`;
  const valueOpen = rest.pop();
  if (valueOpen === undefined || after.includes("{type}")) return { open: opening };
  return { open: rest.length > 0 ? [keyTag, ...rest] : keyTag, valueOpen: after.slice(after.lastIndexOf(valueOpen)) };
}

/** What a template puts around an awkward value only, such as `<![CDATA[` and `]]>`. */
function wrapperAround(withQuotes: string, beforeValue: string, close: string): TaggedBody["verbatim"] {
  const [before, after] = around(withQuotes, LONG_TEXT);
  const open = before.slice(before.lastIndexOf(LONG_KEY + beforeValue)).slice((LONG_KEY + beforeValue).length);
  const closes = sharedStart(after, close) === close.length ? "" : around(after, close)[0];
  return open && closes ? { open, close: closes } : undefined;
}
