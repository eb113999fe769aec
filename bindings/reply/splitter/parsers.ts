/** The parsers for one reply, of which the upstream may already have parsed some reasoning or calls. */

import type { Format } from "../../format/types.js";
import type { Parser } from "../../parser/interface.js";
import type { ParserOptions } from "../../parser/options.js";
import { createParser } from "../../parser/registry/create-parser.js";
import { formatWithReasoning } from "../../parser/registry/reasoning.js";
import { ESCAPE, hasEscapes, withoutEscapes } from "../../parser/unescape.js";
import type { Event, FinishReason } from "../../shared/events.js";

export class Parsers {
  readonly format: Format;
  readonly #options: ParserOptions;
  /** The prompt has escaped control tokens, which the model may copy. */
  readonly #unescapes: boolean;
  /** Reads the upstream's text. A call of the upstream's own ends it, and later text gets another. */
  #textParser: Parser | undefined;
  /** Reads the upstream's reasoning, where a call may have leaked into it. */
  #reasoningParser: Parser | undefined;
  /** More than whitespace has come as text. */
  #hasText = false;
  #dropsText = false;
  #calls = 0;

  constructor(options: ParserOptions, unescapes: boolean) {
    this.#unescapes = unescapes || hasEscapes(options.prompt) || hasEscapes(options.prefill);
    this.format = formatWithReasoning(options).format;
    const { generateId } = options;
    // Each parser numbers its calls from 0, and an id made of that number must not repeat.
    const numbered: typeof generateId = (request) => generateId?.({ ...request, index: this.#calls++ }) as string;
    this.#options = typeof generateId === "function" ? { ...options, generateId: numbered } : options;
    this.#textParser = this.#create(this.#options);
  }

  /** Some input is in doubt, and may yet be a call. */
  get holdsInput(): boolean {
    return Boolean(this.#textParser?.held || this.heldReasoning);
  }

  /** What is held of the upstream's reasoning. */
  get heldReasoning(): string {
    return this.#reasoningParser?.held ?? "";
  }

  pushText(text: string): Event[] {
    this.#hasText ||= text.trim() !== "";
    this.#textParser ??= this.#laterParser({ startInReasoning: false });
    return this.#kept(this.#textParser.push(text));
  }

  /** Takes reasoning that the upstream gave apart. Returns it, and any call in it that `callsInReasoning` allows. */
  pushReasoning(text: string): Event[] {
    this.sawReasoning();
    if (!this.#findsCallsInReasoning) return [{ type: "reasoning", text }];
    if (!this.#reasoningParser) {
      this.#reasoningParser = this.#laterParser({ startInReasoning: true, reasoning: true, textAfterCalls: "keep" });
      // The upstream has dealt with the start of the reasoning. Past a first word, the parser keeps all whitespace.
      this.#reasoningParser.push(".");
    }
    return this.#asReasoning(this.#reasoningParser.push(text));
  }

  /** Releases what is held of the upstream's reasoning. With no reason, a call left open in it was cut. */
  endReasoning(reason?: FinishReason): readonly Event[] {
    const parser = this.#reasoningParser;
    this.#reasoningParser = undefined;
    return parser ? this.#asReasoning(parser.finish(reason)) : NO_EVENTS;
  }

  /** The upstream gave reasoning apart, so text that has yet to begin does not begin in reasoning. */
  sawReasoning(): void {
    if (this.#hasText) return;
    this.#textParser?.dispose();
    this.#textParser = undefined;
  }

  /** The upstream gave a call of its own. */
  sawCall(): void {
    this.#calls++;
    this.#dropsText = this.#options.textAfterCalls === "drop";
  }

  /** Releases what is held of the text. Any later text starts a new segment, outside reasoning. */
  endText(reason?: FinishReason): readonly Event[] {
    const parser = this.#textParser;
    this.#textParser = undefined;
    return parser ? this.#kept(parser.finish(reason)) : NO_EVENTS;
  }

  /** Drops what is held, and starts again with these changes to the options. */
  restart(changes: Partial<ParserOptions>): void {
    this.dispose();
    this.#textParser = this.#create({ ...this.#options, ...changes });
    this.#hasText = false;
  }

  /**
   * If more of the upstream's text or reasoning would go straight to a parser, or straight out, this gives that parser
   * or none. Whoever pushes to it passes its events through `adopt`.
   */
  lend(type: "text" | "reasoning"): { parser: Parser | undefined } | undefined {
    const text = this.#textParser;
    if (type === "text")
      return this.#hasText && text && !this.#reasoningParser && !this.#dropsText ? { parser: text } : undefined;
    if (this.#findsCallsInReasoning) return this.#reasoningParser && { parser: this.#reasoningParser };
    return this.#hasText || !text ? { parser: undefined } : undefined;
  }

  adopt(type: "text" | "reasoning", events: Event[]): Event[] {
    return type === "text" ? this.#kept(events) : this.#asReasoning(events);
  }

  dispose(): void {
    this.#textParser?.dispose();
    this.#reasoningParser?.dispose();
    this.#textParser = this.#reasoningParser = undefined;
  }

  get #findsCallsInReasoning(): boolean {
    const { toolCalls, callsInReasoning = this.format.callsInReasoning } = this.#options;
    // In a format of messages a call needs a header, which a server that parses reasoning does not leave in it.
    return toolCalls !== false && callsInReasoning === true && !this.format.messages;
  }

  #create(options: ParserOptions): Parser {
    const parser = createParser(options);
    // A parser that is shown the escapes undoes them by itself.
    if (!this.#unescapes || hasEscapes(options.prompt) || hasEscapes(options.prefill)) return parser;
    return withoutEscapes(parser, { format: options.format, prompt: `<${ESCAPE}` });
  }

  /** A parser for the middle of the reply. It skips `prompt` and `prefill`, which the first parser handled. */
  #laterParser(changes: Partial<ParserOptions>): Parser {
    return this.#create({ ...this.#options, prompt: undefined, prefill: undefined, ...changes });
  }

  #kept(events: Event[]): Event[] {
    return this.#dropsText ? events.filter((event) => event.type !== "text") : events;
  }

  /** To the parser a call ends the reasoning, but the upstream has said that what follows it is reasoning too. */
  #asReasoning(events: Event[]): Event[] {
    return events.map((event) => (event.type === "text" ? { type: "reasoning", text: event.text } : event));
  }
}

const NO_EVENTS: readonly Event[] = [];
