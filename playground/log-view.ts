/** What each chunk gave, beside the chunk: the parser's events, or a protocol's frames. */
import { element, onOneLine } from "./dom.js";
import type { Recording } from "./recording.js";

/** More would make a long replay stutter. */
const SHOWN_STEPS = 300;

/** `lines` has an entry for each step of the recording, of which `at` have been taken. */
export function showLog({ output, steps }: Recording, lines: readonly string[], at: number): HTMLElement[] {
  const first = Math.max(0, at - SHOWN_STEPS);
  const rows = steps.slice(first, at).map(({ start, end }, offset) => {
    const line = lines[first + offset];
    return element(
      "div",
      "row",
      element("div", "", start === end ? "finish" : element("code", "cause", onOneLine(output.slice(start, end)))),
      line ? element("code", "effect", line) : element("span", "nothing", "nothing sent"),
    );
  });
  if (first === 0) return rows;
  return [element("p", "hint", `Showing from chunk ${first + 1}. Move the position back for earlier ones.`), ...rows];
}
