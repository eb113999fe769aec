/** Decides which events may be sent, and when. A call waits here until it has ended and been checked. */
import type { Block } from "../../protocols/blocks.js";
import { callback, flag } from "../../shared/checks.js";
import { describe } from "../../shared/errors.js";
import type { Event, ToolCallEndEvent, ToolCallStartEvent } from "../../shared/events.js";
import { Cutoff } from "./cutoff.js";
import { type Origin, Repeats } from "./repeats.js";
import type { Continuation, Sofar, SteeredEvent, Steering } from "./steering.js";

export interface GateOptions {
  holdCalls?: boolean | undefined;
  stop?: readonly string[] | null | undefined;
  parallelCalls?: boolean | null | undefined;
  checkCall?: ((call: ToolCallEndEvent) => string | undefined) | undefined;
  includeReasoning?: boolean | undefined;
  steering?: Steering | undefined;
}

export class Gate {
  readonly cutoff: Cutoff;
  readonly holdsCalls: boolean;
  /** The steering has asked for another response, and nothing more of this one passes. */
  continuation: Continuation | undefined;
  /** The kind of the latest event, if more like it would not be sent. */
  swallows: "call" | "reasoning" | undefined;
  readonly #checkCall: GateOptions["checkCall"];
  readonly #includesReasoning: boolean;
  readonly #steering: Steering | undefined;
  readonly #sofar: Sofar;
  readonly #repeats = new Repeats();
  /** The start of the call that waits. Its deltas are not kept, since its end has all its arguments. */
  #start: ToolCallStartEvent | undefined;
  #passed: Event[] = [];

  constructor(options: GateOptions, sofar: Sofar) {
    this.cutoff = new Cutoff(options.stop, flag("parallelCalls", options.parallelCalls, true));
    this.#steering = options.steering;
    // Text that the steering releases must not land in the middle of a call.
    this.holdsCalls = flag("holdCalls", options.holdCalls, true) || this.#isWatched("text");
    this.#checkCall = callback("checkCall", options.checkCall);
    this.#includesReasoning = options.includeReasoning !== false;
    this.#sofar = sofar;
  }

  get isClosed(): boolean {
    return this.cutoff.reached || this.continuation !== undefined;
  }

  /** The events that have passed since this was last called. */
  take(): Event[] {
    const passed = this.#passed;
    if (passed.length > 0) this.#passed = [];
    return passed;
  }

  /** Whether a call to this tool may turn out to be one that was already given. */
  mayRepeat(origin: Origin, name: string): boolean {
    return this.#repeats.isPossible(origin, name);
  }

  /** Forgets the call that waits. Returns `false` if its start has been sent. */
  dropCall(): boolean {
    const waited = this.#start !== undefined;
    this.#start = this.swallows = undefined;
    return waited;
  }

  /** Takes the steering's answer. */
  follow(answer: readonly Event[] | Continuation): void {
    if ("source" in answer) {
      this.continuation = answer;
      this.dropCall();
    } else for (const event of answer) this.#pass(event);
  }

  /** The reply has ended, so text that looked like the start of a stop string is none. */
  end(): void {
    this.#passed.push(...this.cutoff.release());
  }

  /** Whether more of an open block of this kind would pass unchanged, and change nothing here. */
  passes(kind: Block["kind"]): boolean {
    return this.cutoff.passes(kind) && !this.#isWatched(kind);
  }

  push(event: Event, origin: Origin): void {
    if (this.isClosed) return;
    this.swallows = undefined;
    switch (event.type) {
      case "text":
        if (this.#isWatched("text")) this.#steer(event);
        else this.#pass(event);
        return;
      case "reasoning":
        if (this.#isWatched("reasoning")) this.#steer(event);
        else if (this.#includesReasoning) this.#pass(event);
        else this.swallows = "reasoning";
        return;
      case "tool-call-start":
        if (this.holdsCalls || this.mayRepeat(origin, event.name)) {
          this.#start = event;
          this.swallows = "call";
        }
        this.#pass(event);
        return;
      case "tool-call-delta":
        if (this.#start) this.swallows = "call";
        else this.#pass(event);
        return;
      case "tool-call-end":
        if (event.status === "complete" && this.#repeats.isCopy(origin, event)) this.dropCall();
        else this.#steer(this.#checked(event));
    }
  }

  #isWatched(kind: Block["kind"]): boolean {
    const watches = this.#steering?.watches;
    return watches === "all" ? kind !== "call" : watches === kind;
  }

  #steer(event: SteeredEvent): void {
    if (this.#steering) this.follow(this.#steering.event(event, this.#sofar));
    else this.#pass(event);
    if (event.type === "tool-call-end") this.#start = undefined;
  }

  #pass(given: Event): void {
    for (const event of this.cutoff.push(given)) {
      if (event === this.#start) continue;
      // The steering may have kept a call back past its own start.
      if (event.type === "tool-call-end" && (this.holdsCalls || this.#start))
        this.#passed.push({ type: "tool-call-start", index: event.index, id: event.id, name: event.name });
      this.#passed.push(event);
    }
  }

  #checked(call: ToolCallEndEvent): ToolCallEndEvent {
    const problem = this.#checkCall && call.status === "complete" ? this.#problemWith(call) : undefined;
    return problem === undefined ? call : { ...call, status: "malformed", problem, problemCode: "refused" };
  }

  #problemWith(call: ToolCallEndEvent): string | undefined {
    try {
      const answer: unknown = this.#checkCall?.({ ...call }) ?? undefined;
      // An asynchronous check would otherwise let every call through.
      if (answer === undefined || typeof answer === "string") return answer;
      Promise.resolve(answer).catch(() => {});
      return `checkCall must return a string or undefined, but returned ${describe(answer)}`;
    } catch (error) {
      return error instanceof Error ? error.message : String(error);
    }
  }
}
