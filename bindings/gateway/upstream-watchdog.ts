/** Bounds each wait for the upstream. Time in which nobody waits, because the client reads slowly, does not count. */
import { timeoutError } from "./upstream-errors.js";

export class Watchdog {
  onAbort: (() => void) | undefined;
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  readonly #timeout: number;
  readonly #blame: (cause: unknown) => unknown;
  #reject: ((reason: unknown) => void) | undefined;

  /** `blame` makes the error for work that fails. It gives up when `client` does. */
  constructor(timeout: number, blame: (cause: unknown) => unknown, client?: AbortSignal) {
    this.#timeout = timeout;
    this.#blame = blame;
    client?.throwIfAborted();
    client?.addEventListener("abort", () => this.abort(client.reason), { once: true });
  }

  /** Settles on time even if `work` ignores the signal, as a custom `fetch` may. */
  wait<T>(work: () => T | PromiseLike<T>): Promise<T> {
    const timer = setTimeout(() => this.abort(timeoutError(this.#timeout)), this.#timeout);
    return new Promise<T>((resolve, reject) => {
      this.#reject = reject;
      if (this.signal.aborted) return reject(this.signal.reason);
      (async () => work())().then(resolve, (cause) => reject(this.#blame(cause)));
    }).finally(() => clearTimeout(timer));
  }

  abort(reason?: unknown): void {
    this.#controller.abort(reason);
    this.#reject?.(this.signal.reason);
    this.onAbort?.();
  }
}
