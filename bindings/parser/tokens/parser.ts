/**
 * A parser that also takes token ids. Each event needs a string, so a token's text comes from a table of strings and
 * goes through `push`; only a token that holds part of a character goes as bytes.
 */

import { describe, ToolsiftError } from "../../shared/errors.js";
import type { Chunk, Event, FinishWord } from "../../shared/events.js";
import type { Parser } from "../interface.js";
import type { TokenIds } from "../vocabulary.js";
import { ReasoningCount } from "./reasoning-count.js";
import type { Piece } from "./spelling.js";

export class Detokenizer {
  private readonly count = new ReasoningCount();

  constructor(
    private readonly parser: Parser,
    private readonly vocabulary: { pieceOf(id: unknown): Piece },
  ) {}

  get held(): string {
    return this.parser.held;
  }

  get reasoningTokens(): number {
    return this.count.tokens;
  }

  pushTokens(ids: TokenIds): Event[] {
    if (typeof ids !== "object" || typeof ids?.length !== "number")
      throw new ToolsiftError("invalid-chunk", `pushTokens takes a list of ids, not ${describe(ids)}.`);
    if (ids.length === 1) return this.pushPiece(this.vocabulary.pieceOf(ids[0]));
    // A parser that has finished refuses an empty list too.
    if (ids.length === 0) return this.parser.push("");
    // Every id is checked before any is read, so that a wrong one leaves the stream as it was.
    const pieces = Array.from<unknown, Piece>(ids, (id) => this.vocabulary.pieceOf(id));
    const events: Event[] = [];
    for (const piece of pieces) for (const event of this.pushPiece(piece)) append(events, event);
    return events;
  }

  push(chunk: Chunk | null | undefined): Event[] {
    return this.parser.push(chunk);
  }

  finish(reason?: FinishWord): Event[] {
    return this.counted(this.parser.finish(reason));
  }

  dispose(): void {
    this.parser.dispose();
  }

  [Symbol.dispose ?? Symbol.for("Symbol.dispose")](): void {
    this.dispose();
  }

  private pushPiece(piece: Piece): Event[] {
    const events = this.parser.push(piece);
    const only = events.length === 1 ? events[0] : undefined;
    // Most tokens come straight out.
    if (only?.type === "tool-call-delta" || (only?.type === "text" && only.text === piece)) return events;
    if (only?.type === "reasoning" && only.text === piece) {
      this.count.tokens++;
      return events;
    }
    this.count.read(piece);
    return this.counted(events);
  }

  private counted(events: Event[]): Event[] {
    for (const event of events) if (event.type === "reasoning") this.count.gave(event.text);
    if (events.length > 0) this.count.forgetOld();
    return events;
  }
}

/** Joins neighbours of one type, as one `push` of all the text would. */
function append(events: Event[], event: Event): void {
  const last = events.at(-1);
  if (event.type === "tool-call-delta" && last?.type === event.type) {
    event.delta = last.delta + event.delta;
    events.pop();
  } else if ((event.type === "text" || event.type === "reasoning") && last?.type === event.type) {
    event.text = last.text + event.text;
    events.pop();
  }
  events.push(event);
}
