/// <reference lib="esnext.disposable" preserve="true" />
/** The streaming parser: chunks in, events out. */
import { Kind, Size } from "../../assembly/layout.js";
import type { Grammar } from "../compiler/index.js";
import type { CallOutcome, Chunk, Event, FinishReason } from "../shared/events.js";
import type { ParserOptions } from "./options.js";
import { kindOf, type PieceKind, Stream } from "./stream.js";

export interface Parser extends Disposable {
  /** Takes the next piece of output, and returns the events that it settles. */
  push(chunk: Chunk): Event[];
  /** Releases what was held, and frees the stream. With no reason, the output counts as cut. */
  finish(reason?: FinishReason): Event[];
  /** Abandons the stream. It is harmless to call this again, or after `finish`. */
  dispose(): void;
  /** The input that has been pushed, and has not yet come out or proved to be markup. */
  readonly held: string;
}

class EventStream extends Stream {
  private events: Event[] = NO_EVENTS;
  private arguments = "";

  push(chunk: Chunk): Event[] {
    const { ready, core } = this;
    if (typeof chunk !== "string" || chunk.length > Size.Short || chunk.length === 0 || ready === 0) {
      this.feed(chunk);
      return this.takeEvents();
    }
    // The per-token path: one copy in, one call, and the caller's own string handed back.
    const units = core.inputUnits;
    for (let at = 0; at < chunk.length; at++) units[at] = chunk.charCodeAt(at);
    let kind: Kind;
    try {
      kind = core.exports.pushUnits(ready, chunk.length);
    } catch (error) {
      throw this.abandon(error);
    }
    if (units.length === 0) core.refresh();
    let text = chunk;
    if (kind > Kind.Alone) {
      text = this.shortText(kind, chunk);
      kind = kindOf(kind);
    }
    if (kind === Kind.Text) return [{ type: "text", text }];
    if (kind === Kind.Reasoning) return [{ type: "reasoning", text }];
    if (kind === Kind.Delta) return [{ type: "tool-call-delta", index: this.index, delta: text }];
    if (kind === Kind.Records) this.feedRecords(chunk);
    return this.takeEvents();
  }

  finish(reason?: FinishReason): Event[] {
    this.end(reason);
    return this.takeEvents();
  }

  protected onPiece(kind: PieceKind, text: string): void {
    if (kind === Kind.Delta) this.arguments += text;
    this.onShortPiece(kind, text);
  }

  protected override onKept(text: string): void {
    this.arguments += text;
  }

  protected onShortPiece(kind: PieceKind, text: string): void {
    const { events } = this;
    const last = events.length > 0 ? events[events.length - 1] : undefined;
    if (kind === Kind.Delta) {
      if (last?.type === "tool-call-delta") last.delta += text;
      else this.add({ type: "tool-call-delta", index: this.index, delta: text });
      return;
    }
    const type = kind === Kind.Text ? "text" : "reasoning";
    if (last?.type === type) last.text += text;
    else this.add({ type, text });
  }

  protected onStart(): void {
    const { index, id, name } = this.calls;
    this.add({ type: "tool-call-start", index, id, name });
  }

  protected onEnd(end: CallOutcome): void {
    const { index, id, name } = this.calls;
    const { status, repaired } = end;
    const event: Event = { type: "tool-call-end", index, id, name, arguments: this.arguments, status, repaired };
    this.add(status === "complete" ? event : { ...event, ...end });
    this.arguments = "";
  }

  private add(event: Event): void {
    if (this.events === NO_EVENTS) this.events = [event];
    else this.events.push(event);
  }

  private takeEvents(): Event[] {
    const { events } = this;
    this.events = NO_EVENTS;
    return events === NO_EVENTS ? [] : events;
  }

  [Symbol.dispose ?? Symbol.for("Symbol.dispose")](): void {
    this.dispose();
  }
}

/** Stands in until a push has an event, and is never handed out. */
const NO_EVENTS: Event[] = [];

export const parserFor = (grammar: Grammar, options: ParserOptions<unknown>): Parser =>
  new EventStream(grammar, options, true) as EventStream & Disposable;
