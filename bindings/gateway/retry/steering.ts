/** Joins the reasons to ask an upstream again into the steering of one reply. */
import type { Sofar, Steering } from "../../reply/splitter/steering.js";
import type { Attempts } from "./attempts.js";
import type { BrokenCalls, Verdict } from "./broken-calls.js";
import type { Answer, Demand } from "./demands.js";

export function steeringOf(attempts: Attempts, calls: BrokenCalls | undefined, demand: Demand | undefined): Steering {
  const follow = (verdict: Verdict, sofar: Sofar): Answer => {
    if (!verdict) return [];
    return "source" in verdict ? verdict : (demand?.pass(verdict, sofar) ?? [verdict]);
  };
  return {
    get watches() {
      return calls?.watchesAll ? "all" : demand?.watchesText ? "text" : "calls";
    },
    event(event, sofar) {
      // Reasoning is watched only where it takes the place of a call.
      if (event.type === "reasoning") return follow(calls?.noCall(sofar), sofar);
      return demand?.refuse(event, sofar) ?? follow(calls ? calls.judge(event, sofar) : event, sofar);
    },
    end(_reason, sofar) {
      const verdict = calls?.noCall(sofar);
      return verdict ? follow(verdict, sofar) : (demand?.end(sofar) ?? []);
    },
    refused: (error) => attempts.withoutGrammar(error),
  };
}
