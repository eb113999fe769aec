/** Parsing a whole output: its events, folded into segments. */
import type { Chunk, Event, FinishWord, ParseResult, Segment } from "../shared/events.js";
import type { Parser } from "./interface.js";

/** Pushes the whole output, finishes, and folds the events into segments. */
export function parseWith(parser: Parser, output: Chunk | null | undefined, reason: FinishWord): ParseResult {
  const result: ParseResult = { segments: [], content: "", reasoning: "", toolCalls: [] };
  try {
    for (const event of parser.push(output)) fold(result, event);
    for (const event of parser.finish(reason)) fold(result, event);
  } finally {
    parser.dispose();
  }
  return typeof output === "string" && output.length > LONG_OUTPUT ? detached(result, output.length) : result;
}

const LONG_OUTPUT = 1 << 16;

/**
 * A slice of a string keeps the whole of it alive, so a short answer kept from a huge output would cost as much as that
 * output. This copies each text that is much shorter than the output.
 */
function detached(result: ParseResult, outputLength: number): ParseResult {
  const detach = <T extends object>(holder: T): void => {
    for (const [field, value] of Object.entries(holder))
      if (typeof value === "string" && value.length < outputLength / 4)
        Object.assign(holder, { [field]: ` ${value}`.slice(1) });
  };
  detach(result);
  result.segments.forEach(detach);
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
