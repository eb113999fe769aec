/** Reads upstreams into a conversion, on demand, and lets each go however the reply ends. */

import type { Conversion } from "./conversion.js";
import { DRAIN_MS, drain, readWithin } from "./streams/feed.js";
import { type OpenedSource, openSource, readRefusal } from "./upstream/sources.js";

/** A broken call is nearly always the last thing written, so this many more reads bring the final record's usage. */
const MOST_READS_FOR_USAGE = 6;

export class Pump {
  readonly conversion: Conversion;
  /** The latest upstream to answer. */
  upstream: OpenedSource | undefined;
  /** Settles once there is a successful upstream to read, or the reply has ended. It never rejects. */
  ready: Promise<void> | undefined;
  #isHeld = false;

  constructor(conversion: Conversion, coming: Promise<OpenedSource>) {
    this.conversion = conversion;
    this.ready = this.#open(coming);
  }

  /**
   * Reads until there is something to send, or the reply has ended, and gives that to `deliver`. Returning it would
   * cost each token another promise.
   */
  async next<T>(deliver: (bytes: Uint8Array<ArrayBuffer>) => T): Promise<T> {
    const { conversion } = this;
    let failure: unknown;
    let bytes = conversion.take();
    while (bytes.length === 0 && !conversion.ended) {
      if (conversion.continues) this.ready ??= this.#open(undefined);
      if (this.ready) await this.ready;
      else
        try {
          const step = await (this.upstream as OpenedSource).feed.next();
          if (step.done) conversion.finish();
          else conversion.push(step.value);
        } catch (error) {
          failure = error;
          conversion.fail(error);
        }
      bytes = conversion.take();
    }
    if (conversion.ended) this.#release(failure);
    return deliver(bytes);
  }

  /** The client has left, or has been sent the whole reply. */
  close(reason?: unknown): void {
    this.conversion.abort();
    this.#release(reason);
  }

  /** Opens the first upstream or, given none, the conversion's next. An upstream that refuses may have a next too. */
  async #open(first: Promise<OpenedSource> | undefined): Promise<void> {
    const { conversion } = this;
    if (!first) await this.#readUsage();
    for (let coming = first; coming || conversion.continues; coming = undefined) {
      this.#release(undefined);
      try {
        const upstream = await (coming ?? conversion.resume().then(openSource));
        this.upstream = upstream;
        this.#isHeld = true;
        if (conversion.ended) break;
        if (upstream.errorStatus) conversion.fail(await readRefusal(upstream.errorStatus, upstream.feed));
        else conversion.begin(upstream.isBody);
      } catch (error) {
        conversion.fail(error);
      }
    }
    if (conversion.ended) this.#release(undefined);
    this.ready = undefined;
  }

  async #readUsage(): Promise<void> {
    const { conversion } = this;
    const rest = readWithin((this.upstream as OpenedSource).feed, DRAIN_MS);
    for (let reads = 0; reads < MOST_READS_FOR_USAGE && !conversion.upstreamFinished; reads++) {
      const step = await rest.next();
      if (step.done) {
        conversion.finish();
        break;
      }
      conversion.push(step.value);
    }
    rest.stopWaiting();
  }

  #release(reason: unknown): void {
    if (!this.upstream || !this.#isHeld) return;
    this.#isHeld = false;
    const { feed, isBody } = this.upstream;
    if (isBody && this.conversion.upstreamFinished) void drain(feed, DRAIN_MS);
    else feed.cancel(reason);
  }
}
