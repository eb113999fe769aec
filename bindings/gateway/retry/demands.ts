/**
 * Holds a reply to a required call or a JSON answer. The model reasons freely, and its text waits here. If it goes on
 * to anything else, it is asked again from the end of its reasoning, where every server applies a grammar.
 */
import { writeCallOpening } from "../../prompt/grammar/write.js";
import { mainLayout, writingOf } from "../../prompt/write/writing.js";
import type { Tool } from "../../protocols/conversation.js";
import type { Continuation, Sofar } from "../../reply/splitter/steering.js";
import { UpstreamError } from "../../reply/upstream/records.js";
import type { Event, TextEvent, ToolCallEndEvent } from "../../shared/events.js";
import { type JsonObject, tryParse } from "../../shared/json.js";
import { passes } from "../call-check.js";
import type { Model } from "../model.js";
import type { Report } from "../report.js";
import type { Attempt, Attempts } from "./attempts.js";
import type { ToolFinder } from "./broken-calls.js";
import { forAnswer, forRestOfCall } from "./grammars.js";
import { rewindToAnswer, upToName, withoutDraftInDoubt, writeThought } from "./rewind.js";

export type Answer = readonly Event[] | Continuation;

export interface Demand {
  readonly watchesText: boolean;
  /** Sees an event before broken calls are tried again, and may turn it down. */
  refuse(event: TextEvent | ToolCallEndEvent, sofar: Sofar): Answer | undefined;
  pass(event: TextEvent | ToolCallEndEvent, sofar: Sofar): Answer;
  end(sofar: Sofar): Answer;
}

/** Text waits for this many characters. That is enough for a sentence before a call, and for a short answer. */
const MOST_HELD = 256;
/** Under a lower token limit a JSON answer is short enough to wait for. */
const LEAST_TOKENS_TO_STREAM = 768;

const asEvents = (text: string): Event[] => (text === "" ? [] : [{ type: "text", text }]);

/** vLLM applies a grammar only once it has seen reasoning end, so a model that can reason is given an empty block. */
export function emptyThought({ format, template }: Model): string {
  const block = writingOf(format).messages ? "" : writeThought("\n", format);
  const closer = block.trim().split("\n").at(-1);
  return closer && template.source.includes(closer) ? block : "";
}

/** Begins a call after `head`, with a grammar for the rest if `isConstrained`. */
export function callAttempt(head: string, tools: readonly Tool[], { format }: Model, isConstrained: boolean): Attempt {
  const name = tools.length === 1 ? tools[0]?.name : undefined;
  const opening = writeCallOpening({ format, name, startInReasoning: false });
  if (!isConstrained) return { head: head + opening };
  const layout = mainLayout(writingOf(format));
  return {
    head: head + (name === undefined ? opening : (layout.open ?? "") + upToName(layout, name)),
    grammar: forRestOfCall(format, [layout], tools, name !== undefined),
  };
}

export function answerAttempt(head: string, schema: JsonObject, { format, server }: Model): Attempt {
  return {
    head: head + (writingOf(format).messages?.text ?? ""),
    isAnswer: true,
    ...(server.grammars === "json" ? { jsonSchema: schema } : { grammar: forAnswer(format, schema) }),
  };
}

abstract class HeldText {
  protected held = "";
  protected hasCalled = false;

  /** `answerStart` is the reply up to its answer, if that is known before the model has written anything. */
  constructor(
    protected readonly attempts: Attempts,
    protected readonly report: Report,
    private answerStart: string | undefined,
  ) {}

  protected take(): string {
    const { held } = this;
    this.held = "";
    return held;
  }

  /** The text has gone on too long, or has used about a fifth of what the token limit left for it. */
  protected isOverdue(sofar: Sofar): boolean {
    return this.held.length > MOST_HELD || !this.attempts.canRetry(sofar, this.held.length);
  }

  /** Forgets the text, and gives the reply up to where it began. */
  protected rewind(sofar: Sofar): string {
    const { attempts } = this;
    this.held = "";
    this.answerStart ??= rewindToAnswer(attempts.reply(sofar), attempts.reading) || emptyThought(attempts.model);
    return this.answerStart;
  }
}

export class RequiredCall extends HeldText implements Demand {
  constructor(
    private readonly tools: readonly Tool[],
    private readonly toolNamed: ToolFinder,
    private readonly stops: readonly string[],
    ...shared: ConstructorParameters<typeof HeldText>
  ) {
    super(...shared);
  }

  get watchesText(): boolean {
    return !this.hasCalled;
  }

  refuse(event: TextEvent | ToolCallEndEvent, sofar: Sofar): Answer | undefined {
    if (this.hasCalled || event.type === "text") return undefined;
    if (!this.toolNamed(event.name)) return this.force(sofar) ?? [];
    this.hasCalled = true;
    this.report.retried(event.status === "truncated" ? "cut" : "fixed");
    return undefined;
  }

  pass(event: TextEvent | ToolCallEndEvent, sofar: Sofar): Answer {
    if (this.hasCalled || event.type !== "text") {
      // A stop string in the text would end the reply before its call.
      const text = this.take();
      return this.stops.some((stop) => stop !== "" && text.includes(stop)) ? [event] : [...asEvents(text), event];
    }
    this.held += event.text;
    return (this.isOverdue(sofar) && this.force(sofar)) || [];
  }

  end(sofar: Sofar): Answer {
    if (this.hasCalled || sofar.reason === "length") return asEvents(this.take());
    const again = this.force(sofar);
    if (again) return again;
    const message = "tool_choice required a call, but the model made none.";
    this.report.retried("failed");
    this.report.warn({ code: "call-not-made", message });
    throw new UpstreamError(message);
  }

  private force(sofar: Sofar): Continuation | undefined {
    const { attempts, tools } = this;
    if (!attempts.canRetry(sofar)) return undefined;
    const thought = withoutDraftInDoubt(this.rewind(sofar), attempts.reading);
    const attempt = callAttempt(thought, tools, attempts.model, attempts.takes === "grammars");
    return attempts.retry("no-call", attempt, sofar);
  }
}

export class JsonAnswer extends HeldText implements Demand {
  readonly watchesText = true;
  /** What has been sent of a long answer, which streams because a grammar holds it to the schema. */
  private sent = "";

  constructor(
    private readonly schema: JsonObject,
    private readonly streams: boolean,
    ...shared: ConstructorParameters<typeof HeldText>
  ) {
    super(...shared);
  }

  refuse(): undefined {}

  pass(event: TextEvent | ToolCallEndEvent, sofar: Sofar): Answer {
    if (event.type !== "text") {
      this.hasCalled = true;
      return [event];
    }
    const { attempts } = this;
    const wasShort = this.held.length <= MOST_HELD;
    this.held += event.text;
    if (this.hasCalled || !(this.sent || wasShort)) return [];
    if (!this.sent) {
      // Prose may yet lead to a call, which the request allows too.
      if (!/^\s*[{["]/.test(this.held))
        return (!attempts.parsing.toolCalls && this.isOverdue(sofar) && this.force(sofar)) || [];
      if (this.held.length <= MOST_HELD || !this.canStream) return [];
      if (!attempts.isConstrained) return (this.mayStartOver(sofar) && this.force(sofar)) || [];
    }
    this.sent += this.held;
    return asEvents(this.take());
  }

  end(sofar: Sofar): Answer {
    const fits = passes(this.sent + this.held, this.schema, "the answer", this.report.warn);
    if (fits) this.report.retried("fixed");
    // Text beside a call is no answer, and a client that parsed it as one would fail.
    if (this.hasCalled) return fits ? asEvents(this.take()) : [];
    if (fits || sofar.reason === "length") return asEvents(this.take());
    const again = this.sent ? undefined : this.force(sofar);
    if (again) return again;
    this.report.retried("failed");
    throw new UpstreamError("The model's answer is not JSON that fits the request's schema.");
  }

  /** An answer that may well be right is begun again only so that it can stream, which must not cost it its end. */
  private mayStartOver(sofar: Sofar): boolean {
    return tryParse(this.held) === undefined && this.attempts.canRetry(sofar, LEAST_TOKENS_TO_STREAM);
  }

  private get canStream(): boolean {
    const { takes, model } = this.attempts;
    return this.streams && takes !== "nothing" && forAnswer(model.format, this.schema).warnings.length === 0;
  }

  private force(sofar: Sofar): Continuation | undefined {
    const { attempts, schema } = this;
    if (!attempts.canRetry(sofar)) return undefined;
    return attempts.retry("answer", answerAttempt(this.rewind(sofar), schema, attempts.model), sofar);
  }
}
