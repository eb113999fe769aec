/** What each chunk gave, beside the chunk: the parser's events, or a protocol's frames. */
import { element, onOneLine } from "./dom.js";
import { showText } from "./long-text.js";
import type { Recording, Step } from "./recording.js";

/** More would make a long replay stutter. */
const SHOWN_STEPS = 300;

/** For each log, the rows as they were last drawn, so that a step adds only its own. */
const drawn = new WeakMap<readonly string[], Map<Step, HTMLElement>>();

function drawRow(chunk: string, line: string | undefined): HTMLElement {
  return element(
    "div",
    "row",
    element("div", "", chunk ? showText(element("code", "cause"), onOneLine(chunk)) : "finish"),
    line ? showText(element("code", "effect"), line) : element("span", "nothing", "nothing sent"),
  );
}

/** `lines` has an entry for each step of the recording, of which `at` have been taken. */
export function showLog({ output, steps }: Recording, lines: readonly string[], at: number): HTMLElement[] {
  const first = Math.max(0, at - SHOWN_STEPS);
  const before = drawn.get(lines);
  const rows = new Map<Step, HTMLElement>();
  for (const [offset, step] of steps.slice(first, at).entries()) {
    rows.set(step, before?.get(step) ?? drawRow(output.slice(step.start, step.end), lines[first + offset]));
  }
  drawn.set(lines, rows);
  if (first === 0) return [...rows.values()];
  const hint = element("p", "hint", `Showing from chunk ${first + 1}. Move the position back for earlier ones.`);
  return [hint, ...rows.values()];
}
