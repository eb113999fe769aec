/** The middleware's writer. A reply's text goes through the splitter, and all other parts pass in their place. */

import type { ParserOptions } from "../../parser/options.js";
import { type Block, type BlockListener, Blocks } from "../../protocols/blocks.js";
import { CallIds } from "../../protocols/ids.js";
import type { Event, ToolCallEndEvent } from "../../shared/events.js";
import { finishReasonOf } from "../../shared/finish.js";
import { randomId } from "../../shared/random.js";
import { Splitter } from "../splitter/splitter.js";
import type { Stage } from "../streams/stage.js";
import type { FinishReason, GenerateResult, OpenPart } from "./parts.js";
import { withProblem } from "./problems.js";

/** Parts that take no place of their own in the reply, and so do not end its open text. */
const PLACELESS = /^(raw|ping|stream-start|response-metadata)$|-(delta|end)$/;

/** Marks the events of a call that the provider parsed, among those of the splitter's own parsers. */
const PROVIDERS_INDEX = -1;

interface RewriterSettings {
  readonly form: "stream" | "content";
  readonly holdCalls: boolean;
  /** The request's stop strings. */
  readonly stopSequences: readonly string[];
  /** The ids of the calls in the request's history. */
  readonly usedIds: ReadonlySet<string | undefined>;
}

interface ProviderCall {
  readonly id: string;
  /** It may be the copy of a call in the text, so none of it passes before its end. */
  readonly waits: boolean;
  readonly unsent: OpenPart[];
  hasEnded: boolean;
}

export class Rewriter implements Stage<OpenPart, OpenPart> {
  readonly #splitter: Splitter;
  readonly #blocks: Blocks;
  /** The provider's calls, by the id that the SDK gets. */
  readonly #providerCalls = new Map<string, ProviderCall>();
  /** The latest call under each of the provider's ids. Some give all their calls the same one. */
  readonly #latestCalls = new Map<string, ProviderCall>();
  readonly #providerIds: CallIds;
  #out: OpenPart[] = [];
  /** The provider's latest part with reasoning. What the parser makes of its text is given in its shape. */
  #reasoningPart: OpenPart = { type: "reasoning" };
  readonly #reasoningEnds: OpenPart[] = [];
  /** The end of the call that is being closed. */
  #ended: ToolCallEndEvent | undefined;

  constructor(options: ParserOptions, { form, holdCalls, stopSequences, usedIds }: RewriterSettings) {
    const emit = (part: OpenPart) =>
      void this.#out.push(part.type === "tool-call" ? withProblem(part, this.#ended) : part);
    this.#splitter = new Splitter(options, { holdCalls, upstreamStop: stopSequences });
    this.#blocks = new Blocks((form === "stream" ? streamParts : contentParts)(emit), {
      closeTruncated: options.closeTruncated,
      holds: () => holdCalls,
      isUsedId: (id) => usedIds.has(id) || this.#providerCalls.has(id),
    });
    this.#providerIds = new CallIds((id) => usedIds.has(id) || this.#blocks.all.some((block) => block.id === id));
  }

  push(part: OpenPart, out: OpenPart[]): boolean {
    this.#out = out;
    const text = part.delta ?? part.text ?? "";
    switch (part.type) {
      // A provider may end and restart its text in the middle of a marker.
      case "text-start":
      case "text-end":
        break;
      case "text":
      case "text-delta":
        if (text === "") break;
        this.#endReasoning();
        this.#splitter.write([{ type: "text", text }]);
        this.#give();
        break;
      case "reasoning":
      case "reasoning-delta":
        if (text === "") this.#pass(part);
        else this.#pushReasoning(part, text);
        break;
      case "reasoning-end":
        // What is held depends on whether the output ends here too, which only the next part tells.
        this.#reasoningEnds.push(part);
        if (!this.#splitter.holdsReasoning) this.#endReasoning();
        break;
      case "reasoning-start":
        this.#endReasoning();
        this.#pass(part);
        break;
      case "tool-input-start":
      case "tool-input-delta":
      case "tool-input-end":
      case "tool-call":
        this.#pushCallPart(part);
        break;
      case "finish":
        out.push({ ...part, finishReason: this.#finish(part.finishReason, out) });
        break;
      default:
        this.#pass(part);
    }
    return false;
  }

  /** A reply that is not streamed, all at once. */
  rewrite({ content: parts, finishReason }: GenerateResult) {
    // Providers list a whole reply's text and reasoning in either order.
    if (parts.some((part: OpenPart) => part.type === "reasoning" && part.text)) this.#splitter.expectReasoning();
    const content: OpenPart[] = [];
    for (const part of parts) this.push(part, content);
    return { content, finishReason: this.#finish(finishReason, content) };
  }

  end(out: OpenPart[]): void {
    this.#finish(undefined, out);
  }

  abort(out: OpenPart[]): void {
    this.end(out);
  }

  dispose(): void {
    this.#splitter.dispose();
  }

  #pass(part: OpenPart): void {
    if (!PLACELESS.test(part.type)) this.#blocks.closeProse();
    this.#out.push(part);
  }

  #pushReasoning(part: OpenPart, text: string): void {
    const isWhole = part.type === "reasoning";
    this.#reasoningPart = part;
    if (isWhole) this.#blocks.closeProse();
    this.#splitter.write([{ type: "reasoning", text }]);
    this.#give(part);
    if (isWhole) this.#endReasoning();
  }

  #endReasoning(reason?: "stop"): void {
    this.#splitter.endReasoning(reason);
    this.#give(this.#reasoningPart);
    if (this.#reasoningEnds.length > 0) this.#out.push(...this.#reasoningEnds.splice(0));
  }

  #callOf({ type, toolCallId, id, toolName = "", providerExecuted }: OpenPart): ProviderCall {
    const givenId = toolCallId ?? id ?? "";
    const latest = this.#latestCalls.get(givenId);
    if (latest && !(latest.hasEnded && (type === "tool-input-start" || type === "tool-call"))) return latest;
    this.#endReasoning();
    const waits = this.#splitter.expectCall(toolName);
    this.#give();
    // The result of a call that the provider runs comes under the provider's id.
    const call = {
      id: providerExecuted ? givenId : this.#providerIds.claim(givenId),
      waits,
      unsent: [],
      hasEnded: false,
    };
    this.#latestCalls.set(givenId, call);
    this.#providerCalls.set(call.id, call);
    return call;
  }

  #pushCallPart(part: OpenPart): void {
    const providerCall = this.#callOf(part);
    const { id, waits, unsent } = providerCall;
    if (part.type !== "tool-call") {
      if (waits) unsent.push({ ...part, id });
      else this.#pass({ ...part, id });
      return;
    }
    providerCall.hasEnded = true;
    unsent.push({ ...part, toolCallId: id });
    const call = { index: PROVIDERS_INDEX, id, name: part.toolName ?? "" };
    // The SDK judges the provider's own arguments.
    const outcome = { arguments: part.input ?? "", status: "complete", repaired: false } as const;
    this.#splitter.write([
      { type: "tool-call-start", ...call },
      { type: "tool-call-end", ...call, ...outcome },
    ]);
    this.#give();
  }

  /** Writes what the splitter has let pass. The provider's reasoning stays in its own part, which may be signed. */
  #give(reasoningPart?: OpenPart): void {
    for (const event of this.#splitter.take()) {
      if (event.type === "reasoning" && reasoningPart)
        this.#out.push({ ...reasoningPart, [reasoningPart.type === "reasoning" ? "text" : "delta"]: event.text });
      else if ("index" in event && event.index === PROVIDERS_INDEX) this.#giveProviderCall(event);
      else {
        this.#ended = event.type === "tool-call-end" ? event : undefined;
        this.#blocks.push([event]);
      }
    }
  }

  #giveProviderCall(event: Event): void {
    if (event.type !== "tool-call-end") return;
    for (const part of this.#providerCalls.get(event.id)?.unsent ?? []) this.#pass(part);
  }

  /** Releases what is held, and returns the reason under which the SDK runs the right calls. */
  #finish(given: FinishReason | undefined, out: OpenPart[]): FinishReason | undefined {
    this.#out = out;
    if (this.#splitter.ending) return given;
    // Providers report the words that they do not know, such as `eos`, as `other`.
    const unified = given?.unified === "other" && finishReasonOf(given.raw) === "stop" ? "stop" : given?.unified;
    const stopped = unified === "stop" || unified === "tool-calls";
    // The SDK does not say whether a stop string matched.
    const record = { type: "finish", reason: stopped ? "stop" : undefined, mayBeStopString: stopped } as const;
    this.#endReasoning(this.#splitter.endingOf(record).reason && "stop");
    this.#splitter.write([record]);
    this.#give();
    this.#blocks.end(false);
    if (!given || !(stopped || unified === "other")) return given;
    const { outcome } = this.#blocks;
    if (outcome === "length") return { ...given, unified: "length" };
    return stopped && outcome === "calls" ? { ...given, unified: "tool-calls" } : given;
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
