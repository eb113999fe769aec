/** How the gateway continues one client reply from a further upstream response. It decides when; the reply does the rest. */
import type { Ending } from "../protocols/encoder.js";
import type { ToolCallEndEvent } from "../shared/events.js";
import type { UpstreamSource } from "./upstream/sources.js";

/** Each method answers at once: with a `Resume` to leave the present upstream, or `undefined` to go on as usual. */
export interface Retries {
  /**
   * A held call has ended malformed, or `checkCall` has refused it. `output` is the model's raw output, without the
   * `prefill`, up to the character at which the parser announced the call: the end of its name, or just after.
   */
  afterBrokenCall?(call: ToolCallEndEvent, output: string): Resume | undefined;
  /** The upstream has finished, and the parser has not yet been told. `output` is all the raw output so far. */
  afterFinish?(ending: Ending, output: string): Resume | undefined;
}

/**
 * Asks for the rest of the reply, once the last upstream has been let go, and never after the client has left.
 * `outputTokens` counts what all upstreams have generated so far. `undefined` ends the reply as it stands.
 */
export type Resume = (outputTokens: number) => Promise<Continuation | undefined>;

export interface Continuation {
  source: UpstreamSource;
  /** Text that the new prompt has after `output`. It is parsed as if the model had written it. */
  opening?: string | undefined;
}
