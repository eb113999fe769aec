/** Rewrites one reply's parts: text goes through the parser, and all else passes in its place. */

import type { ParserOptions } from "../../parser/options.js";
import { type Block, type BlockListener, Blocks } from "../../protocols/blocks.js";
import type { Event, FinishReason as ParserReason } from "../../shared/events.js";
import { randomId } from "../../shared/random.js";
import { isCloser } from "../streams/closers.js";
import { Sifter } from "../streams/sifter.js";
import type { Stage } from "../streams/stage.js";
import type { FinishReason, GenerateResult, OpenPart } from "./parts.js";

/** Parts that take no place of their own in the reply, and so do not end its open text. */
const PLACELESS = /^(raw|ping|stream-start|response-metadata)$|-(delta|end)$/;

/** Clean stops that providers do not know, and report as `other`: Together's and TGI's. */
const END_TOKEN_REASONS: readonly unknown[] = ["eos", "eos_token"];

interface RewriterSettings {
  readonly form: "stream" | "content";
  readonly holdCalls: boolean;
  /** The request's stop strings. */
  readonly stopSequences: readonly string[];
}

export class Rewriter implements Stage<OpenPart, OpenPart> {
  readonly #sifter: Sifter;
  readonly #blocks: Blocks;
  readonly #providerCalls = new Set<string | undefined>();
  /** A provider does not say which stop string matched, so under one that is no closer, any stop may be a cut. */
  readonly #stopMayCut: boolean;
  #out: OpenPart[] = [];
  /** The provider's latest part with reasoning. What the parser makes of its text is given in its shape. */
  #reasoningPart: OpenPart = { type: "reasoning" };
  #inCall = false;

  constructor(options: ParserOptions, { form, holdCalls, stopSequences }: RewriterSettings) {
    const emit = (part: OpenPart) => void this.#out.push(part);
    this.#sifter = new Sifter(options);
    this.#blocks = new Blocks((form === "stream" ? streamParts : contentParts)(emit), {
      closeTruncated: options.closeTruncated,
      holds: () => holdCalls,
    });
    this.#stopMayCut = stopSequences.some((stop) => !isCloser(this.#sifter.format, stop));
  }

  push(part: OpenPart, out: OpenPart[]): boolean {
    this.#out = out;
    switch (part.type) {
      // A provider may end and restart its text in the middle of a marker.
      case "text-start":
      case "text-end":
        return false;
      case "text":
      case "text-delta":
        this.#pushText(part.delta ?? part.text ?? "");
        return false;
      case "finish":
        out.push({ ...part, finishReason: this.#finish(part.finishReason, out) });
        return false;
      case "reasoning":
      case "reasoning-delta":
        if (this.#inCall || !(part.delta ?? part.text)) break;
        this.#pushReasoning(part);
        return false;
      case "reasoning-end":
        this.#giveReasoning(this.#sifter.endReasoning());
        break;
      case "tool-input-start":
      case "tool-call": {
        const id = part.toolCallId ?? part.id;
        if (this.#providerCalls.has(id)) break;
        this.#giveReasoning(this.#sifter.endReasoning());
        this.#blocks.push(this.#sifter.sawCall());
        this.#inCall = false;
        this.#providerCalls.add(id);
      }
    }
    if (!PLACELESS.test(part.type)) this.#blocks.closeProse();
    out.push(part);
    return false;
  }

  /** A reply that is not streamed, all at once. */
  rewrite({ content: parts, finishReason }: GenerateResult) {
    // Providers list a whole reply's text and reasoning in either order.
    if (parts.some((part: OpenPart) => part.type === "reasoning" && part.text)) this.#sifter.sawReasoning();
    const content: OpenPart[] = [];
    for (const part of parts) this.push(part, content);
    return { content, finishReason: this.#finish(finishReason, content) };
  }

  #pushText(text: string): void {
    if (text === "") return;
    this.#giveReasoning(this.#sifter.endReasoning());
    const events = this.#sifter.push(text);
    this.#blocks.push(events);
    const last = events.at(-1)?.type;
    if (last) this.#inCall = last === "tool-call-start" || last === "tool-call-delta";
  }

  #pushReasoning(part: OpenPart): void {
    const isWhole = part.type === "reasoning";
    this.#reasoningPart = part;
    if (isWhole) this.#blocks.closeProse();
    const events = this.#sifter.pushReasoning(part.delta ?? part.text ?? "");
    this.#giveReasoning(isWhole ? [...events, ...this.#sifter.endReasoning()] : events);
  }

  /** Reasoning stays in the provider's own part, which may carry a signature. A call in it becomes a block. */
  #giveReasoning(events: readonly Event[]): void {
    const part = this.#reasoningPart;
    for (const event of events) {
      if (event.type !== "reasoning") this.#blocks.push([event]);
      else this.#out.push({ ...part, [part.type === "reasoning" ? "text" : "delta"]: event.text });
    }
  }

  /** Releases what is held, and returns the reason under which the SDK runs the right calls. */
  #finish(given: FinishReason | undefined, out: OpenPart[]): FinishReason | undefined {
    this.#out = out;
    const unified = given?.unified === "other" && END_TOKEN_REASONS.includes(given.raw) ? "stop" : given?.unified;
    const stopped = unified === "stop" || unified === "tool-calls";
    const reason: ParserReason | undefined = stopped && !this.#stopMayCut ? "stop" : undefined;
    this.#giveReasoning(this.#sifter.endReasoning(reason));
    this.#blocks.push(this.#sifter.finish(reason));
    this.#blocks.end(false);
    if (!given || !(stopped || unified === "other")) return given;
    const { outcome } = this.#blocks;
    if (outcome === "length") return { ...given, unified: "length" };
    return stopped && outcome === "calls" ? { ...given, unified: "tool-calls" } : given;
  }

  end(out: OpenPart[]): void {
    this.#finish(undefined, out);
  }

  abort(out: OpenPart[]): void {
    this.end(out);
  }

  dispose(): void {
    this.#sifter.dispose();
  }
}

function toolCall({ id, name, content }: Block): OpenPart {
  return { type: "tool-call", toolCallId: id, toolName: name, input: content };
}

function contentParts(emit: (part: OpenPart) => void): BlockListener {
  return {
    open() {},
    delta() {},
    close: (block) => emit(block.kind === "call" ? toolCall(block) : { type: block.kind, text: block.content }),
  };
}

function streamParts(emit: (part: OpenPart) => void): BlockListener {
  let id = "";
  let family = "";
  let deltaType = "";
  return {
    open(block) {
      const isCall = block.kind === "call";
      id = isCall ? block.id : randomId("", 16);
      family = isCall ? "tool-input" : block.kind;
      deltaType = `${family}-delta`;
      emit({ type: `${family}-start`, id, ...(isCall && { toolName: block.name }) });
    },
    delta: (_block, delta) => emit({ type: deltaType, id, delta }),
    close(block) {
      emit({ type: `${family}-end`, id });
      if (block.kind === "call") emit(toolCall(block));
    },
  };
}
