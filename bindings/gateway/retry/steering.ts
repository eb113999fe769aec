/** Joins the reasons to ask an upstream again into the steering of one reply. */
import type { Continuation, Sofar, SteeredEvent, Steering } from "../../reply/splitter/steering.js";
import type { FinishReason } from "../../shared/events.js";
import type { Attempts } from "./attempts.js";
import type { BrokenCalls, Verdict } from "./broken-calls.js";
import type { Answer, Demand } from "./demands.js";

/** A class, since closures would take more memory for each open reply. */
export class RetrySteering implements Steering {
  constructor(
    private readonly attempts: Attempts,
    private readonly calls: BrokenCalls | undefined,
    private readonly demand: Demand | undefined,
  ) {}

  get watches(): Steering["watches"] {
    return this.calls?.watchesAll ? "all" : this.demand?.watchesText ? "text" : "calls";
  }

  event(event: SteeredEvent, sofar: Sofar): Answer {
    const { calls, demand } = this;
    // Reasoning is watched only where it takes the place of a call.
    if (event.type === "reasoning") return this.#follow(calls?.noCall(sofar), sofar);
    return demand?.refuse(event, sofar) ?? this.#follow(calls ? calls.judge(event, sofar) : event, sofar);
  }

  end(_reason: FinishReason | undefined, sofar: Sofar): Answer {
    const verdict = this.calls?.noCall(sofar);
    return verdict ? this.#follow(verdict, sofar) : (this.demand?.end(sofar) ?? []);
  }

  refused(error: unknown): Continuation | undefined {
    return this.attempts.withoutGrammar(error);
  }

  #follow(verdict: Verdict, sofar: Sofar): Answer {
    if (!verdict) return [];
    return "source" in verdict ? verdict : (this.demand?.pass(verdict, sofar) ?? [verdict]);
  }
}
