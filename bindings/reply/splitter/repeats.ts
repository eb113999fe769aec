/** Some providers parse a call and also leave its markup in their text. This finds the second copy. */
import type { ToolCall } from "../../shared/events.js";
import { isObject, tryParse } from "../../shared/json.js";

/** Who read a call: our parser, or the upstream's. */
export type Origin = "parser" | "upstream";

interface Seen {
  readonly name: string;
  readonly json: string;
  /** The arguments in the form that is compared. Most replies have calls of one origin, and never need it. */
  form?: string;
}

export class Repeats {
  /** The complete calls that have met no copy. */
  readonly #single: Record<Origin, Seen[]> = { parser: [], upstream: [] };

  /** Whether a call to this tool could turn out to be a copy. */
  isPossible(origin: Origin, name: string): boolean {
    return this.#othersOf(origin).some((seen) => seen.name === name);
  }

  /** Whether a complete call is the copy of one from the other origin. Each call has at most one copy. */
  isCopy(origin: Origin, { name, arguments: json }: ToolCall): boolean {
    const call: Seen = { name, json };
    const others = this.#othersOf(origin);
    const at = others.findIndex((seen) => seen.name === name && formOf(seen) === formOf(call));
    if (at < 0) this.#single[origin].push(call);
    else others.splice(at, 1);
    return at >= 0;
  }

  #othersOf(origin: Origin): Seen[] {
    return this.#single[origin === "parser" ? "upstream" : "parser"];
  }
}

/** Two parsers may order keys differently, and disagree on whether `20` is a string or on the spaces around a value. */
function formOf(call: Seen): string {
  call.form ??= JSON.stringify(tryParse(call.json), (_key, value: unknown) => {
    if (isObject(value)) return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
    return Array.isArray(value) ? value : String(value).trim();
  });
  return call.form;
}
