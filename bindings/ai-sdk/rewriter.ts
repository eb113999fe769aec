/** Rewrites one reply's parts: text goes through the parser, and all else passes in its place. */

import type { ParserOptions } from "../parser/options.js";
import { type Block, type BlockListener, Blocks } from "../protocols/blocks.js";
import { randomId } from "../shared/random.js";
import { Sifter } from "../streams/sifter.js";
import type { Stage } from "../streams/stage.js";
import type { FinishReason, GenerateResult, OpenPart } from "./parts.js";

/** Parts that take no place of their own in the reply, and so do not end its open text. */
const PLACELESS = /^(raw|ping|stream-start|response-metadata)$|-(delta|end)$/;

export class Rewriter implements Stage<OpenPart, OpenPart> {
  readonly #sifter: Sifter;
  readonly #blocks: Blocks;
  readonly #providerCalls = new Set<string | undefined>();
  #out: OpenPart[] = [];

  constructor(options: ParserOptions, form: "stream" | "content") {
    const emit = (part: OpenPart) => void this.#out.push(part);
    this.#sifter = new Sifter(options);
    this.#blocks = new Blocks((form === "stream" ? streamParts : contentParts)(emit), {
      closeTruncated: options.closeTruncated,
    });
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
        this.#blocks.push(this.#sifter.push(part.delta ?? part.text ?? ""));
        return false;
      case "finish":
        out.push({ ...part, finishReason: this.#finish(part.finishReason, out) });
        return false;
      case "reasoning-delta":
        if (part.delta) this.#sifter.sawReasoning();
        break;
      case "tool-input-start":
      case "tool-call": {
        const id = part.toolCallId ?? part.id;
        if (!this.#providerCalls.has(id)) this.#blocks.push(this.#sifter.sawCall());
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

  /** Releases what is held, and returns the reason under which the SDK runs the right calls. */
  #finish(given: FinishReason | undefined, out: OpenPart[]): FinishReason | undefined {
    this.#out = out;
    const unified = given?.unified;
    const stopped = unified === "stop" || unified === "tool-calls";
    this.#blocks.push(this.#sifter.finish(stopped ? "stop" : unified === "length" ? "length" : undefined));
    this.#blocks.end(false);
    if (!given || !(stopped || unified === "other")) return given;
    if (this.#blocks.hasCall("truncated")) return { ...given, unified: "length" };
    return stopped && this.#blocks.hasCall() ? { ...given, unified: "tool-calls" } : given;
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
