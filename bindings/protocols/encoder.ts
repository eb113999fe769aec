/** What all encoders share: their interface, and the order in which a protocol is asked to write. */
import { choice, flag } from "../shared/checks.js";
import { describe, ToolsiftError } from "../shared/errors.js";
import type { Event, FinishReason } from "../shared/events.js";
import { type Block, Blocks } from "./blocks.js";

export interface Usage {
  /** All tokens of the prompt, cached or not. */
  inputTokens: number;
  /** All tokens generated, reasoning included. */
  outputTokens: number;
  cachedTokens?: number | undefined;
  reasoningTokens?: number | undefined;
}

export interface Ending {
  reason?: FinishReason | undefined;
  usage?: Usage | undefined;
}

export interface Failure {
  message: string;
  /** The HTTP status that picks the protocol's error type. Default: 500. */
  status?: number | undefined;
}

export interface EncoderOptions {
  /** The name that the reply carries. */
  model: string;
  /** `true` writes server-sent events. Otherwise `push` returns `""`, and `finish` or `fail` one JSON body. */
  stream?: boolean | null | undefined;
  /** Sends a cut call's arguments as the parser closed them. By default they are left open, and never parse. */
  closeTruncated?: boolean | undefined;
}

/** Each method returns the next text to send, which may be empty. */
export interface Encoder {
  push(events: readonly Event[]): string;
  finish(ending?: Ending): string;
  /** Ends the reply with the protocol's error. */
  fail(failure: Failure): string;
}

export interface Reply {
  readonly blocks: readonly Block[];
  readonly outcome: "stop" | "calls" | "length";
  readonly usage: Usage | undefined;
}

/** One reply in one protocol. */
export interface Wire {
  spellId?(id: string): string;
  start(): string;
  open(block: Block): string;
  delta(block: Block, text: string): string;
  close(block: Block): string;
  finish(reply: Reply): string;
  fail(message: string, status: number, blocks: readonly Block[]): string;
  body(reply: Reply): string;
  errorBody(message: string, status: number): string;
}

export function createEncoder(wire: Wire, { model, stream, closeTruncated }: EncoderOptions): Encoder {
  if (typeof model !== "string")
    throw new ToolsiftError("invalid-option", `model must be a string, got ${describe(model)}.`);
  flag("stream", stream, false);

  let finished = false;
  let frames = stream ? wire.start() : "";
  const blocks = new Blocks(
    {
      open(block) {
        if (stream) frames += wire.open(block);
      },
      delta(block, text) {
        if (stream) frames += wire.delta(block, text);
      },
      close(block) {
        if (stream) frames += wire.close(block);
      },
    },
    { closeTruncated, spellId: wire.spellId },
  );

  function enter(last: boolean): void {
    if (finished) throw new ToolsiftError("finished", "This encoder's reply has ended. Create one for each reply.");
    finished = last;
  }

  function take(): string {
    const taken = frames;
    frames = "";
    return taken;
  }

  return {
    push(events) {
      enter(false);
      if (!Array.isArray(events))
        throw new ToolsiftError("invalid-chunk", `push takes an array of events, got ${describe(events)}.`);
      blocks.push(events);
      return take();
    },
    finish({ reason, usage } = {}) {
      const cut = choice("reason", reason, ["stop", "length"]) === "length";
      enter(true);
      blocks.end(cut);
      const outcome = cut || blocks.hasCall("truncated") ? "length" : blocks.hasCall() ? "calls" : "stop";
      const reply: Reply = { blocks: blocks.all, outcome, usage };
      return stream ? take() + wire.finish(reply) : wire.body(reply);
    },
    fail({ message, status = 500 }) {
      enter(true);
      return stream ? take() + wire.fail(message, status, blocks.all) : wire.errorBody(message, status);
    },
  };
}
