/**
 * Repairs one choice of a Chat Completions reply in place. Markup leaves its text, and becomes reasoning and calls.
 * Every other field, and each call that the provider parsed itself, stays as it came.
 */

import type { ParserOptions } from "../../parser/options.js";
import { type Block, Blocks, type EndedCall } from "../../protocols/blocks.js";
import type { Outcome } from "../../protocols/encoder.js";
import { Cutoff } from "../../reply/cutoff.js";
import { Sifter } from "../../reply/streams/sifter.js";
import type { Event, FinishReason } from "../../shared/events.js";
import { isObject, type JsonObject } from "../../shared/json.js";

export interface RepairOptions {
  parsing: ParserOptions;
  stop: readonly string[];
  parallelCalls: boolean;
  holdCalls: boolean;
  onCall(call: EndedCall): void;
  onOutput: ((text: string) => void) | undefined;
}

interface CallPiece {
  index: number;
  id?: string;
  type?: "function";
  function: { name?: string; arguments: string };
}

const REASONING_FIELDS = ["reasoning_content", "reasoning"];
/** Stands for the number of a call that comes after the reply had to end. */
const LEFT_OUT = -1;
const CLEAN_STOPS = ["stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn"];

export class ChoiceRepair {
  /** Set once the choice has been given its finish reason. */
  end: { outcome: Outcome; reason: FinishReason | undefined } | undefined;
  readonly #sifter: Sifter;
  readonly #cutoff: Cutoff;
  readonly #blocks: Blocks;
  readonly #isSingle: boolean;
  readonly #onOutput: RepairOptions["onOutput"];
  /** The provider's calls and the leaked ones share one numbering. This maps the provider's numbers into it. */
  readonly #indexes = new Map<unknown, number>();
  #count = 0;
  #hasBegun = false;
  #leakedIndex = 0;
  #reasoningFields = ["reasoning_content"];
  #unsent = { text: "", reasoning: "", calls: [] as (CallPiece | JsonObject)[] };
  #piece: CallPiece | undefined;

  constructor({ parsing, stop, parallelCalls, holdCalls, onCall, onOutput }: RepairOptions) {
    this.#cutoff = new Cutoff(stop, parallelCalls);
    this.#sifter = new Sifter(parsing);
    this.#isSingle = !parallelCalls;
    this.#onOutput = onOutput;
    const listener = { open: this.#open.bind(this), delta: this.#add.bind(this), close() {} };
    this.#blocks = new Blocks(listener, { onCall, holds: () => holdCalls, forgetsProse: true });
  }

  /** A stop string has ended the choice, though the provider goes on. */
  get isStopped(): boolean {
    return this.#cutoff.match !== undefined;
  }

  /** `as` says how the client wants it: as a stream's `delta`, or as a whole `message`. `isLast`: nothing follows. */
  repair(choice: JsonObject, as: "delta" | "message", isLast: boolean): JsonObject {
    const { delta, message, ...rest } = choice;
    const given = [delta, message].find(isObject) ?? {};
    if (!this.end) this.#read(given);
    const ends = !this.end && (isLast || this.isStopped || Boolean(choice.finish_reason));
    // Some providers repeat the reason beside the usage, and a client believes the last that it sees.
    const finish_reason = ends ? this.#finish(choice.finish_reason) : null;
    return { ...rest, [as]: this.#write(given, as), finish_reason };
  }

  dispose(): void {
    this.#sifter.dispose();
  }

  #read(given: JsonObject): void {
    const fields = REASONING_FIELDS.filter((field) => typeof given[field] === "string" && given[field] !== "");
    if (fields[0] !== undefined) {
      this.#reasoningFields = fields;
      this.#send(this.#sifter.pushReasoning(String(given[fields[0]])));
    }
    if (typeof given.content === "string") {
      this.#onOutput?.(given.content);
      this.#send(this.#sifter.push(given.content));
    }
    for (const call of Array.isArray(given.tool_calls) ? given.tool_calls.filter(isObject) : []) this.#passCall(call);
  }

  #passCall(call: JsonObject): void {
    // A whole call has no number. Some providers number every call 0, and then a name with a new id starts another.
    const key = (isObject(call.function) && call.function.name && call.id) || call.index;
    let index = this.#indexes.get(key);
    if (index === undefined) {
      this.#send(this.#sifter.sawCall());
      index = this.#cutoff.reached || (this.#isSingle && this.#count > 0) ? LEFT_OUT : this.#count++;
    }
    this.#indexes.set(key, index).set(call.index, index);
    if (index !== LEFT_OUT) this.#unsent.calls.push({ ...call, index });
  }

  #send(events: readonly Event[]): void {
    // The cutoff does not see the provider's own calls.
    if (this.#isSingle && this.#indexes.size > 0) return;
    this.#blocks.push(this.#cutoff.push(events));
  }

  #open({ kind, id, name }: Block): void {
    if (kind !== "call") return;
    this.#leakedIndex = this.#count++;
    this.#piece = { index: this.#leakedIndex, id, type: "function", function: { name, arguments: "" } };
    this.#unsent.calls.push(this.#piece);
  }

  #add({ kind }: Block, text: string): void {
    if (kind !== "call") this.#unsent[kind] += text;
    else if (this.#piece) this.#piece.function.arguments += text;
    else {
      this.#piece = { index: this.#leakedIndex, function: { arguments: text } };
      this.#unsent.calls.push(this.#piece);
    }
  }

  /** Returns the finish reason for the client. A reason such as `content_filter` is kept, and cuts an open call. */
  #finish(word: unknown): unknown {
    const isClean = CLEAN_STOPS.includes(String(word));
    const reason = isClean ? "stop" : word ? "length" : undefined;
    this.#send(this.#sifter.finish(reason));
    this.#blocks.push(this.#cutoff.release());
    this.#blocks.end(false);
    const leaked = this.#blocks.outcome;
    const outcome = leaked === "stop" && this.#count > 0 ? "calls" : leaked;
    const keepsWord = Boolean(word) && !isClean && !this.#cutoff.reached;
    this.end = { reason, outcome: !keepsWord ? outcome : word === "content_filter" ? "filtered" : "length" };
    if (keepsWord || (outcome === "stop" && isClean)) return word;
    return outcome === "calls" ? "tool_calls" : outcome;
  }

  #write(given: JsonObject, as: "delta" | "message"): JsonObject {
    const { text, reasoning, calls } = this.#unsent;
    this.#unsent = { text: "", reasoning: "", calls: [] };
    this.#piece = undefined;
    // The official client fails on a choice that never names its role.
    const written: Record<string, unknown> = this.#hasBegun ? { ...given } : { role: "assistant", ...given };
    this.#hasBegun = true;
    for (const field of REASONING_FIELDS) if (typeof given[field] === "string" && given[field]) delete written[field];
    if (reasoning !== "") for (const field of this.#reasoningFields) written[field] = reasoning;
    if (text !== "") written.content = text;
    else if (typeof given.content === "string" && given.content) written.content = as === "delta" ? undefined : null;
    if (calls.length > 0) written.tool_calls = as === "delta" ? calls : calls.map(({ index: _, ...call }) => call);
    else if (Array.isArray(given.tool_calls) && given.tool_calls.length > 0) delete written.tool_calls;
    return written;
  }
}
