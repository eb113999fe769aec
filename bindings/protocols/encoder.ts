/** What all encoders share: their interface, and the order in which a protocol is asked to write. */
import { checkOptionNames, choice, flag, invalidOption } from "../shared/checks.js";
import { describe, ToolsiftError } from "../shared/errors.js";
import type { Event, FinishReason } from "../shared/events.js";
import { type Block, type BlockOptions, Blocks } from "./blocks.js";
import { callIdsOf } from "./ids.js";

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
  /** The stop string that ended the output. It is empty if the server did not say which. */
  stopSequence?: string | undefined;
  /** A content filter ended the output. */
  filtered?: boolean | undefined;
}

export interface Failure {
  message: string;
  /** The HTTP status that picks the protocol's error type. Default: 500. */
  status?: number | undefined;
  /** For OpenAI's protocols: the error's code, such as `context_length_exceeded`, and the request field at fault. */
  code?: string | undefined;
  param?: string | undefined;
}

/** Agents shorten their history when they see this code, and retry the same request on any other. */
export const OVERFLOW_CODE = "context_length_exceeded";

export interface EncoderOptions {
  /** The name that the reply carries. */
  model: string;
  /** `true` writes server-sent events. Otherwise `push` returns `""`, and `finish` or `fail` one JSON body. */
  stream?: boolean | null | undefined;
  /** Under `holdCalls: false`, sends a cut call's arguments as the parser closed them, so that they parse. */
  closeTruncated?: boolean | undefined;
  /** By default a call is sent only once it is complete, and a broken one is left out. `false` streams arguments. */
  holdCalls?: boolean | undefined;
}

/** Every encoder takes them all, so that one set of options can serve any protocol. */
const ENCODER_OPTIONS = {
  model: true,
  stream: true,
  holdCalls: true,
  closeTruncated: true,
  reasoningField: true,
  includeUsage: true,
  reasoningAs: true,
  request: true,
  tools: true,
} as const;

/** Each method returns the next text to send, which may be empty. */
export interface Encoder {
  push(events: readonly Event[]): string;
  /** Something that adds nothing to the reply, and keeps a client from timing out. */
  keepAlive(): string;
  finish(ending?: Ending): string;
  /** Ends the reply with the protocol's error. */
  fail(failure: Failure): string;
}

/** How a reply ended, as its client is told. */
export type Outcome = "stop" | "calls" | "length" | "filtered";

/** The frame for each delta of a block. Its text, escaped for JSON, goes between the last two parts. */
export interface DeltaFrame {
  /** In a protocol that numbers its frames, the frame starts with this and its number. */
  readonly beforeNumber?: string | undefined;
  readonly beforeText: string;
  readonly afterText: string;
}

/** How the core can send more of the open block in the encoder's place. */
export interface Outlet {
  readonly kind: Block["kind"];
  /** The frame for each delta. There is none if the block is held, or the reply is not streamed. */
  readonly frame: DeltaFrame | undefined;
  /** The encoder must be given the text that was sent. */
  readonly needsText: boolean;
}

/** Counts a stream's frames, for a protocol that numbers them. */
export interface Counter {
  next: number;
}

/** An encoder, with what only this package needs of it. */
export interface ReplyEncoder extends Encoder {
  /** Set by `finish`. */
  outcome: Outcome | undefined;
  readonly counter: Counter;
  outlet(): Outlet | undefined;
  /** Takes the text that was sent through an outlet, and the number of the next frame. */
  takeBack(text: string, nextFrame: number): void;
}

export interface Reply {
  readonly blocks: readonly Block[];
  readonly outcome: Outcome;
  readonly usage: Usage | undefined;
  readonly stopSequence: string | undefined;
}

/** One reply in one protocol. */
export interface Wire extends Pick<BlockOptions, "spellId" | "holds" | "contentFor"> {
  /** Later events of a stream repeat the text of earlier ones. */
  readonly repeatsProse?: boolean;
  readonly counter?: Counter;
  start(): string;
  open(block: Block): string;
  /** The frame for each delta of the block that has just opened, if it has deltas. Its number is taken from `counter`. */
  delta(block: Block): DeltaFrame | undefined;
  close(block: Block): string;
  /** Default: an SSE comment. */
  keepAlive?(): string;
  finish(reply: Reply): string;
  fail(failure: Failure, blocks: readonly Block[]): string;
  body(reply: Reply): string;
  errorBody(failure: Failure): string;
}

/** JSON lets these stand in a string, but clients that split lines as Unicode does would break the frame at them. */
const LINE_SEPARATORS = /[\u0085\u2028\u2029]/g;
const escapeOf = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
export const escapeSeparators = (frames: string): string =>
  // These searches are many times quicker than the pattern, which nearly never matches.
  frames.includes("\u0085") || frames.includes("\u2028") || frames.includes("\u2029")
    ? frames.replace(LINE_SEPARATORS, escapeOf)
    : frames;

export const KEEP_ALIVE_COMMENT = ": keep-alive\n\n";

/** An encoder for a caller's own use. */
export function publicEncoder<O extends EncoderOptions>(createWire: (options: O) => Wire, options: O): Encoder {
  checkOptionNames(options, ENCODER_OPTIONS);
  const usedIds = callIdsOf("request" in options && options.request);
  return createEncoder(createWire(options), options, { isUsedId: (id) => usedIds.has(id) });
}

export function createEncoder(
  wire: Wire,
  options: EncoderOptions,
  { onCall, isUsedId }: Pick<BlockOptions, "onCall" | "isUsedId"> = {},
): ReplyEncoder {
  if (typeof options.model !== "string") throw invalidOption("model", "a string", options.model);
  const stream = flag("stream", options.stream, false);

  let finished = false;
  let frames = stream ? wire.start() : "";
  const { counter = { next: 0 } } = wire;
  let deltaFrame: DeltaFrame | undefined;
  const blocks = new Blocks(
    {
      open(block) {
        if (!stream) return;
        frames += wire.open(block);
        deltaFrame = wire.delta(block);
      },
      delta(_block, text) {
        if (!deltaFrame) return;
        const { beforeNumber, beforeText, afterText } = deltaFrame;
        if (beforeNumber !== undefined) frames += beforeNumber + counter.next++;
        frames += beforeText + JSON.stringify(text).slice(1, -1) + afterText;
      },
      close(block) {
        if (stream) frames += wire.close(block);
      },
    },
    {
      closeTruncated: options.closeTruncated,
      spellId: wire.spellId,
      holds: flag("holdCalls", options.holdCalls, true) ? () => true : wire.holds,
      contentFor: wire.contentFor,
      forgetsProse: stream && !wire.repeatsProse,
      onCall,
      isUsedId,
    },
  );

  function enter(last: boolean): void {
    if (finished) throw new ToolsiftError("finished", "This encoder's reply has ended. Create one for each reply.");
    finished = last;
  }

  function take(more = ""): string {
    const taken = frames + more;
    frames = "";
    return taken && escapeSeparators(taken);
  }

  const encoder: ReplyEncoder = {
    outcome: undefined,
    counter,
    outlet() {
      const open = blocks.continuable;
      if (!open) return undefined;
      return {
        kind: open.block.kind,
        frame: stream && !open.isHeld ? deltaFrame : undefined,
        needsText: open.needsText,
      };
    },
    takeBack(text, nextFrame) {
      blocks.takeBack(text);
      counter.next = nextFrame;
    },
    push(events) {
      enter(false);
      if (!Array.isArray(events))
        throw new ToolsiftError("invalid-chunk", `push takes an array of events, got ${describe(events)}.`);
      blocks.push(events);
      return take();
    },
    keepAlive() {
      enter(false);
      return stream ? take(wire.keepAlive?.() ?? KEEP_ALIVE_COMMENT) : "";
    },
    finish({ reason, usage, stopSequence, filtered } = {}) {
      const cut = choice("reason", reason, ["stop", "length"]) === "length";
      enter(true);
      blocks.end(cut || filtered === true);
      const outcome = filtered ? "filtered" : cut ? "length" : blocks.outcome;
      encoder.outcome = outcome;
      const reply: Reply = { blocks: blocks.all, outcome, usage, stopSequence };
      return stream ? take(wire.finish(reply)) : wire.body(reply);
    },
    fail(failure) {
      enter(true);
      return stream ? take(wire.fail(failure, blocks.all)) : wire.errorBody(failure);
    },
  };
  return encoder;
}
