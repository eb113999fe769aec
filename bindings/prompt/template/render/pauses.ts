/** Pauses in the work around a template, for a long conversation. A usual one is rendered in one go. */
import type { Pausing } from "../jinja/index.js";
import type { Message, Tool } from "./conversation.js";

/** About 10 ms of work, counted in characters. An item or a call costs as much as 500 of them. */
const SLICE = 1_000_000;
const ITEM = 500;

function weightOf(item: object): number {
  const { text, reasoning, calls } = item as Partial<Message>;
  // A tool's schema is not measured, so it counts as a large one.
  if (text === undefined || reasoning === undefined || calls === undefined) return SLICE / 200;
  return calls.reduce((sum, { json }) => sum + ITEM + 4 * json.length, ITEM + text.length + reasoning.length);
}

export function* mapPausing<T extends Pick<Message, "text"> | Tool, R>(
  items: readonly T[],
  change: (item: T) => R,
): Pausing<R[]> {
  const results: R[] = [];
  let weight = 0;
  for (const item of items) {
    results.push(change(item));
    weight += weightOf(item);
    if (weight < SLICE) continue;
    weight = 0;
    yield;
  }
  return results;
}

export function* pauseIfLong(messages: readonly Message[]): Pausing<void> {
  if (messages.reduce((sum, each) => sum + weightOf(each), 0) >= SLICE) yield;
}
