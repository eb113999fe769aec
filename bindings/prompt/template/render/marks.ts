/** Conversations whose every text is a unique word, a mark, so that a prompt shows what became of each. */
import { type Call, type Conversation, call, type Message, message, type Tool } from "./conversation.js";

export interface Mark {
  readonly word: string;
  readonly what: "text" | "reasoning" | "call" | "arguments" | "tools";
  /** Absent for the tools. */
  readonly message: Message | undefined;
}

export interface Marked extends Conversation {
  readonly marks: readonly Mark[];
}

export const MARK = /mark\d+q/;
export const TOOL_NAME = "look_up";
export const ARGUMENT_KEY = "query";

const toolNamed = (name: string, description: string): Tool => ({
  name,
  description,
  parameters: {
    type: "object",
    properties: { [ARGUMENT_KEY]: { type: "string", description: "What to look for." } },
    required: [ARGUMENT_KEY],
  },
});

/** The same roles and calls in the same order, with marks for texts, and one tool for any. */
export function marked({ messages, tools }: Conversation): Marked {
  const marks: Mark[] = [];
  const mark = (what: Mark["what"], from?: Message) => {
    const word = `mark${marks.length}q`;
    marks.push({ word, what, message: from });
    return word;
  };
  const calls = new Map<Call | undefined, Call>();
  const markedCall = (one: Call, from: Message): Call => {
    const [name, value] = [mark("call", from), mark("arguments", from)];
    const made = { id: one.id, name, arguments: { [ARGUMENT_KEY]: value }, json: `{"${ARGUMENT_KEY}": "${value}"}` };
    calls.set(one, made);
    return made;
  };
  return {
    messages: messages.map((each) => ({
      role: each.role,
      reasoning: each.reasoning && mark("reasoning", each),
      text: each.text.trim() && mark("text", each),
      calls: each.calls.map((one) => markedCall(one, each)),
      callId: each.callId,
      extra: each.extra,
      at: each.at,
      answers: calls.get(each.answers),
    })),
    tools: tools.length > 0 ? [toolNamed(TOOL_NAME, mark("tools"))] : [],
    marks,
  };
}

/** Where each mark first stands in a prompt. */
export function positionsIn(prompt: string): Map<string, number> {
  const positions = new Map<string, number>();
  const next = new RegExp(MARK, "g");
  for (let found = next.exec(prompt); found; found = next.exec(prompt))
    if (!positions.has(found[0])) positions.set(found[0], found.index);
  return positions;
}

/**
 * A marked conversation from an outline, such as `"tools system user text+call+call result result"`. An assistant's
 * message is any of `thought`, `text` and `call`, joined by `+`. A `result` answers the first call that has none.
 */
export function probe(outline: string): Marked {
  const words = outline.split(" ");
  let open: Call[] = [];
  let count = 0;
  const messages = words
    .filter((word) => word !== "tools")
    .map((word): Message => {
      if (word === "result") return { ...message("tool", "x"), answers: open.shift() };
      const parts = word.split("+");
      // Ids of two lengths, since some templates take only long ones.
      const idOf = () => (count++ % 2 === 0 ? `call_${count}` : `call_${count}`.padEnd(29, "x"));
      const calls = parts.filter((part) => part === "call").map(() => call(idOf(), "", {}));
      open = [...calls];
      if (word === "system" || word === "user") return message(word, "x");
      const has = (part: string) => (parts.includes(part) ? "x" : "");
      return { role: "assistant", text: has("text"), reasoning: has("thought"), calls };
    });
  return marked({ messages, tools: words.includes("tools") ? [{ name: TOOL_NAME }] : [] });
}
