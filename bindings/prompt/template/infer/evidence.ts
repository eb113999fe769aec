/** Has a template write the probe replies. Its turns are the evidence for a format, and the test of it. */
import type { Tags } from "../../../format/types.js";
import { around, markersIn, tagsIn, unique } from "../markers.js";
import { type Message, message } from "../render/conversation.js";
import type { Renderer } from "../render/renderer.js";
import { type Turn, turnsOf } from "../render/turn.js";
import {
  KEY,
  NAME,
  NUMBER_REPLY,
  REPLIES,
  type Scenario,
  TEXT,
  THOUGHT,
  TOOLS,
  VALUE,
  type WrittenTurn,
} from "./probes.js";
import { unwrittenReasoning } from "./unwritten-reasoning.js";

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

/** No real template comes near it. It bounds the cost of comparing turns. */
const LONGEST_TURN = 4000;

const ANSWER = "?";
const followers = ({ calls }: Message) =>
  calls.length > 0 ? calls.map((answers) => ({ ...message("tool", ANSWER), answers })) : [message("user", ANSWER)];

function writeAll(write: (reply: Message) => Turn | undefined): WrittenTurn[] {
  const written = (Object.entries(REPLIES) as [Scenario, Message][]).flatMap(([scenario, reply]) => {
    const turn = write(reply);
    return turn && turn.output.length <= LONGEST_TURN ? [{ ...turn, scenario, reply }] : [];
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
    withNumber: writers[0]?.(NUMBER_REPLY)?.output.slice(0, LONGEST_TURN),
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
