/**
 * Finds where a reply can be cut and continued: at the end of a call's name, or at the end of the reasoning. What comes
 * before is the model's own text wherever that can be, so that the server's prefix cache holds it. Events have no
 * offsets, so a place is proposed by searching the text, and accepted only if the parser reads it as intended.
 */
import { spellings } from "../../format/patterns.js";
import type { Format } from "../../format/types.js";
import { parseWith } from "../../parser/fold.js";
import type { ParserOptions } from "../../parser/options.js";
import { createParser } from "../../parser/registry/create-parser.js";
import { type Layout, writeCall } from "../../prompt/write/layout.js";
import { endOfName } from "../../prompt/write/placeholders.js";
import { probeCall } from "../../prompt/write/read-back.js";
import { endOfThought, writingOf } from "../../prompt/write/writing.js";
import type { ParseResult, Segment } from "../../shared/events.js";

/** How a reply is parsed from its first character, with no `prefill`. */
export type Reading = ParserOptions & { format: Format };

/** A reply that has been cut at the end of a call's name, and the layouts in which that call can go on. */
export interface NamedCall {
  head: string;
  layouts: Layout[];
}

/** Each place costs a parse of the reply, so only this many of each kind are tried. */
const MOST_PLACES = 48;
const STEP = 16;

const quiet = (reading: Reading): Reading => ({ ...reading, generateId: () => "id", onWarning: undefined });
const parse = (text: string, reading: Reading): ParseResult => parseWith(createParser(quiet(reading)), text, "stop");

/** Asks the parser what it would make of the character after `head`. */
export const endsInReasoning = (head: string, reading: Reading): boolean =>
  parse(`${head}?`, { ...reading, toolCalls: false }).reasoning.endsWith("?");

const closersOf = ({ reasoning = [] }: Format) => reasoning.flatMap(({ close }) => spellings(close));

/** What closes open reasoning, as templates write it. */
export function thoughtCloser(format: Format): string {
  const writing = writingOf(format);
  const closer = endOfThought(writing);
  return closer && !writing.messages ? `${closer}\n\n` : closer;
}

/** A call up to the end of its name, without what opens its section. */
export const upToName = (layout: Layout, name: string, index = 0): string =>
  writeCall(layout.call.slice(0, endOfName(layout.call)), { name, arguments: {} }, index, layout);

function afterName(layout: Layout, name: string, index: number): string {
  const rest = layout.call.slice(endOfName(layout.call));
  return writeCall(rest, probeCall(layout, name), index, layout) + (layout.close ?? "");
}

const keysIn = (values: object): string => Object.keys(values).sort().join();

/** What a client gets before call number `index`. Whitespace at a segment's end depends on what follows it. */
function saidBefore({ segments, toolCalls }: ParseResult, index: number): string {
  const summary = (each: Segment) => (each.type === "tool-call" ? [each.name, each.arguments] : each.text.trim());
  const before = segments.slice(0, segments.indexOf(toolCalls[index] as Segment));
  return JSON.stringify(before.map(summary).filter(Boolean));
}

/** `text`, less the end that the parser still holds after it. */
function settledStart(text: string, reading: Reading): string {
  const parser = createParser(quiet(reading));
  try {
    parser.push(text);
    return text.slice(0, text.length - parser.held.length);
  } finally {
    parser.dispose();
  }
}

/** Ends a closed thought before a draft that is still in doubt, since what a new try writes could make that a call. */
export function withoutDraftInDoubt(thought: string, reading: Reading): string {
  const settled = settledStart(thought, reading);
  const isInDoubt = settled !== thought && endsInReasoning(settled, reading);
  return isInDoubt ? settled + thoughtCloser(reading.format) : thought;
}

/** An offset by which the parser has started call number `index`, and the start of what it held just before. */
function whereStarted(reply: string, index: number, reading: Reading): { by: number; heldFrom: number } {
  const finder = createParser(quiet(reading));
  try {
    let at = 0;
    const starts = () =>
      finder
        .push(reply.slice(at, at + STEP))
        .some((event) => event.type === "tool-call-start" && event.index === index);
    while (at < reply.length && !starts()) at += STEP;
    return { by: at + STEP, heldFrom: settledStart(reply.slice(0, at), reading).length };
  } finally {
    finder.dispose();
  }
}

const offsetsOf = (pattern: RegExp, text: string): number[] => Array.from(text.matchAll(pattern), ({ index }) => index);

function endsOf(word: string, text: string): number[] {
  const ends: number[] = [];
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) ends.push(at + word.length);
  return ends;
}

/** In open reasoning a call could yet prove a draft, and a server that parses reasoning applies no grammar there. */
function withThoughtClosed(reply: string, reading: Reading): string {
  const { heldFrom } = whereStarted(reply, 0, reading);
  const before = reply.slice(0, heldFrom);
  return endsInReasoning(before, reading) ? before + thoughtCloser(reading.format) + reply.slice(heldFrom) : reply;
}

/**
 * Cuts a reply at the end of the name of call number `index`. A call that cannot go on from there, because its
 * arguments came first or its form is only tolerated, is begun again as the template writes it.
 */
export function rewindToName(written: string, index: number, reading: Reading): NamedCall | undefined {
  const result = parse(written, reading);
  const name = result.toolCalls[index]?.name;
  if (name === undefined) return undefined;
  const said = saidBefore(result, index);
  const closed = withThoughtClosed(written, reading);
  const reply = closed !== written && saidBefore(parse(closed, reading), index) === said ? closed : written;
  const all = writingOf(reading.format).layouts.filter(({ call }) => call.includes("{name}"));
  const goesOn = (head: string, layout: Layout) => {
    const tried = parse(head + afterName(layout, name, index), reading);
    const call = tried.toolCalls[index];
    if (call?.name !== name || call.status !== "complete" || tried.segments.at(-1) !== call) return false;
    if (keysIn(JSON.parse(call.arguments)) !== keysIn(probeCall(layout).arguments)) return false;
    // A server strips an end-of-turn token that is also the call's closer.
    return (call.repairs ?? []).every((repair) => repair === "missing-closer") && saidBefore(tried, index) === said;
  };

  const { by, heldFrom } = whereStarted(reply, index, reading);
  const seen = reply.slice(0, by);
  const latest = (offsets: number[]) => offsets.slice(-MOST_PLACES).reverse();
  const names = latest(endsOf(name, seen));
  const markup = offsetsOf(/[<[{`]|^|\b(?<=[>\s])/gm, seen);
  const starts = [heldFrom, ...latest(markup.filter((at) => at <= heldFrom + STEP)), ...latest(markup)];
  const openings = all.slice(0, 1).flatMap((layout) => {
    const opening = upToName(layout, name, index);
    return [...new Set([(layout.open ?? "") + opening, opening])];
  });
  const cuts = [
    ...names.map((at) => ({ at, opening: "" })),
    ...[...new Set(starts)].flatMap((at) => openings.map((opening) => ({ at, opening }))),
  ];
  for (const { at, opening } of cuts) {
    const head = reply.slice(0, at) + opening;
    const layouts = all.filter((layout) => goesOn(head, layout));
    if (layouts.length === 0) continue;
    const thought = rewindToAnswer(reply, reading);
    if (!head.startsWith(thought)) return { head, layouts };
    return { head: withoutDraftInDoubt(thought, reading) + head.slice(thought.length), layouts };
  }
  return undefined;
}

/** The reasoning at the start of `reply`, closed, or `""` if it has none. */
export function rewindToAnswer(reply: string, reading: Reading): string {
  const { format, startInReasoning } = reading;
  const { segments } = parse(reply, reading);
  const answer = segments.findIndex((each) => each.type === "tool-call" || (each.type === "text" && each.text.trim()));
  const thought = segments
    .slice(0, answer < 0 ? undefined : answer)
    .map((each) => (each.type === "reasoning" ? each.text : ""))
    .join("");

  const { messages } = writingOf(format);
  const ends = messages ? [] : closersOf(format).flatMap((closer) => endsOf(closer, reply));
  for (const end of ends.filter((at) => at > thought.length).slice(0, MOST_PLACES)) {
    const head = reply.slice(0, end + reply.slice(end).search(/\S|$/));
    const { content, reasoning } = parse(head, { ...reading, toolCalls: false });
    if (content.trim() === "" && reasoning === thought && !endsInReasoning(head, reading)) return head;
  }
  if (startInReasoning) return thought + thoughtCloser(format);
  return thought && writeThought(thought, format);
}

/** A whole block of reasoning, or `""` in a format that has none. */
export function writeThought(thought: string, format: Format): string {
  const [tag] = spellings(format.reasoning?.[0]?.open);
  const opener = writingOf(format).messages?.reasoning ?? (tag && `${tag}\n`);
  return opener ? opener + thought + thoughtCloser(format) : "";
}

/** Whether `text` ends just after a block of reasoning. */
export const endsAfterThought = (text: string, format: Format): boolean =>
  closersOf(format).some((closer) => text.trimEnd().endsWith(closer));
