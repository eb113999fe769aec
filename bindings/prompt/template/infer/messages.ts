/** Infers a format whose turn is a run of messages, each under a header: the prompt's last marker recurs in it. */
import type { Format, Messages } from "../../../format/types.js";
import { around, markersIn, unique } from "../markers.js";
import { lastMarkerOf } from "../render/turn.js";
import { type Evidence, turnFor } from "./evidence.js";
import { endingsOf, type Frame, withoutTrailing } from "./frame.js";
import { NAME, OTHER_NAME, TEXT, THOUGHT, VALUE } from "./probes.js";

export function inferMessageFrame(evidence: Evidence, eosToken: string): Frame | undefined {
  const [start] = evidence.turns.flatMap(({ prompt, output }) => {
    const marker = lastMarkerOf(prompt);
    return marker && output.trimStart().indexOf(marker) > 0 ? [marker] : [];
  });
  if (!start) return undefined;

  const all = evidence.turns.flatMap(({ output }) => output.split(start));
  const holding = (text: string) => all.filter((each) => each.includes(text)).map((each) => around(each, text));
  const { afterText, afterCalls } = endingsOf(evidence);
  const endOfTurn = unique([
    ...[...holding(THOUGHT), ...holding(TEXT)].flatMap(([, after]) => markersIn(after)),
    ...afterText,
    ...afterCalls,
    ...closersOfCallMessage(evidence, start),
    ...(eosToken ? [eosToken] : []),
  ]);

  const beforeName = around(all.find((each) => each.includes(NAME)) ?? "", NAME)[0].trimStart();
  const headers = (text: string, holds: "text" | "reasoning") =>
    unique(holding(text).map(([before]) => before.trim())).map((header) => ({
      header: markersIn(withWholeWord(header, beforeName)),
      holds,
    }));
  const messages: Messages = { start, headers: [...headers(THOUGHT, "reasoning"), ...headers(TEXT, "text")] };
  const format: Format = { endOfTurn, messages };
  const [notLast = ""] = evidence.turns.flatMap(({ output }) => output.split(start).slice(0, -1));
  const ending = notLast.slice(withoutTrailing(notLast, endOfTurn).length);
  return {
    format,
    callsOf(output) {
      const calls = output.split(start).filter((each) => each.includes(NAME) || each.includes(OTHER_NAME));
      // Where each call has a message of its own, one call says all that two do.
      return withoutTrailing(calls[0] ?? "", endOfTurn);
    },
    between: ending + start,
  };
}

/** What ends a call's message when another call follows it, but not when it is the last. */
function closersOfCallMessage(evidence: Evidence, start: string): string[] {
  const calls = (turnFor(evidence, "two calls")?.output ?? "").split(start).filter((each) => each.includes(VALUE));
  const [first, last] = calls.map((each) => markersIn(around(each, VALUE)[1].replace(/^.*[})]/s, "")));
  return first && last ? first.filter((marker) => !last.includes(marker)) : [];
}

/** If a call's header is `to=NAME`, then `to=user` must match the whole word, or it would take `to=user_list`. */
function withWholeWord(header: string, beforeName: string): string {
  if (!header.startsWith(beforeName)) return header;
  return beforeName + header.slice(beforeName.length).replace(/^\w+/, "{skip=$&}");
}
