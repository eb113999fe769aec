/** How the gateway continues one client reply from a further upstream response. It decides when; the reply does the rest. */
import type { ParserOptions } from "../../parser/options.js";
import type { Event, FinishReason, ReasoningEvent, TextEvent, ToolCallEndEvent } from "../../shared/events.js";
import type { UpstreamSource } from "../upstream/sources.js";

export type SteeredEvent = TextEvent | ReasoningEvent | ToolCallEndEvent;

/** Whatever one of these methods throws ends the reply with that error. */
export interface Steering {
  /** What `event` is shown: the ends of calls, text too, or reasoning as well. What it is shown cannot stay in the core. */
  readonly watches: "calls" | "text" | "all";
  /** Sees an event after `checkCall`, and returns what to send in its place. */
  event(event: SteeredEvent, sofar: Sofar): readonly Event[] | Continuation;
  /** The upstream has finished, and `event` has seen all. Returns what to send before the reply's end. */
  end(reason: FinishReason | undefined, sofar: Sofar): readonly Event[] | Continuation;
  /** An upstream response failed before it gave any output. With `undefined`, the reply fails. */
  refused(error: unknown): Continuation | undefined;
}

/** The upstream response that is being read. */
export interface Sofar {
  /** Its raw text, without `prefill`. This may run past the event. */
  output(): string;
  /** The tokens that it has generated: by its usage if that is known, else one for each frame. */
  readonly tokens: number;
  /** Set once it has finished. */
  readonly reason?: FinishReason | undefined;
}

/** Drops the event, all that follows it and whatever the parser holds, and goes on from another response. */
export interface Continuation {
  /** What the new parser's options change of the reply's own, such as `prefill`. */
  parsing: Partial<ParserOptions>;
  /** Called once the last response has been let go, unless the client has left. `spentTokens` counts all responses. */
  source(spentTokens: number): Promise<UpstreamSource>;
}
