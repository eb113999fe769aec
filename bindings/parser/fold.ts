import type { Chunk, Event, FinishReason, ParseResult, Segment } from "../shared/events.js";
import type { Parser } from "./parser.js";

/** Pushes the whole output, finishes, and folds the events into segments. */
export function parseWith(parser: Parser, output: Chunk, reason: FinishReason | undefined): ParseResult {
  const result: ParseResult = { segments: [], content: "", reasoning: "", toolCalls: [] };
  try {
    for (const event of parser.push(output)) fold(result, event);
    for (const event of parser.finish(reason)) fold(result, event);
  } finally {
    parser.dispose();
  }
  return result;
}

function fold(result: ParseResult, event: Event): void {
  const { segments } = result;
  if (event.type === "text" || event.type === "reasoning") {
    const last = segments.at(-1);
    if (last?.type === event.type) last.text += event.text;
    else segments.push(event);
    if (event.type === "text") result.content += event.text;
    else result.reasoning += event.text;
  } else if (event.type === "tool-call-end") {
    const { type: _type, index: _index, ...call } = event;
    const segment: Segment = { type: "tool-call", ...call };
    segments.push(segment);
    result.toolCalls.push(segment);
  }
}
