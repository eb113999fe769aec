/**
 * Puts the calls that an upstream parsed itself in order with its prose, under the parser's promises: calls never
 * overlap, and only a complete one parses. The first open call streams; what overtakes it waits for the end.
 */

import type { FinishReason, ReasoningEvent, Status, TextEvent, ToolCallEndEvent } from "../../shared/events.js";
import { isObject, isObjectText, type JsonObject, tryParse } from "../../shared/json.js";
import { furtherFields, UpstreamError, type UpstreamRecord } from "./records.js";

type Prose = TextEvent | ReasoningEvent;

interface ParsedCall {
  readonly type: "call";
  id: string;
  name: string;
  arguments: string;
  unsent: string;
  /** Set by its first visible character: arguments that open as anything but an object are not streamed. */
  streams?: boolean;
  /** Set once it has started. */
  index?: number;
  ended?: boolean;
  further?: JsonObject;
}

export class ParsedCalls {
  readonly #byKey = new Map<unknown, ParsedCall>();
  #waiting: (ParsedCall | Prose)[] = [];
  #open: ParsedCall | undefined;
  #count = 0;

  /** No call is open, so prose passes straight through. */
  get idle(): boolean {
    return this.#open === undefined;
  }

  prose(prose: Prose, out: UpstreamRecord[]): void {
    if (this.#makeWay(out)) out.push(prose);
    else this.#waiting.push(prose);
  }

  /** One entry of a `tool_calls` list: a whole call, or a piece of one. */
  piece(entry: JsonObject, out: UpstreamRecord[]): void {
    const { name: givenName, arguments: given } = isObject(entry.function) ? entry.function : entry;
    const id = typeof entry.id === "string" ? entry.id : "";
    const name = typeof givenName === "string" ? givenName : "";
    const text = typeof given === "string" ? given : given == null ? "" : JSON.stringify(given);

    let call = this.#byKey.get(entry.index);
    // Some servers number every call 0, or none, so a new id or an unnumbered name also begins a call.
    const isAnother = id && call?.id ? id !== call.id : entry.index == null || isObject(given);
    if (!call || (name !== "" && call.name !== "" && isAnother)) {
      call = { type: "call", id, name, arguments: "", unsent: "" };
      this.#byKey.set(entry.index, call);
      if (this.#makeWay(out)) this.#open = call;
      else this.#waiting.push(call);
    }
    if (call.ended) {
      if (text.trim() === "") return;
      throw new UpstreamError(`The upstream went on with the arguments of ${call.name} after they had ended.`);
    }
    const { index: _, id: __, type, function: written, ...further } = entry;
    if (written && Object.keys(further).length > 0) call.further = { ...call.further, ...further };
    call.id ||= id;
    call.name ||= name;
    call.arguments += text;
    call.unsent += text;
    if (call.streams === undefined && text.trim() !== "") call.streams = text.trimStart().startsWith("{");
    if (call === this.#open && call.name !== "") this.#send(call, out);
  }

  end(reason: FinishReason | undefined, out: UpstreamRecord[]): void {
    const rest = this.#open ? [this.#open, ...this.#waiting] : this.#waiting;
    this.#open = undefined;
    this.#waiting = [];
    for (const item of rest) {
      if (item.type === "call") this.#close(item, reason, out);
      else out.push(item);
    }
  }

  /** Ends the open call if its arguments are whole. Returns whether something new may be sent now. */
  #makeWay(out: UpstreamRecord[]): boolean {
    if (!this.#open) return true;
    if (this.#waiting.length > 0 || !isObjectText(this.#open.arguments)) return false;
    this.end("stop", out);
    return true;
  }

  #send(call: ParsedCall, out: UpstreamRecord[]): number {
    if (call.index === undefined) {
      call.index = this.#count++;
      out.push({ type: "tool-call-start", index: call.index, id: call.id, name: call.name });
    }
    if (call.streams && call.unsent !== "") {
      out.push({ type: "tool-call-delta", index: call.index, delta: call.unsent });
      call.unsent = "";
    }
    return call.index;
  }

  #close(call: ParsedCall, reason: FinishReason | undefined, out: UpstreamRecord[]): void {
    if (call.name === "") throw new UpstreamError("The upstream sent a tool call with no name.");
    const written = call.arguments;
    if (!call.streams) {
      call.arguments = asObjectText(written, reason);
      call.unsent = call.arguments;
      call.streams = true;
    }
    call.ended = true;
    const index = this.#send(call, out);
    const status: Status = isObjectText(call.arguments) ? "complete" : reason === "stop" ? "malformed" : "truncated";
    const end: ToolCallEndEvent = {
      type: "tool-call-end",
      index,
      id: call.id,
      name: call.name,
      arguments: call.arguments,
      status,
      repaired: false,
      ...(status === "malformed" && {
        problem: "the upstream's arguments are not a JSON object",
        problemCode: "not-an-object",
      }),
      ...(status !== "complete" && written !== call.arguments && { raw: written }),
    };
    if (call.further) furtherFields.set(end, call.further);
    out.push(end);
  }
}

/** Arguments that are absent, `null` or a string holding an object are read; any others are left open. */
function asObjectText(written: string, reason: FinishReason | undefined): string {
  // Only a clean stop shows that a call has no arguments, and was not cut before them.
  if (written.trim() === "") return reason === "stop" ? "{}" : "{";
  const value = tryParse(written);
  if (value === null) return "{}";
  return typeof value === "string" && isObjectText(value) ? value : "{";
}
