/** The streaming parser: chunks in, events out. */
import { Kind, Size } from "../../assembly/abi/results.js";
import type { CallOutcome, Chunk, Event, FinishWord } from "../shared/events.js";
import type { CompiledFormat } from "./compiler/index.js";
import type { Parser } from "./interface.js";
import type { ParserOptions } from "./options.js";
import { Stream } from "./stream.js";
import { withoutEscapes } from "./unescape.js";
import { refuseTokens } from "./vocabulary.js";
import { kindOf, type PieceKind } from "./wasm/stream.js";

export class EventStream extends Stream {
  private events: Event[] = NO_EVENTS;
  private arguments = "";

  push(chunk: Chunk | null | undefined): Event[] {
    if (typeof chunk !== "string" || chunk.length > Size.Short || chunk.length === 0 || this.ready === 0) {
      this.feed(chunk ?? "");
      return this.takeEvents();
    }
    return this.settle(this.pushShort(chunk), chunk);
  }

  /** The events for what the core returned for a short chunk. */
  settle(result: Kind, chunk: string): Event[] {
    let kind = result;
    // Most tokens come back whole, so the event holds the caller's own string.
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

  pushTokens(): never {
    return refuseTokens();
  }

  finish(reason?: FinishWord): Event[] {
    this.end(reason);
    return this.takeEvents();
  }

  protected onPiece(kind: PieceKind, text: string): void {
    if (kind === Kind.Delta) this.arguments += text;
    this.onShortPiece(kind, text);
  }

  protected override get keptArguments(): string {
    return this.arguments;
  }

  protected override onGathered(text: string): void {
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
    this.add(status === "complete" && !repaired ? event : { ...event, ...end });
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

export const parserFor = (compiled: CompiledFormat, options: ParserOptions<unknown>): Parser =>
  withoutEscapes(new EventStream(compiled, options, true) as EventStream & Disposable, options);
