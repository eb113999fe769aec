/** Has the model write a broken call again, from the end of its name. The client is sent only the last try. */
import { spellings } from "../../format/patterns.js";
import type { Layout } from "../../prompt/write/layout.js";
import type { Tool } from "../../protocols/conversation.js";
import type { Continuation, Sofar } from "../../reply/splitter/steering.js";
import type { TextEvent, ToolCallEndEvent } from "../../shared/events.js";
import type { Report } from "../report.js";
import type { Attempt, Attempts } from "./attempts.js";
import { forRestOfCall } from "./grammars.js";
import { rewindToName } from "./rewind.js";

/** The tool that the model means by a name, if it may call it. */
export type ToolFinder = (name: string) => Tool | undefined;

/** An event to go on with, none, or a request for more. */
export type Verdict = TextEvent | ToolCallEndEvent | Continuation | undefined;

const causeOf = ({ problemCode }: ToolCallEndEvent) => (problemCode === "refused" ? "schema" : "malformed");

/** A grammar would end such a value at the closer that it holds, and the call would then run with half of it. */
function holdsCloser({ problemCode, arguments: json }: ToolCallEndEvent, { syntax }: Layout): boolean {
  const closers = syntax?.type === "tagged" ? spellings(syntax.close) : [];
  return problemCode === "refused" && closers.some((closer) => json.includes(JSON.stringify(closer).slice(1, -1)));
}

export class BrokenCalls {
  /** The call that is being written again. */
  #awaited: ToolCallEndEvent | undefined;
  /** The new parser reads the calls before this one again, as its prefill. */
  #firstNew = 0;
  /** The last try turned into something else, of which nothing may be sent. */
  #hasGivenUp = false;
  readonly #attempts: Attempts;
  readonly #toolNamed: ToolFinder;
  readonly #report: Report;

  constructor(attempts: Attempts, toolNamed: ToolFinder, report: Report) {
    this.#attempts = attempts;
    this.#toolNamed = toolNamed;
    this.#report = report;
  }

  get watchesAll(): boolean {
    return this.#awaited !== undefined || this.#hasGivenUp;
  }

  judge(event: TextEvent | ToolCallEndEvent, sofar: Sofar): Verdict {
    if (this.#hasGivenUp || (event.type === "tool-call-end" && event.index < this.#firstNew)) return undefined;
    const awaited = this.#awaited;
    if (event.type === "text") return awaited ? this.#missed(awaited, sofar) : event;
    if (awaited) {
      // With no grammar, `get` can go on as `get_all`.
      if (event.name !== awaited.name) return this.#missed(awaited, sofar);
      this.#awaited = undefined;
      this.#report.retried(event.status === "complete" ? "fixed" : event.status === "malformed" ? "failed" : "cut");
    }
    // A call that went past one of the parser's limits would do so again.
    const isBroken = event.status === "malformed" && !event.problemCode?.endsWith("-limit");
    if (!isBroken || !this.#attempts.canRetry(sofar)) return event;
    const attempt = awaited ? this.#attempts.current : this.#again(event, sofar);
    if (!attempt) return event;
    this.#awaited = event;
    this.#firstNew = event.index;
    this.#report.saveCase(sofar.output(), sofar.reason ?? "stop");
    return this.#attempts.retry(causeOf(event), attempt, sofar);
  }

  /** The output has ended, or has turned into reasoning. */
  noCall(sofar: Sofar): Verdict {
    return this.#awaited && this.#missed(this.#awaited, sofar);
  }

  /** The model went on with something other than the awaited call. */
  #missed(awaited: ToolCallEndEvent, sofar: Sofar): Verdict {
    this.#report.retried(sofar.reason === "length" ? "cut" : "failed");
    if (this.#attempts.canRetry(sofar)) return this.#attempts.retry(causeOf(awaited), this.#attempts.current, sofar);
    this.#awaited = undefined;
    this.#hasGivenUp = true;
    return awaited;
  }

  #again(call: ToolCallEndEvent, sofar: Sofar): Attempt | undefined {
    const { reading, takes } = this.#attempts;
    const tool = this.#toolNamed(call.name);
    const named = tool && rewindToName(this.#attempts.reply(sofar), call.index, reading);
    if (!tool || !named) return undefined;
    const { head, layouts } = named;
    if (takes !== "grammars" || layouts.some((layout) => holdsCloser(call, layout))) return { head };
    return { head, grammar: forRestOfCall(reading.format, layouts, [{ ...tool, name: call.name }], true) };
  }
}
