/** Python's methods of strings. */
import { noteEdit, read, spend } from "./meter.js";
import { braceFormat, joined, replaced, str } from "./printing.js";
import { type Builtin, charactersOf, eachOf, isNumber, isTrue, taking, typeOf } from "./values.js";

/** Python's whitespace. JavaScript's has the byte-order mark too, which `trim` would take from the start of a file. */
const SPACE = "\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000";
const IS_SPACE = /* @__PURE__ */ new RegExp(`[${SPACE}]`);
const WORD = /* @__PURE__ */ new RegExp(`[^${SPACE}]+`, "g");

function text(value: unknown): string {
  if (typeof value !== "string") throw new Error(`expected a string, not ${typeOf(value)}`);
  return value;
}

function edited(before: string, after: string): string {
  if (after !== before) noteEdit(before);
  return after;
}

export function strip(subject: string, characters: unknown, sides: "start" | "end" | "both" = "both"): string {
  const set = characters === undefined || characters === null ? undefined : text(characters);
  const goes = (at: number) => {
    spend(2);
    return set === undefined ? IS_SPACE.test(subject.charAt(at)) : set.includes(subject.charAt(at));
  };
  let [start, end] = [0, read(subject).length];
  while (sides !== "end" && start < end && goes(start)) start++;
  while (sides !== "start" && start < end && goes(end - 1)) end--;
  return set?.trim() ? edited(subject, subject.slice(start, end)) : subject.slice(start, end);
}

const limitOf = (most: unknown) => (isNumber(most) && most >= 0 ? Number(most) : Infinity);

function splitAt(subject: string, separator: string, most: number): string[] {
  if (separator === "") throw new Error("cannot split at an empty string");
  const parts: string[] = [];
  let from = 0;
  for (
    let at = read(subject).indexOf(separator);
    at >= 0 && parts.length < most;
    at = subject.indexOf(separator, from)
  ) {
    spend(4);
    parts.push(subject.slice(from, at));
    from = at + separator.length;
  }
  if (from > 0) noteEdit(subject);
  parts.push(subject.slice(from));
  return parts;
}

function split(subject: string, separator: unknown, most: unknown): string[] {
  if (separator !== undefined && separator !== null) return splitAt(subject, text(separator), limitOf(most));
  noteEdit(read(subject));
  const words: string[] = [];
  for (const { 0: word, index } of subject.matchAll(WORD)) {
    spend(8);
    if (words.length === limitOf(most)) return [...words, subject.slice(index)];
    words.push(word);
  }
  return words;
}

export function reversed(subject: string): string {
  spend(4 * subject.length);
  return edited(subject, [...subject].reverse().join(""));
}

export function replace(subject: string, old: unknown, next: unknown, most: unknown): string {
  if (old !== "") return joined(splitAt(subject, text(old), limitOf(most)), text(next));
  const parts = ["", ...eachOf(subject), ""] as string[];
  const count = Math.min(limitOf(most) + 1, parts.length);
  return joined(parts.slice(0, count), text(next)) + parts.slice(count).join("");
}

export function splitLines(subject: string, keepEnds?: unknown): string[] {
  noteEdit(read(subject));
  const lines: string[] = [];
  for (const [whole, line = ""] of subject.matchAll(/([^\n\r\v\f\x85\u2028\u2029]*)(?:\r\n|.|$)/gs)) {
    spend(8);
    if (whole) lines.push(isTrue(keepEnds) ? whole : line);
  }
  return lines;
}

export const upper = (subject: string): string => edited(subject, read(subject).toUpperCase());
export const lower = (subject: string): string => edited(subject, read(subject).toLowerCase());
export const capitalize = (subject: string): string => upper(subject.slice(0, 1)) + lower(subject.slice(1));

const anyOf = (given: unknown) => (Array.isArray(given) ? eachOf(given) : [given]).map(text);
const matching = (pattern: RegExp) => (subject: string) => pattern.test(read(subject));
const indexIn = (subject: string, at: number) => (at < 0 ? at : charactersOf(subject.slice(0, at)).length);

function around(subject: string, separator: string, at: number, whenAbsent: string[]): string[] {
  if (at < 0) return whenAbsent;
  noteEdit(subject);
  return [subject.slice(0, at), separator, subject.slice(at + separator.length)];
}

export const stringMethods: Readonly<Record<string, Builtin<string>>> = {
  strip: (subject, [characters]) => strip(subject, characters),
  lstrip: (subject, [characters]) => strip(subject, characters, "start"),
  rstrip: (subject, [characters]) => strip(subject, characters, "end"),
  split: taking("sep maxsplit", split),
  rsplit: taking("sep maxsplit", (subject: string, separator, most) =>
    split(reversed(subject), typeof separator === "string" ? reversed(separator) : separator, most)
      .map(reversed)
      .reverse(),
  ),
  splitlines: taking("keepends", splitLines),
  partition: (subject, [at]) => around(subject, text(at), read(subject).indexOf(text(at)), [subject, "", ""]),
  rpartition: (subject, [at]) => around(subject, text(at), read(subject).lastIndexOf(text(at)), ["", "", subject]),
  replace: taking("old new count", replace),
  removeprefix: (subject, [start]) =>
    read(subject).startsWith(text(start)) ? edited(subject, subject.slice(text(start).length)) : subject,
  removesuffix: (subject, [end]) =>
    read(subject).endsWith(text(end)) ? edited(subject, subject.slice(0, subject.length - text(end).length)) : subject,
  startswith: (subject, [starts, from]) =>
    anyOf(starts).some((each) => read(subject).startsWith(each, Number(from ?? 0))),
  endswith: (subject, [ends]) => anyOf(ends).some((each) => read(subject).endsWith(each)),
  find: (subject, [part, from]) => indexIn(subject, read(subject).indexOf(text(part), Number(from ?? 0))),
  rfind: (subject, [part]) => indexIn(subject, read(subject).lastIndexOf(text(part))),
  count: (subject, [part]) => splitAt(subject, text(part), Infinity).length - 1,
  upper,
  lower,
  capitalize,
  title: (subject) => edited(subject, replaced(read(subject), /\p{L}+/gu, capitalize)),
  isdigit: matching(/^\p{Nd}+$/u),
  isalpha: matching(/^\p{L}+$/u),
  isalnum: matching(/^[\p{L}\p{N}]+$/u),
  isspace: (subject) => subject !== "" && strip(subject, undefined) === "",
  join: (subject, [items]) => joined(eachOf(items).map(str), subject),
  format: braceFormat,
};
