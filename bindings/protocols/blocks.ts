/**
 * Turns parser events into the blocks that every protocol is made of. Blocks never overlap, each gets at most one
 * delta a push, and the content of a call that is not complete never parses, so that no client can run it.
 */
import { describe, ToolsiftError } from "../shared/errors.js";
import type { Event, Status, ToolCallEndEvent } from "../shared/events.js";
import { isObjectText } from "../shared/json.js";
import { CallIds } from "./ids.js";

export interface Block {
  readonly kind: "text" | "reasoning" | "call";
  /** Its place among the blocks that are sent. */
  readonly index: number;
  /** A call's id and name; empty for prose. */
  readonly id: string;
  readonly name: string;
  /** The text or arguments sent so far. */
  content: string;
  /** `"truncated"` until the block closes as something better. */
  status: Status;
}

export interface BlockListener {
  open(block: Block): void;
  delta(block: Block, text: string): void;
  close(block: Block): void;
}

/** A call's end event, with the id that the client was given. */
export interface EndedCall extends ToolCallEndEvent {
  /** `false` if the call was held until its end, and then left out of the reply. */
  sent: boolean;
}

export interface BlockOptions {
  /** Lets the arguments of a cut call parse, where the parser closed them. */
  closeTruncated?: boolean | undefined;
  /** Respells an id so that the protocol takes it. */
  spellId?: ((id: string) => string) | undefined;
  /** Whether the history has a call with this id. */
  isUsedId?: ((id: string) => boolean) | undefined;
  /** Whether a call to this tool is held until its end, and sent only if it is complete. */
  holds?: ((name: string) => boolean) | undefined;
  /** The content to send for a held call's complete arguments, or `undefined` to leave it out. Default: the same. */
  contentFor?: ((name: string, json: string) => string | undefined) | undefined;
  /** Nothing will read the content of text and reasoning again, so a long reply need not keep it. */
  forgetsProse?: boolean | undefined;
  onCall?: ((call: EndedCall) => void) | undefined;
}

export class Blocks {
  /** The blocks that were sent. */
  readonly all: Block[] = [];
  /** The held calls that were not. */
  readonly withheld: Block[] = [];
  readonly #ids: CallIds;
  readonly #listener: BlockListener;
  readonly #options: BlockOptions;
  #open: Block | undefined;
  #holding = false;
  #unsent = "";
  /** A brace that may be the open call's last, and the whitespace after it. They wait for the call's status. */
  #brace = "";

  constructor(listener: BlockListener, options: BlockOptions) {
    this.#listener = listener;
    this.#options = options;
    this.#ids = new CallIds(options.isUsedId);
  }

  push(events: readonly Event[]): void {
    for (const event of events) this.#read(event);
    if (this.#holding) return;
    const unsent = this.#unsent;
    this.#unsent = "";
    if (this.#open?.kind === "call") this.#sendArguments(unsent);
    else this.#send(unsent);
  }

  /** The open block, if more of it may be sent without `push`, and then be given to `takeBack`. */
  get continuable(): { block: Block; isHeld: boolean; needsText: boolean } | undefined {
    const block = this.#open;
    if (!block || this.#brace !== "") return undefined;
    return { block, isHeld: this.#holding, needsText: block.kind === "call" || !this.#options.forgetsProse };
  }

  takeBack(text: string): void {
    if (this.#holding) this.#unsent += text;
    else if (this.#open) this.#open.content += text;
  }

  /** Closes open text or reasoning, so that what follows comes after it. */
  closeProse(): void {
    if (this.#open?.kind !== "call") this.#close("complete");
  }

  /** Closes what is open. A call that never ended was cut. */
  end(cut: boolean): void {
    this.#close(cut || this.#open?.kind === "call" ? "truncated" : "complete");
  }

  /** What the calls make of the reply. One that lost its only calls must not look like a clean stop. */
  get outcome(): "stop" | "calls" | "length" {
    const calls = this.all.filter((block) => block.kind === "call");
    if ([...calls, ...this.withheld].some((call) => call.status === "truncated")) return "length";
    return calls.length > 0 ? "calls" : this.withheld.length > 0 ? "length" : "stop";
  }

  #read(event: Event): void {
    switch (event.type) {
      case "text":
      case "reasoning":
        if (event.text === "") return;
        if (this.#open?.kind !== event.type) this.#start(event.type, "", "");
        this.#unsent += event.text;
        return;
      case "tool-call-start":
        this.#start("call", this.#ids.claim(this.#options.spellId?.(event.id) ?? event.id), event.name);
        return;
      case "tool-call-delta":
        this.#openCall(event.type);
        this.#unsent += event.delta;
        return;
      case "tool-call-end": {
        const call = this.#openCall(event.type);
        if (call.content + this.#brace + this.#unsent === "") this.#unsent = event.arguments;
        this.#close(event.status);
        this.#options.onCall?.({ ...event, id: call.id, sent: this.all[call.index] === call });
        return;
      }
      default:
        throw new ToolsiftError(
          "invalid-chunk",
          `Expected a parser event, got type ${describe((event as Event).type)}.`,
        );
    }
  }

  #openCall(type: string): Block {
    if (this.#open?.kind === "call") return this.#open;
    throw new ToolsiftError("invalid-chunk", `A ${type} event came with no tool-call-start before it.`);
  }

  #start(kind: Block["kind"], id: string, name: string): void {
    this.end(false);
    this.#open = { kind, index: this.all.length, id, name, content: "", status: "truncated" };
    this.#holding = kind === "call" && this.#options.holds?.(name) === true;
    if (!this.#holding) this.#announce(this.#open);
  }

  #announce(block: Block): void {
    this.all.push(block);
    this.#listener.open(block);
  }

  #sendArguments(text: string): void {
    const visible = text.trimEnd();
    if (visible === "" && this.#brace !== "") {
      this.#brace += text;
      return;
    }
    const end = visible.endsWith("}") ? visible.length - 1 : text.length;
    this.#send(this.#brace + text.slice(0, end));
    this.#brace = text.slice(end);
  }

  #send(text: string): void {
    const block = this.#open;
    if (text === "" || !block) return;
    if (block.kind === "call" || !this.#options.forgetsProse) block.content += text;
    this.#listener.delta(block, text);
  }

  #close(status: Status): void {
    const block = this.#open;
    if (!block) return;
    block.status = status;
    const rest = this.#lastContent(block);
    if (rest === undefined) this.withheld.push(block);
    else {
      if (this.#holding) this.#announce(block);
      this.#send(rest);
      this.#listener.close(block);
    }
    this.#unsent = this.#brace = "";
    this.#open = undefined;
    this.#holding = false;
  }

  /** What is still to send of a block that is closing, or `undefined` for a held call that must be left out. */
  #lastContent(block: Block): string | undefined {
    if (block.kind !== "call") return this.#unsent;
    const rest = this.#lastArguments(block);
    if (!this.#holding) return rest;
    if (block.status !== "complete") return undefined;
    return this.#options.contentFor ? this.#options.contentFor(block.name, rest) : rest;
  }

  #lastArguments({ content, status }: Block): string {
    const unsent = this.#brace + this.#unsent;
    // Clients read empty arguments as `{}`, and run them.
    if (content + unsent === "") return status === "complete" ? "{}" : "{";
    if (status === "complete" || (status === "truncated" && this.#options.closeTruncated)) return unsent;
    // Some tool runners ignore the finish reason, and run whatever parses.
    return isObjectText(content + unsent) ? unsent.slice(0, unsent.lastIndexOf("}")) : unsent;
  }
}
