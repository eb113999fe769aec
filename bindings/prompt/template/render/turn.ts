/** Cuts what the model would write out of a rendered conversation. */
import type { Variables } from "../jinja/index.js";
import { around, markerSpans, markersIn, tagSpans } from "../markers.js";
import { type Message, message, type Tool } from "./conversation.js";
import type { Dialect } from "./dialect.js";

export interface Turn {
  /** The prompt that the output follows. */
  readonly prompt: string;
  /** The end of the generation prompt that the finished turn lacks, such as the `<think>` of a turn with no reasoning. */
  readonly unused: string;
  readonly output: string;
}

const QUESTION = "Kindly assist";
/** The last marker of a turn's prompt. */
export const lastMarkerOf = (prompt: string): string | undefined => markersIn(around(prompt, QUESTION)[1]).at(-1);

export const question = message("user", QUESTION);

/** Gives each reply as the answer to one question, with any later messages, or `undefined` if the template refuses. */
export function turnsOf(dialect: Dialect, tools: readonly Tool[], variables: Variables) {
  const render = (messages: Message[], asks: boolean) =>
    dialect.attempt({ messages, tools }, { ...variables, add_generation_prompt: asks }) ?? "";
  const asked = render([question], true);
  const [, opening] = around(asked, QUESTION);
  const alwaysAsks = lastMarkerOf(render([question], false)) === lastMarkerOf(asked);

  return (reply: Message, later: readonly Message[] = []): Turn | undefined => {
    const answered = asked.includes(QUESTION) ? render([question, reply, ...later], false) : "";
    if (!answered.includes(QUESTION)) return undefined;
    const [, whole] = around(answered, QUESTION);
    const [used, start] = align(opening, whole);
    const unused = opening.slice(used);
    const output = alwaysAsks ? withoutNextOpening(whole.slice(start), opening) : whole.slice(start);
    return output === undefined ? undefined : { prompt: asked.slice(0, asked.length - unused.length), unused, output };
  };
}

/**
 * How far two texts agree, in each. Whitespace may differ, since some templates indent their branches differently. A
 * tag or word agrees whole or not at all, so that `<think>` and `</think>` do not share their `<`.
 */
function align(opening: string, whole: string): [number, number] {
  if (whole.startsWith(opening)) return [opening.length, opening.length];
  const tagEnds = new Map(tagSpans(opening).map(({ start, end }) => [start, end]));
  const piece = /\w+|\S/gu;
  let [used, start] = [0, 0];
  for (let found = piece.exec(opening); found; found = piece.exec(opening)) {
    const end = tagEnds.get(found.index) ?? piece.lastIndex;
    const next = whole.length - whole.slice(start).trimStart().length;
    if (!whole.startsWith(opening.slice(found.index, end), next)) break;
    [used, start] = [end, next + end - found.index];
    piece.lastIndex = end;
  }
  while (/\s/.test(opening.charAt(used)) && opening[used] === whole[start]) [used, start] = [used + 1, start + 1];
  return [used, start];
}

/**
 * Some templates append a generation prompt unasked. The opening's first marker ends a turn, so it stays. If the
 * opening has no markers to tell apart, nothing shows where the turn ends.
 */
function withoutNextOpening(output: string, opening: string): string | undefined {
  for (const { start } of markerSpans(opening).slice(1)) {
    const next = opening.slice(start).trimEnd();
    if (output.trimEnd().endsWith(next)) return output.trimEnd().slice(0, -next.length);
  }
  const runsOn = opening.trim() !== "" && tagSpans(opening).length === 0 && output.trimEnd().endsWith(opening.trim());
  return runsOn ? undefined : output;
}
