/** The written form of a format that states none: the first spelling of each marker, and no needless whitespace. */
import { listOf, PLACEHOLDER, spellings, stringsOf } from "../../format/patterns.js";
import { isSection, keysOf } from "../../format/syntax.js";
import type { Body, Call, Format, Marker, Pattern, Section } from "../../format/types.js";
import type { CallLayout, MessageLayout, WrittenForm } from "../../format/written-form.js";

const first = (marker: Marker | undefined): string => spellings(marker)[0] ?? "";
const closers = (close: Call["close"]): string[] => listOf(close).map(first);

/** Joins pieces of markup, with a space only where two would run together: `to={name}` and `json`. */
const joined = (pieces: readonly string[]): string =>
  pieces.reduce((text, piece) => text + (/[\w"'}]$/.test(text) && /^(\w|\{\w+\})/.test(piece) ? " " : "") + piece, "");

/** `{skip=final}` is written as its word, and an open `{skip}` as any. */
function spellPlaceholder(_: string, kind: string, word: string | undefined): string {
  if (word) return word;
  return kind === "bare-name" ? "{name}\n" : kind === "skip" ? "0" : `{${kind}}`;
}

function spell(pattern: Pattern | undefined): string {
  if (pattern === undefined) return "";
  if (typeof pattern === "string") return pattern.replace(new RegExp(PLACEHOLDER, "g"), spellPlaceholder);
  if ("oneOf" in pattern) return spell(pattern.oneOf[0]);
  if ("missable" in pattern) return spell(pattern.missable);
  if ("anyOf" in pattern) return "";
  if (!("optional" in pattern)) return joined(pattern.map(spell));
  // An optional part is written, unless it needs a word that only the model knows.
  return stringsOf(pattern).some((text) => /\{(id|skip)/.test(text)) ? "" : spell(pattern.optional);
}

function writtenBody(body: Body | undefined): string {
  if (body?.type !== "call-object") return body ? "{arguments}" : "";
  if (body.nameIsKey) return '{"{name}": {arguments}}';
  const keys = keysOf(body);
  const id = keys.id.length > 0 ? `${JSON.stringify(keys.id[0])}: "{id}", ` : "";
  return `{${id}${JSON.stringify(keys.name[0])}: "{name}", ${JSON.stringify(keys.arguments[0])}: {arguments}}`;
}

function writtenParameter(body: Body | undefined): Partial<CallLayout> {
  if (body?.type !== "tagged") return {};
  const pad = body.padded ? "\n" : "";
  const parameter = `${spell(body.open)}${first(body.valueOpen)}${pad}{value}${pad}${first(body.close)}`;
  return body.statedTypes?.string[0] === "true" ? { parameter, otherType: "false" } : { parameter };
}

function layoutOfCall({ open, body: bodies, close }: Call, { nameAffixes, endOfTurn }: Format): CallLayout {
  const [body] = listOf(bodies);
  const { prefix = "", counter } = nameAffixes?.[0] ?? {};
  const ending = closers(close).filter((closer) => !endOfTurn?.includes(closer));
  const call = spell(open) + writtenBody(body) + ending.join("");
  return {
    call: call.replace("{name}", () => `${prefix}{name}${counter ? `${counter}{index}` : ""}`),
    ...(body && { body: body.type }),
    ...writtenParameter(body),
  };
}

function layoutsOfSection(section: Section, format: Format): CallLayout[] {
  const separator = first(section.separator ?? section.joiner);
  return section.calls
    .filter(({ tolerated }) => !tolerated)
    .map((call) => ({
      ...layoutOfCall(call, format),
      open: spell(section.open),
      between: /^[,;]$/.test(separator) ? `${separator} ` : separator || "\n",
      close: closers(section.close).join(""),
    }));
}

function headerOf({ messages }: Format, holds: string): string | undefined {
  const header = messages?.headers.find((each) => each.holds === holds)?.header;
  return header && spell(header);
}

function messageLayout(format: Format): MessageLayout | undefined {
  if (!format.messages) return undefined;
  const reasoning = headerOf(format, "reasoning");
  return {
    ...(reasoning && { reasoning }),
    text: headerOf(format, "text") ?? "",
    between: (format.endOfTurn?.[0] ?? "") + first(format.messages.start),
  };
}

/** Some of these layouts may not be read back, such as one for a single tool. The caller leaves those out. */
export function defaultForm(format: Format): WrittenForm {
  const messages = messageLayout(format);
  const entries = (format.calls ?? []).filter(({ tolerated }) => !tolerated);
  // A form that needs no list of tools is the surer one to write.
  entries.sort((a, b) => Number(a.needsTools ?? false) - Number(b.needsTools ?? false));
  const calls = entries.flatMap((entry) => {
    const layouts = isSection(entry) ? layoutsOfSection(entry, format) : [layoutOfCall(entry, format)];
    if (!messages || (entry.where !== "header" && entry.where !== "message")) return layouts;
    // Each call is a message of its own.
    const header = entry.where === "message" ? (headerOf(format, "calls") ?? "") : "";
    return layouts.map(({ open = "", call, close = "", ...rest }) => ({
      ...rest,
      call: header + open + call + close,
      between: messages.between,
    }));
  });
  return { calls, ...(messages && { messages }) };
}
