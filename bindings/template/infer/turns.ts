/** The fixed turns that a template is asked to write: the evidence for a format, and the test of it. */
import { spellings } from "../../format/patterns.js";
import type { Tags } from "../../format/types.js";
import type { JsonObject } from "../../shared/json.js";
import { around, markersIn, tagsIn, unique } from "../markers.js";
import { type Call, call, type Message, message, type Tool } from "../render/conversation.js";
import type { Renderer } from "../render/renderer.js";
import { lastMarkerOf, question, type Turn, turnsOf } from "../render/turn.js";

export const TEXT = "Very well then.";
export const THOUGHT = "Quite a puzzle.";
export const [NAME, OTHER_NAME] = ["get_weather", "save_list"] as const;
/** In alphabetical order, since some templates sort keys. */
export const [KEY, SECOND_KEY] = ["city", "province"] as const;
export const [VALUE, SECOND_VALUE] = ["Oslo", "Viken"] as const;
export const NUMBER = 7315;
export const IDS = ["idZq4Lw7a", "idZq4Lw7b"] as const;
export const ITEM = "milk";
export const LONG_KEY = "remark";
export const LONG_TEXT = 'Zoë wrote\n  a "b" < c\nand left';

const typed = (type: string, more: JsonObject = {}) => ({ type, description: "A value.", ...more });
const tool = (name: string, properties: JsonObject): Tool => ({
  name,
  description: "A tool.",
  parameters: { type: "object", properties, required: [] },
});

export const TOOLS = [
  tool(NAME, { [KEY]: typed("string"), [SECOND_KEY]: typed("string") }),
  tool(OTHER_NAME, {
    zip: typed("string"),
    total: typed("integer"),
    share: typed("number"),
    done: typed("boolean"),
    goods: typed("array", { items: { type: "string" } }),
    owner: typed("object", { properties: { age: typed("integer"), nick: typed("string") } }),
    [LONG_KEY]: typed("string"),
  }),
];

const simple = call(IDS[0], NAME, { [KEY]: VALUE });
const rich = call(IDS[1], OTHER_NAME, {
  zip: "10115",
  total: 12,
  share: 0.5,
  done: true,
  goods: [ITEM, "tea"],
  owner: { age: 41, nick: "Bo" },
});
const reply = (reasoning: string, text: string, ...calls: Call[]): Message => ({
  role: "assistant",
  reasoning,
  text,
  calls,
});

/** Each reply, under the words that name it in a reason. */
const REPLIES = {
  "a call": reply("", "", simple),
  text: reply("", TEXT),
  "two arguments": reply("", "", call(IDS[0], NAME, { [KEY]: VALUE, [SECOND_KEY]: SECOND_VALUE })),
  "no arguments": reply("", "", call(IDS[0], NAME, {})),
  "values of every type": reply("", "", rich),
  "a value with quotes": reply("", "", call(IDS[0], OTHER_NAME, { [LONG_KEY]: LONG_TEXT })),
  "two calls": reply("", "", simple, { ...simple, id: IDS[1] }),
  "text and a call": reply("", TEXT, simple),
  "reasoning and text": reply(THOUGHT, TEXT),
  "reasoning and a call": reply(THOUGHT, "", simple),
  "reasoning, text and a call": reply(THOUGHT, TEXT, simple),
} as const;

export type Scenario = keyof typeof REPLIES;

export interface WrittenTurn extends Turn {
  readonly scenario: Scenario;
  readonly reply: Message;
}

export interface Evidence {
  /** Every turn that the template writes whole, with thinking as by default, on and off. */
  readonly turns: readonly WrittenTurn[];
  /** The call with a number for its value, which shows where markup states a type. */
  readonly withNumber: string | undefined;
  /** The markers that follow a finished turn. Where a turn has no end of its own, the model stops at these. */
  readonly nextMarkers: readonly string[];
}

export const turnFor = ({ turns }: Evidence, scenario: Scenario): WrittenTurn | undefined =>
  turns.find((turn) => turn.scenario === scenario);

const ANSWER = "?";
const followers = ({ calls }: Message) =>
  calls.length > 0 ? calls.map((answers) => ({ ...message("tool", ANSWER), answers })) : [message("user", ANSWER)];

function writeAll(write: (reply: Message) => Turn | undefined): WrittenTurn[] {
  const written = (Object.entries(REPLIES) as [Scenario, Message][]).flatMap(([scenario, reply]) => {
    const turn = write(reply);
    return turn ? [{ ...turn, scenario, reply }] : [];
  });
  const stop = markersIn(around(written.find(({ scenario }) => scenario === "text")?.output ?? "", TEXT)[1]).at(-1);
  const cut = written.map((turn) => (stop ? upTo(stop, turn) : turn));
  return cut.filter((turn) => holdsAll(turn.output, turn.reply) && !isMisfiled(turn, cut));
}

/** A server stops at the end of the turn, though a template may go on to write another after the calls. */
function upTo(stop: string, turn: WrittenTurn): WrittenTurn {
  const { output, reply } = turn;
  const end = output.indexOf(stop, output.lastIndexOf(reply.calls.at(-1)?.name ?? TEXT));
  return end >= 0 && end < output.lastIndexOf(stop) ? { ...turn, output: output.slice(0, end + stop.length) } : turn;
}

/** The turns as they stand in the history, each up to the first of `ends`. Some templates garble only a last turn. */
export function pastTurns({ dialect }: Renderer, ends: readonly string[]): WrittenTurn[] {
  const write = turnsOf(dialect.verbatim(), TOOLS, {});
  return writeAll((reply) => {
    const turn = write(reply, followers(reply));
    const text = turn && around(turn.output, ANSWER)[0];
    const lengths = ends.flatMap((end) => (text?.includes(end) ? [text.indexOf(end) + end.length] : []));
    return turn && lengths.length > 0 ? { ...turn, output: turn.output.slice(0, Math.min(...lengths)) } : undefined;
  });
}

/** `declared` are the reasoning tags that the checkpoint names, if it does. */
export function gatherEvidence(renderer: Renderer, declared: Tags | undefined): Evidence {
  const dialect = renderer.dialect.verbatim();
  const settings = [{}, renderer.thinkingVariables(true), renderer.thinkingVariables(false)];
  const writers = unique(settings.map((each) => JSON.stringify(each))).map((each) =>
    turnsOf(dialect, TOOLS, JSON.parse(each)),
  );
  const all = writers.flatMap(writeAll);
  // A turn that does not follow its whole generation prompt counts only if no setting gives one that does.
  const exact = all.filter(({ unused }) => unused === "");
  const others = all.filter(({ scenario }) => !exact.some((turn) => turn.scenario === scenario));
  const turns = [...exact, ...others.map(withOpener)];
  const thinks = turns.some(({ reply }) => reply.reasoning);

  const after = (scenario: Scenario) => {
    const last = all.find((turn) => turn.scenario === scenario);
    const past = last && writers[0]?.(last.reply, followers(last.reply))?.output;
    return last && past ? markersIn(around(past, last.output.trim())[1]).slice(0, 1) : [];
  };
  return {
    turns: thinks ? turns : [...turns, ...unwrittenReasoning(renderer, all, declared)],
    withNumber: writers[0]?.(reply("", "", call(IDS[0], NAME, { [KEY]: NUMBER })))?.output,
    nextMarkers: [...after("text"), ...after("a call")].filter((marker) => tagsIn(marker).length > 0),
  };
}

/** Reasoning that the template writes with no opener follows the one in the generation prompt. */
function withOpener(turn: WrittenTurn): WrittenTurn {
  const { prompt, unused, output } = turn;
  const lacksOpener = output.trimStart().startsWith(THOUGHT) && !output.includes(unused.trim());
  return lacksOpener ? { ...turn, prompt: prompt + unused, unused: "" } : turn;
}

function holdsAll(output: string, { reasoning, text, calls }: Message): boolean {
  const times = (word: string) => output.split(word).length - 1;
  const valued = calls.filter((each) => KEY in each.arguments).length;
  return [reasoning, text, ...calls.map(({ name }) => name)].every(times) && times(VALUE) >= valued;
}

/** Whether no parser could give the text back: it is written as reasoning, or runs into a call that has no marker. */
function isMisfiled({ scenario, output, reply }: WrittenTurn, others: readonly WrittenTurn[]): boolean {
  if (!reply.text || reply.calls.length === 0) return false;
  const asReasoning = others.find((each) => each.scenario === "reasoning and a call")?.output;
  if (scenario === "text and a call" && output.replace(TEXT, THOUGHT) === asReasoning) return true;
  return new RegExp(`^ *(\\[\\s*)?(\\{|${NAME})`).test(around(output, TEXT)[1]);
}

/** Some templates never write past reasoning, though their models reason. A turn is then made from their tags. */
function unwrittenReasoning(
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
