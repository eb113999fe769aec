/** The output with the parser's place in it: read, held back, and still to come. */
import { byId, element, onOneLine } from "./dom.js";
import type { Recording } from "./recording.js";

/** Characters shown on each side of the place; laying out more would make a long replay stutter. */
const CONTEXT = 1500;

const tape = byId("tape", HTMLElement);
const heldBox = byId("held", HTMLElement);

function lastOf(text: string): string {
  return text.length > CONTEXT ? `…${text.slice(-CONTEXT)}` : text;
}

export function showTape({ output, steps, heldAfter }: Recording, at: number): void {
  const end = steps[at - 1]?.end ?? 0;
  const held = heldAfter(at);
  const read = output.slice(0, end);
  // What is held is not always the input's tail: arguments can wait for a name that is still being read.
  const heldTail = read.endsWith(held) ? held : "";
  const caret = element("span", "caret");
  tape.replaceChildren(
    lastOf(read.slice(0, end - heldTail.length)),
    element("mark", "", lastOf(heldTail)),
    caret,
    element("span", "unread", output.slice(end, end + CONTEXT), output.length > end + CONTEXT && "…"),
  );
  tape.scrollTop = caret.offsetTop - tape.clientHeight / 2;
  const visible = onOneLine(lastOf(held)).replace(/↵(?!$)/g, "↵\n");
  heldBox.replaceChildren(held ? element("mark", "", visible) : element("span", "nothing", "nothing"));
  heldBox.scrollTop = heldBox.scrollHeight;
}
