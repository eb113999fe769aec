/** Reads a source into a conversion, on demand, and lets the source go however the reply ends. */

import type { Conversion } from "./conversion.js";
import { DRAIN_MS } from "./start.js";
import { drain } from "./streams/feed.js";
import type { Upstream } from "./upstream/sources.js";

export class Exchange {
  readonly conversion: Conversion;
  #upstream: Upstream | undefined;
  /** Settles once a source that came late has been opened, or has failed to open. */
  readonly #arrival: Promise<void> | undefined;
  #released = false;

  constructor(conversion: Conversion, upstream: Upstream | Promise<Upstream>) {
    this.conversion = conversion;
    if (upstream instanceof Promise) {
      this.#arrival = upstream.then((late) => this.#open(late));
      // The next read hears of a failure, but the client may leave before there is one.
      this.#arrival.catch(() => {});
    } else this.#open(upstream);
  }

  /**
   * Reads until there is something to send, or the reply has ended, and gives that to `deliver`. Returning it would
   * cost each token another promise.
   */
  async next<T>(deliver: (bytes: Uint8Array<ArrayBuffer>) => T): Promise<T> {
    const { conversion } = this;
    let bytes: Uint8Array<ArrayBuffer>;
    let failure: unknown;
    try {
      if (!this.#upstream) await this.#arrival;
      const { feed } = this.#upstream as Upstream;
      do {
        const step = await feed.next();
        bytes = step.done ? conversion.finish() : conversion.push(step.value);
      } while (bytes.length === 0 && !conversion.ended);
    } catch (error) {
      failure = error;
      bytes = conversion.fail(error);
    }
    if (conversion.ended) this.#release(failure);
    return deliver(bytes);
  }

  /** The client has left. */
  abort(reason: unknown): void {
    this.conversion.abort();
    this.#release(reason);
  }

  #open(upstream: Upstream): void {
    this.#upstream = upstream;
    this.conversion.begin(upstream.stage);
    if (this.conversion.ended) this.#release(undefined);
  }

  #release(reason: unknown): void {
    if (!this.#upstream || this.#released) return;
    this.#released = true;
    const { feed, isBody } = this.#upstream;
    if (isBody && this.conversion.upstreamFinished) void drain(feed, DRAIN_MS);
    else feed.cancel(reason);
  }
}
