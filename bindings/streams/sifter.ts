/** The parser over a reply of which a server may already have parsed some reasoning or calls. */

import type { ParserOptions } from "../parser/options.js";
import type { Parser } from "../parser/parser.js";
import { createParser } from "../registry/create-parser.js";
import type { Event, FinishReason } from "../shared/events.js";

export class Sifter {
  #options: ParserOptions;
  #parser: Parser | undefined;
  #fed = false;
  #dropsText = false;

  constructor(options: ParserOptions) {
    this.#options = options;
    this.#parser = createParser(options);
  }

  push(text: string): Event[] {
    if (text === "") return [];
    this.#fed = true;
    this.#parser ??= createParser(this.#options);
    return this.#kept(this.#parser.push(text));
  }

  /** The server gave reasoning apart, so text that has yet to begin does not begin in reasoning. */
  sawReasoning(): void {
    if (!this.#fed) this.finish();
  }

  /** The server gave a call of its own. Returns what was held, which belongs before it. */
  sawCall(): Event[] {
    const held = this.finish();
    this.#dropsText = this.#options.textAfterCalls === "drop";
    return held;
  }

  /** Releases what is held. Any later text starts a new segment, outside reasoning. */
  finish(reason?: FinishReason): Event[] {
    const parser = this.#parser;
    if (!parser) return [];
    const held = parser.finish(reason);
    this.#parser = undefined;
    this.#options = { ...this.#options, startInReasoning: false, prompt: undefined };
    return this.#kept(held);
  }

  dispose(): void {
    this.#parser?.dispose();
    this.#parser = undefined;
  }

  #kept(events: Event[]): Event[] {
    return this.#dropsText ? events.filter((event) => event.type !== "text") : events;
  }
}
