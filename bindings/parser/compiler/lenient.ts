/** What the option `lenient` adds to every format's graph: calls with no marker, stray closers in text, and the format's own list. */
import { Action, When } from "../../../assembly/abi/edges.js";
import { listOf, PLACEHOLDER, spellings, stringsOf } from "../../format/patterns.js";
import type { Call, Format, Pattern, Placed, Section } from "../../format/types.js";
import type { Scope } from "./calls.js";
import { isBracket } from "./closers.js";
import { type Move, markers } from "./states.js";

/** A form of call, with any further conditions on its opener, and whether only `lenient` reads it. */
export type Form = (Call | Section) & Placed & { readonly when?: When; readonly lenient?: boolean };

const object: Call = { body: { type: "call-object" } };
const python: Call = { open: "{name}", body: { type: "python" } };

const inFence = (open: Pattern, when: When): Form[] => [
  { where: "fence", when, open, calls: [object], separator: { oneOf: [",", ";"] }, close: "```" },
  { where: "fence", when, open: [open, "["], calls: [object, python], separator: ",", close: ["]", "```"] },
];

/** At a segment's start: call objects, a list of them or of Python calls, or either in a code fence. */
const unmarkedForms = (): Form[] => [
  { where: "bare-segment", calls: [object], separator: ";", joiner: "," },
  { where: "bare-segment", open: "[", calls: [object, python], separator: ",", close: "]" },
  ...inFence({ oneOf: ["```", "```json", "```{skip}"] }, When.SegmentStart),
  ...inFence("```tool_call", When.LineStart),
];

/** The format with all the markup that `lenient` reads. */
export function lenientFormat(format: Format): Format & { calls: Form[] } {
  const { reasoning = [], ignore = [], calls = [], lenient = {} } = format;
  return {
    ...format,
    reasoning: [...reasoning, ...(lenient.reasoning ?? [])],
    ignore: [...ignore, ...(lenient.ignore ?? [])],
    calls: [...calls, ...[...(lenient.calls ?? []), ...unmarkedForms()].map((form) => ({ ...form, lenient: true }))],
  };
}

/** A marker that is words, such as `Here is my response:`, may be just that in running text. */
const isTag = (text: string): boolean => !/^\w/.test(text);

/** The moves that drop a closer in running text, as in `Done.</think>`, until its opener has come out as text. */
export function strayClosers(
  { reasoning = [], wrappers = [], calls = [] }: Format,
  withCalls: boolean,
  scope: Scope,
): Move[] {
  const { prose, openers, endOfTurn, reasoningClosers } = scope;
  const dropped = { commits: true, quotable: true, weak: true };
  const inText = When.InText | When.ReasoningTags;
  const reasoningOpeners = reasoning.flatMap(({ open, anywhere }) => (anywhere ? [] : spellings(open)));

  const entries = withCalls ? calls : [];
  const parts = entries.flatMap((entry) => ("calls" in entry ? [entry, ...entry.calls] : [entry]));
  const closers = [...parts, ...wrappers].flatMap(({ close }) => listOf(close).flatMap(spellings));
  const tags = [...parts, ...wrappers].flatMap(({ open = [] }) =>
    stringsOf(open).map((text) => text.split(PLACEHOLDER)[0] as string),
  );
  // An opener that counts anywhere is noted when it turns out to open no call.
  const innerOpeners = tags.filter((text) => /^[<[]../.test(text) && !openers.includes(text));
  return [
    ...markers(reasoningOpeners.filter(isTag), prose, {
      action: Action.ReasoningOpenerInText,
      when: When.InText,
      yields: true,
    }),
    ...markers(reasoningClosers.filter(isTag), prose, { ...dropped, when: inText | When.NoReasoningOpenerInText }),
    ...markers([...new Set(innerOpeners)], prose, { action: Action.CallOpenerInText, weak: true }),
    ...markers(
      [...new Set(closers)].filter((text) => !isBracket(text) && !endOfTurn.includes(text)),
      prose,
      { ...dropped, when: When.InText | When.CallsCount | When.NoCallOpenerInText },
    ),
  ];
}
