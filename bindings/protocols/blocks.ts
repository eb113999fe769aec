/**
 * Turns parser events into the blocks that every protocol is made of. Blocks never overlap, each gets at most one
 * delta a push, and the content of a call that is not complete never parses, so that no client can run it.
 */
import { describe, ToolsiftError } from "../shared/errors.js";
import type { Event, Status } from "../shared/events.js";
import { isObjectText } from "../shared/json.js";
import { CallIds } from "./ids.js";

export interface Block {
  readonly kind: "text" | "reasoning" | "call";
  /** Its place among all blocks. */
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

export interface BlockOptions {
  /** Lets the arguments of a cut call parse, where the parser closed them. */
  closeTruncated?: boolean | undefined;
  /** Respells an id so that the protocol takes it. */
  spellId?: ((id: string) => string) | undefined;
}

export class Blocks {
  readonly all: Block[] = [];
  readonly #ids = new CallIds();
  readonly #listener: BlockListener;
  readonly #options: BlockOptions;
  #open: Block | undefined;
  #unsent = "";

  constructor(listener: BlockListener, options: BlockOptions) {
    this.#listener = listener;
    this.#options = options;
  }

  push(events: readonly Event[]): void {
    for (const event of events) this.#read(event);
    // A brace may be the call's last, which must wait for the call's status.
    const held = this.#open?.kind === "call" && this.#unsent.endsWith("}") ? "}" : "";
    this.#send(held ? this.#unsent.slice(0, -1) : this.#unsent);
    this.#unsent = held;
  }

  /** Closes open text or reasoning, so that what follows comes after it. */
  closeProse(): void {
    if (this.#open?.kind !== "call") this.#close("complete");
  }

  /** Closes what is open. A call that never ended was cut. */
  end(cut: boolean): void {
    this.#close(cut || this.#open?.kind === "call" ? "truncated" : "complete");
  }

  hasCall(status?: Status): boolean {
    return this.all.some((block) => block.kind === "call" && (status === undefined || block.status === status));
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
      case "tool-call-end":
        if (this.#openCall(event.type).content + this.#unsent === "") this.#unsent = event.arguments;
        this.#close(event.status);
        return;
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
    this.all.push(this.#open);
    this.#listener.open(this.#open);
  }

  #send(text: string): void {
    if (text === "" || !this.#open) return;
    this.#open.content += text;
    this.#listener.delta(this.#open, text);
  }

  #close(status: Status): void {
    const block = this.#open;
    if (!block) return;
    block.status = status;
    this.#send(block.kind === "call" ? this.#lastArguments(block) : this.#unsent);
    this.#unsent = "";
    this.#open = undefined;
    this.#listener.close(block);
  }

  #lastArguments({ content, status }: Block): string {
    const unsent = this.#unsent;
    // Clients read empty arguments as `{}`, and run them.
    if (content + unsent === "") return status === "complete" ? "{}" : "{";
    if (status === "complete" || (status === "truncated" && this.#options.closeTruncated)) return unsent;
    // Some tool runners ignore the finish reason, and run whatever parses.
    return isObjectText(content + unsent) ? unsent.slice(0, unsent.lastIndexOf("}")) : unsent;
  }
}
