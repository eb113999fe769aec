/** Infers what stands around the calls of a turn: its reasoning tags, the markup around its text, and its end. */
import type { Format } from "../../../format/types.js";
import { around, markersIn, unique } from "../markers.js";
import { lastMarkerOf } from "../render/turn.js";
import { type Evidence, turnFor } from "./evidence.js";
import { NAME, TEXT, THOUGHT } from "./probes.js";

export interface Frame {
  readonly format: Format;
  /** Takes the frame off an output that has only calls. */
  callsOf(output: string): string;
  /** What stands between two calls that each have a message of their own. */
  readonly between?: string;
}

/** Takes any of `markers` off the start, however many, and the whitespace between them. */
function withoutLeading(text: string, markers: readonly string[]): string {
  const rest = text.trimStart();
  const found = markers.find((marker) => rest.startsWith(marker));
  return found ? withoutLeading(rest.slice(found.length), markers) : rest;
}

export function withoutTrailing(text: string, markers: readonly string[]): string {
  const rest = text.trimEnd();
  const found = markers.find((marker) => rest.endsWith(marker));
  return found ? withoutTrailing(rest.slice(0, -found.length), markers) : rest;
}

/** The markers that follow text at the end of a turn, and the one that ends a turn of calls if that is another. */
export function endingsOf(evidence: Evidence): { afterText: string[]; afterCalls: string[] } {
  const afterText = markersIn(around(turnFor(evidence, "text")?.output ?? "", TEXT)[1]);
  const calls = turnFor(evidence, "a call")?.output.trimEnd() ?? "";
  const last =
    markersIn(calls)
      .at(-1)
      ?.replace(/^.*[})]/s, "") ?? "";
  const stop = afterText.at(-1);
  // A call's own closer stands after each of two calls, and a section's closer is no end if the text has none.
  const repeats = (turnFor(evidence, "two calls")?.output.split(last).length ?? 0) > 2;
  const isOther = stop !== undefined && !calls.endsWith(stop) && /\p{L}/u.test(last) && !repeats;
  return { afterText, afterCalls: isOther ? [last] : [] };
}

export function inferFrame(evidence: Evidence, eosToken: string): Frame {
  const { afterText, afterCalls } = endingsOf(evidence);
  const reasoning = reasoningTags(evidence);
  const tags = reasoning ? [reasoning.open, reasoning.close] : [];
  const beforeText = evidence.turns
    .filter(({ reply }) => reply.text && reply.calls.length === 0)
    .flatMap(({ output }) => markersIn(withoutLeading(around(output, TEXT)[0].split(THOUGHT).at(-1) ?? "", tags)));
  const closesText = afterText.slice(0, -1);
  const ends = afterText.length > 0 ? [...afterText.slice(-1), ...afterCalls] : evidence.nextMarkers;
  const endOfTurn = unique([...ends, eosToken].filter(Boolean));
  const ignore = [
    ...unique(beforeText).map((marker) => ({ marker, where: "segment" as const })),
    ...closesText.map((marker) => ({ marker, where: "anywhere" as const })),
  ];
  const thoughtCall = turnFor(evidence, "reasoning and a call")?.output;
  return {
    format: {
      ...(reasoning && { reasoning: [reasoning] }),
      ...(reasoning && thoughtCall?.includes(reasoning.close) === false && { callsInReasoning: true }),
      ...(endOfTurn.length > 0 && { endOfTurn }),
      ...(ignore.length > 0 && { ignore }),
    },
    callsOf: (output) =>
      withoutTrailing(withoutLeading(output, [...tags, ...beforeText, ...afterText]), [...afterText, ...afterCalls]),
  };
}

function reasoningTags(evidence: Evidence): { open: string; close: string } | undefined {
  const turn = turnFor(evidence, "reasoning and text") ?? turnFor(evidence, "reasoning and a call");
  if (!turn) return undefined;
  const [before, after] = around(turn.output, THOUGHT);
  // Where nothing stands before the reasoning, the prompt opened it.
  const open = before.trim() || lastMarkerOf(turn.prompt);
  const [close] = markersIn(around(after, turn.reply.text || NAME)[0]);
  return open && close ? { open, close } : undefined;
}
