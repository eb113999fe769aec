/** Under `lenient`, a closer in running text is markup. */
import { Action, When } from "../../../assembly/abi/edges.js";
import { listOf, PLACEHOLDER, spellings, stringsOf } from "../../format/patterns.js";
import { isBracket, isSection } from "../../format/syntax.js";
import type { Format } from "../../format/types.js";
import type { Scope } from "./calls.js";
import { type Move, markers } from "./states.js";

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
  const parts = entries.flatMap((entry) => (isSection(entry) ? [entry, ...entry.calls] : [entry]));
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
