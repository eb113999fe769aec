/** The parser over a reply of which a server may already have parsed some reasoning or calls. */

import type { Format } from "../../format/types.js";
import type { Parser } from "../../parser/interface.js";
import type { ParserOptions } from "../../parser/options.js";
import { createParser } from "../../parser/registry/create-parser.js";
import { formatWithReasoning } from "../../parser/registry/reasoning.js";
import type { Event, FinishReason } from "../../shared/events.js";

export class Sifter {
  readonly format: Format;
  readonly #options: ParserOptions;
  /** Reads the server's text. A call of the server's own ends it, and later text gets another. */
  #textParser: Parser | undefined;
  /** Reads the server's reasoning, where a call may have leaked into it. */
  #reasoningParser: Parser | undefined;
  readonly #findsCallsInReasoning: boolean;
  #fed = false;
  #dropsText = false;
  #calls = 0;

  constructor(options: ParserOptions) {
    this.format = formatWithReasoning(options).format;
    const { generateId, toolCalls, callsInReasoning } = options;
    // In a format of messages a call needs a header, which a server that parses reasoning does not leave in it.
    this.#findsCallsInReasoning =
      toolCalls !== false && (callsInReasoning ?? this.format.callsInReasoning) === true && !this.format.messages;
    // Each parser numbers its calls from 0, and an id made of that number must not repeat.
    const numbered: typeof generateId = (request) => generateId?.({ ...request, index: this.#calls++ }) as string;
    this.#options = typeof generateId === "function" ? { ...options, generateId: numbered } : options;
    this.#textParser = createParser(this.#options);
  }

  push(text: string): Event[] {
    if (text === "") return [];
    if (this.#reasoningParser) return [...this.endReasoning(), ...this.push(text)];
    this.#fed = true;
    this.#textParser ??= this.#furtherParser({ startInReasoning: false });
    return this.#kept(this.#textParser.push(text));
  }

  /** Takes reasoning that the server gave apart. Returns it, and any call in it that `callsInReasoning` allows. */
  pushReasoning(text: string): Event[] {
    if (text === "") return [];
    this.sawReasoning();
    if (!this.#findsCallsInReasoning) return [{ type: "reasoning", text }];
    if (!this.#reasoningParser) {
      this.#reasoningParser = this.#furtherParser({ startInReasoning: true, reasoning: true, textAfterCalls: "keep" });
      // The server has dealt with the start of the reasoning. Past a first word, the parser keeps all whitespace.
      this.#reasoningParser.push(".");
    }
    return this.#asReasoning(this.#reasoningParser.push(text));
  }

  /** Releases what is held of the server's reasoning. With no reason, a call left open in it was cut. */
  endReasoning(reason?: FinishReason): Event[] {
    const held = this.#reasoningParser?.finish(reason) ?? [];
    this.#reasoningParser = undefined;
    return this.#asReasoning(held);
  }

  /** The server gave reasoning apart, so text that has yet to begin does not begin in reasoning. */
  sawReasoning(): void {
    if (this.#fed) return;
    this.#textParser?.dispose();
    this.#textParser = undefined;
  }

  /** The server gave a call of its own. Returns what was held, which belongs before it. */
  sawCall(): Event[] {
    const held = this.finish();
    this.#calls++;
    this.#dropsText = this.#options.textAfterCalls === "drop";
    return held;
  }

  /** Releases what is held. Any later text starts a new segment, outside reasoning. */
  finish(reason?: FinishReason): Event[] {
    const held = [...this.endReasoning(reason), ...this.#kept(this.#textParser?.finish(reason) ?? [])];
    this.#textParser = undefined;
    return held;
  }

  /**
   * If more of the server's text or reasoning would go straight to a parser, or straight out, this gives that parser or
   * none. Whoever pushes to it passes its events through `sift`.
   */
  route(type: "text" | "reasoning"): { parser: Parser | undefined } | undefined {
    if (type === "text")
      return this.#fed && this.#textParser && !this.#reasoningParser ? { parser: this.#textParser } : undefined;
    if (this.#findsCallsInReasoning) return this.#reasoningParser && { parser: this.#reasoningParser };
    return this.#fed || !this.#textParser ? { parser: undefined } : undefined;
  }

  sift(type: "text" | "reasoning", events: Event[]): Event[] {
    return type === "text" ? this.#kept(events) : this.#asReasoning(events);
  }

  dispose(): void {
    this.#textParser?.dispose();
    this.#reasoningParser?.dispose();
    this.#textParser = this.#reasoningParser = undefined;
  }

  /** A parser for the middle of the reply: what the options say of its start, and of themselves, has been said. */
  #furtherParser(changes: Partial<ParserOptions>): Parser {
    const { onWarning } = this.#options;
    const quieter: typeof onWarning = (warning) => warning.code === "unknown-option" || onWarning?.(warning);
    const start = { prompt: undefined, prefill: undefined };
    return createParser({ ...this.#options, ...start, ...changes, onWarning: onWarning && quieter });
  }

  #kept(events: Event[]): Event[] {
    return this.#dropsText ? events.filter((event) => event.type !== "text") : events;
  }

  /** To the parser a call ends the reasoning, but the server has said that what follows it is reasoning too. */
  #asReasoning(events: Event[]): Event[] {
    if (events.some((event) => event.type === "tool-call-start"))
      this.#dropsText = this.#options.textAfterCalls === "drop";
    return events.map((event) => (event.type === "text" ? { type: "reasoning", text: event.text } : event));
  }
}
