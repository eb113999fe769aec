/** Cuts what the model would write out of a rendered conversation. */
import type { Variables } from "../jinja/index.js";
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
/** A tag, a word, or any other character. Two texts are compared by these, so that `<think>` is not cut after `<`. */
const PIECE = /<[^<>\s]*>|\[[^[\]\s]*\]|\w+|./gsu;

/** `reply` as the answer to one question, or `undefined` if the template refuses it. */
export function turnOf(
  dialect: Dialect,
  reply: Message,
  tools: readonly Tool[],
  variables: Variables,
): Turn | undefined {
  const question = message("user", QUESTION);
  const asked = dialect.attempt({ messages: [question], tools }, { ...variables, add_generation_prompt: true });
  const answered = dialect.attempt(
    { messages: [question, reply], tools },
    { ...variables, add_generation_prompt: false },
  );
  if (!asked?.includes(QUESTION) || !answered?.includes(QUESTION)) return undefined;
  const after = (text: string) => text.slice(text.indexOf(QUESTION) + QUESTION.length);
  const [opening, whole] = [after(asked), after(answered)];
  let shared = whole.startsWith(opening) ? opening.length : 0;
  if (shared === 0)
    for (const [piece] of opening.matchAll(PIECE)) {
      if (!whole.startsWith(piece, shared)) break;
      shared += piece.length;
    }
  const unused = opening.slice(shared);
  return { prompt: asked.slice(0, asked.length - unused.length), unused, output: whole.slice(shared) };
}
