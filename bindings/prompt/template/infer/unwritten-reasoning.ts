/** Finds the reasoning tags of a template that never writes past reasoning, though its model reasons. */
import { spellings } from "../../../format/patterns.js";
import type { Tags } from "../../../format/types.js";
import { around, markersIn, unique } from "../markers.js";
import { message } from "../render/conversation.js";
import type { Renderer } from "../render/renderer.js";
import { lastMarkerOf, question } from "../render/turn.js";
import { REPLIES, TEXT, THOUGHT, type WrittenTurn } from "./probes.js";

/** The turn with reasoning that such a template would write, if its tags can be found. */
export function unwrittenReasoning(
  renderer: Renderer,
  turns: readonly WrittenTurn[],
  declared: Tags | undefined,
): WrittenTurn[] {
  const texts = turns.filter(({ scenario }) => scenario === "text");
  const tags = texts[0] && (declared ?? findReasoningTags(renderer, texts));
  if (!tags) return [];
  const [[open = ""], [close = ""]] = [spellings(tags.open), spellings(tags.close)];
  const [lead, ending] = around(texts[0]?.output ?? "", TEXT);
  const output = open + THOUGHT + close + lead.replace(open, "").replace(close, "") + TEXT + ending;
  return [{ scenario: "reasoning and text", reply: REPLIES["reasoning and text"], prompt: "", unused: "", output }];
}

/** The closer is one that the template cuts past replies at, or the `</x>` of an `<x>` that opens the reply. */
function findReasoningTags({ dialect, jinja }: Renderer, texts: readonly WrittenTurn[]): Tags | undefined {
  const spelt = unique(jinja.literals.flatMap((text) => (text.length < 100 ? markersIn(text) : [])));
  const closers = spelt.filter((each) => texts.every(({ output }) => !around(output, TEXT)[1].includes(each)));
  const openers = texts.flatMap(({ prompt, unused, output }) => [
    lastMarkerOf(prompt + unused),
    ...markersIn(around(output, TEXT)[0]),
  ]);
  const close = closers.find((each) => each.includes("/") && openers.includes(each.replace("/", "")));
  if (close) return { open: close.replace("/", ""), close };

  const cutsAt = (marker: string) => {
    const past = message("assistant", THOUGHT + marker + TEXT);
    const prompt = dialect.attempt({ messages: [question, past, question], tools: [] });
    return prompt?.includes(TEXT) && !prompt.includes(THOUGHT);
  };
  const cuts = closers
    .filter((each) => jinja.literals.includes(each) && /\W/.test(each))
    .slice(0, 100)
    .filter(cutsAt);
  const cut = cuts.find((each) => each.includes("/")) ?? cuts[0];
  const open = cut?.includes("/") ? cut.replace("/", "") : texts.flatMap(({ unused }) => markersIn(unused))[0];
  return cut && open && open !== cut ? { open, close: cut } : undefined;
}
