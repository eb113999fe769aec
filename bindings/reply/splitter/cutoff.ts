/**
 * Ends a reply before its upstream does: at one of the client's stop strings, or after its first call. A server that
 * is given stop strings also matches them in reasoning and in calls, so they are better matched here, on text alone.
 */
import type { Block } from "../../protocols/blocks.js";
import { invalidOption } from "../../shared/checks.js";
import type { Event } from "../../shared/events.js";

/** These bound the work of finding what to hold back, which is done for each token. */
export const MOST_STOP_STRINGS = 256;
export const MOST_STOP_LENGTH = 1024;

export class Cutoff {
  /** Nothing more may be sent. */
  reached = false;
  /** The stop string that matched. */
  match: string | undefined;
  readonly #stops: readonly string[];
  readonly #oneCall: boolean;
  #called = false;
  /** The end of the text, while it is the start of a stop string. */
  #held = "";

  constructor(stop: unknown, parallelCalls: boolean) {
    const stops = stop ?? [];
    const fits = (each: unknown) => typeof each === "string" && each.length <= MOST_STOP_LENGTH;
    if (!Array.isArray(stops) || stops.length > MOST_STOP_STRINGS || !stops.every(fits))
      throw invalidOption("stop", `up to ${MOST_STOP_STRINGS} strings of up to ${MOST_STOP_LENGTH} characters`, stop);
    this.#stops = stops.filter((each) => each !== "");
    this.#oneCall = !parallelCalls;
  }

  /** Returns the events that may be sent. */
  push(event: Event): Event[] {
    if (this.reached) return [];
    if (this.#called) {
      // Waiting for something to follow the call lets a reply that ends with it anyway report its usage.
      this.reached = !("text" in event) || event.text.trim() !== "";
      return [];
    }
    if (event.type === "text") return [this.#stops.length ? { type: "text", text: this.#upToStop(event.text) } : event];
    this.#called = this.#oneCall && event.type === "tool-call-end";
    return this.#held === "" ? [event] : [...this.release(), event];
  }

  /** Whether more of an open block of this kind would pass unchanged, and change nothing here. */
  passes(kind: Block["kind"]): boolean {
    return !this.#called && this.#held === "" && (kind !== "text" || this.#stops.length === 0);
  }

  /** The text has ended, so what was held is no stop string. */
  release(): Event[] {
    const text = this.#held;
    this.#held = "";
    return text === "" ? [] : [{ type: "text", text }];
  }

  #upToStop(piece: string): string {
    const text = this.#held + piece;
    let start = text.length;
    let end = Number.POSITIVE_INFINITY;
    // The match that ends first wins, as it would if the text came a character at a time.
    for (const stop of this.#stops) {
      const at = text.indexOf(stop);
      if (at < 0 || at + stop.length > end || (at + stop.length === end && at > start)) continue;
      [start, end] = [at, at + stop.length];
      this.match = stop;
      this.reached = true;
    }
    if (!this.reached) start = Math.min(start, ...this.#stops.map((stop) => startOfPrefix(text, stop)));
    this.#held = this.reached ? "" : text.slice(start);
    return text.slice(0, start);
  }
}

/** Where the longest end of `text` that begins `stop` starts, or the text's length if there is none. */
function startOfPrefix(text: string, stop: string): number {
  const first = stop.charAt(0);
  let at = text.indexOf(first, text.length - stop.length + 1);
  while (at >= 0 && !stop.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
  return at < 0 ? text.length : at;
}
