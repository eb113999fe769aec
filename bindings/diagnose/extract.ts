/** Lists what may be the model's own output inside a captured stream, a server's reply or a log. */
import { spellings } from "../format/patterns.js";
import type { Format } from "../format/types.js";
import type { FinishReason } from "../shared/events.js";
import { isObject, type JsonObject } from "../shared/json.js";
import { inWords } from "./findings.js";
import { readLog } from "./logs.js";
import { CapturedReply, isFrame } from "./streams.js";

export interface Extract {
  from: "stream" | "reply" | "record" | "string";
  output: string;
  reason?: FinishReason | undefined;
  /** Where its source starts in what was given, and how much of that it takes. */
  at: number;
  length: number;
  /** Sentences on what was put back or left out. */
  notes: string[];
}

/** What stands under these keys was not written by the model, or is no longer raw. */
const NOT_OUTPUT = /^(?:prompt|system|instructions|tools|functions|tool_calls|arguments|parameters|input)$/;
const DEEPEST = 16;

/** A server that splits off the reasoning takes its tags away, and a lost call is often in there. */
function withReasoning(text: string, reasoning: string, format: Format): { output: string; note?: string } {
  if (!reasoning) return { output: text };
  const [open, close] = [format.reasoning?.[0]?.open, format.reasoning?.[0]?.close].map((tag) => spellings(tag)[0]);
  if (!open || !close) return { output: text, note: "Its reasoning is left out, as this format has no tags for it." };
  return { output: open + reasoning + (text && close + text), note: `Its reasoning is put back after ${open}.` };
}

function joined(reply: CapturedReply, place: Pick<Extract, "at" | "length">, format: Format): Extract {
  const { text, reasoning, calls, reason } = reply.end();
  const { output, note } = withReasoning(text, reasoning, format);
  const { frames, unread, problem } = reply;
  const notes = [
    note,
    calls.length > 0 && `What the server itself read as a call to ${inWords(calls)} is not in its text.`,
    unread > 0 && `${unread} of its frames cannot be read, and ${unread > 1 ? "are" : "is"} left out: ${problem}`,
  ].filter((each) => typeof each === "string");
  return { from: frames > 1 ? "stream" : "reply", output, reason, ...place, notes };
}

/** In the order in which they end. */
export function extractsOf(given: string, format: Format): Extract[] {
  const extracts: Extract[] = [];
  let open: { reply: CapturedReply; at: number; length: number } | undefined;

  function endReply(): void {
    if (open) extracts.push(joined(open.reply, { at: open.at, length: open.length }, format));
    open = undefined;
  }

  for (const entry of readLog(given)) {
    const place = { at: entry.at, length: entry.length };
    let uncounted = entry.length;
    const readFrame = (frame: JsonObject) => {
      const isWhole = Array.isArray(frame.choices) && isObject(frame.choices[0]?.message);
      if (isWhole) endReply();
      open ??= { reply: new CapturedReply(), at: entry.at, length: 0 };
      open.reply.read(frame);
      open.length += uncounted;
      uncounted = 0;
      if (isWhole || open.reply.closed) endReply();
    };
    const visit = (value: unknown, depth: number): void => {
      if (typeof value === "string") extracts.push({ from: "record", output: value, ...place, notes: [] });
      if (typeof value !== "object" || !value || depth > DEEPEST) return;
      if (isObject(value) && isFrame(value)) readFrame(value);
      else if (isModels(value))
        for (const [key, member] of Object.entries(value)) if (!NOT_OUTPUT.test(key)) visit(member, depth + 1);
    };

    if (entry.kind === "done") endReply();
    else if (entry.kind === "broken") open?.reply.skip("It is not whole JSON.");
    else if (entry.kind === "string") extracts.push({ from: "string", output: entry.text, ...place, notes: [] });
    else if (entry.isData && isObject(entry.value) && entry.value.type !== "ping") readFrame(entry.value);
    else visit(entry.value, 0);
  }
  endReply();
  return extracts;
}

const isModels = (value: object): boolean => !("role" in value) || value.role === "assistant" || value.role === "model";
