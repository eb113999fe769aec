/** Writes calls in one layout of a format. Nothing here checks that they can be read back. */
import type { Body, ElementsBody, Format, TaggedBody } from "../../format/types.js";
import type { CallLayout } from "../../format/written-form.js";
import { isObject, type JsonObject } from "../../shared/json.js";
import { delimitedNotation, jsonNotation, jsonTypeOf, literal, membersOf, notationFor } from "./literals.js";
import { fill } from "./placeholders.js";

/** A layout, with the format that it belongs to and the syntax of its arguments. */
export interface Layout extends CallLayout {
  readonly format: Format;
  /** Absent where calls have no arguments. */
  readonly syntax: Body | undefined;
  /** In a run of messages, an empty one that may stand before the calls. */
  readonly lead: string;
}

export interface PlainCall {
  readonly name: string;
  readonly arguments: JsonObject;
  readonly id?: string | undefined;
}

export function writeInLayout(calls: readonly PlainCall[], layout: Layout): string {
  const { open = "", between = "", close = "" } = layout;
  return open + calls.map((call, index) => writeCall(layout.call, call, index, layout)).join(between) + close;
}

/** Fills `text`, which is the layout's `call` or the start of it. */
export function writeCall(text: string, call: PlainCall, index: number, layout: Layout): string {
  const { nameIsId, generatedId = { prefix: "call_", length: 1 } } = layout.format;
  // The counter in an id such as `functions.f:7` runs over the whole conversation.
  const counter = nameIsId ? /\D(\d{1,9})$/.exec(call.id ?? "")?.[1] : undefined;
  return fill(text, (kind, before) => {
    if (kind === "index") return counter ?? String(index);
    if (kind === "number") return String(index + 1);
    if (kind === "arguments") return writeArguments(call.arguments, layout, /\n( *)[^\n]*$/.exec(before)?.[1] ?? "");
    const id = call.id ?? generatedId.prefix + String(index).padStart(generatedId.length, "0");
    return escapeWord(kind === "name" ? call.name : id, before, layout);
  });
}

/** A name, id or key as it is written after `before`: escaped between quotes, where the format has escapes. */
export function escapeWord(word: string, before: string, { syntax }: Layout): string {
  if (!before.endsWith('"')) return word;
  if (syntax?.type === "call-object") return JSON.stringify(word).slice(1, -1);
  return syntax?.type === "tagged" && syntax.entities ? word.replaceAll("&", "&amp;").replaceAll('"', "&quot;") : word;
}

function writeArguments(values: JsonObject, layout: Layout, margin: string): string {
  const { syntax } = layout;
  const members = membersOf(values, layout);
  switch (syntax?.type) {
    case "json":
    case "call-object":
      return literal(values, jsonNotation(layout), margin);
    case "delimited":
      return literal(values, delimitedNotation(layout, syntax.quote));
    case "python": {
      const keywords = members.map(([key, value]) => `${key}=${literal(value, notationFor(value, layout))}`);
      return `(${keywords.join(layout.compact ? "," : ", ")})`;
    }
    case "tagged":
      return members.map(([key, value]) => parameter(key, value, layout, syntax)).join(layout.betweenParameters ?? "");
    case "elements":
      return elements(values, layout, syntax);
    case "raw":
      return String(values[syntax.key] ?? "");
    case undefined:
      return "";
  }
}

/** What `{type}` says of a value of this JSON type. */
export const statedType = (type: string, layout: Layout, { statedTypes }: TaggedBody): string =>
  (type === "string" ? statedTypes?.string[0] : layout.otherType) ?? type;

/** The wrapper for a value that holds markup. It must follow the tag directly, so a padded value has none. */
export const verbatimOf = ({ syntax }: Layout): TaggedBody["verbatim"] =>
  syntax?.type === "tagged" && !syntax.padded ? syntax.verbatim : undefined;

function parameter(key: string, value: unknown, layout: Layout, syntax: TaggedBody): string {
  return fill(layout.parameter ?? "", (kind, before) => {
    if (kind === "key") return escapeWord(key, before, layout);
    if (kind === "type") return statedType(jsonTypeOf(value), layout, syntax);
    if (typeof value !== "string") return literal(value, notationFor(value, layout));
    const verbatim = verbatimOf(layout);
    const wraps = verbatim && (/[<&\n]/.test(value) || value.startsWith(verbatim.open));
    return wraps ? verbatim.open + value + verbatim.close : value;
  });
}

export const elementTag = (tag: string, key: string): string => fill(tag, () => key);

function elements(value: unknown, layout: Layout, syntax: ElementsBody): string {
  const element = (key: string, content: unknown) =>
    elementTag(syntax.open, key) + elements(content, layout, syntax) + elementTag(syntax.close, key);
  if (Array.isArray(value)) return value.map((item) => element(syntax.item, item)).join("");
  if (!isObject(value)) return typeof value === "string" ? value : literal(value, notationFor(value, layout));
  return membersOf(value, layout)
    .map(([key, member]) => element(key, member))
    .join("");
}
