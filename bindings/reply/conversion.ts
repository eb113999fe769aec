/**
 * One reply, from the upstream's chunks to the client's bytes, with no streams or promises. `respond`, `relay` and
 * `createTranscoder` all drive one. A subclass is the writer: it runs splitters, and writes their events in its way.
 * Nothing that the upstream does makes it throw.
 */
import { errorBody, type Protocol } from "../protocols/wires.js";
import { flag } from "../shared/checks.js";
import { Refusal, ToolsiftError } from "../shared/errors.js";
import { connectionError, loggedError, type PublicFailure, publicFailure } from "./failure.js";
import { HookRunner, type Hooks, type ReplyEnd } from "./hooks.js";
import { Outbox } from "./outbox.js";
import type { UpstreamSource } from "./upstream/sources.js";

interface ConversionOptions extends Hooks {
  protocol: Protocol;
  stream?: boolean | null | undefined;
  secret?: string | undefined;
}

export abstract class Conversion {
  /** Nothing more will be written. */
  ended = false;
  /** The HTTP status that the reply has earned, and any headers of the error that ended it. */
  status = 200;
  errorHeaders: PublicFailure["headers"];
  /** The reply is a stream. One that fails before `start` becomes a JSON body with a status, which clients retry on. */
  streams: boolean;
  protected readonly hooks: HookRunner;
  protected readonly outbox = new Outbox();
  protected readonly secret: string | undefined;
  readonly #protocol: Protocol;
  #started = false;

  constructor(options: ConversionOptions) {
    this.streams = flag("stream", options.stream, false);
    this.hooks = new HookRunner(options);
    this.secret = options.secret;
    this.#protocol = options.protocol;
  }

  /** The upstream has stopped generating, so its connection need not be closed to stop it. */
  abstract get upstreamFinished(): boolean;

  /** Says what the chunks are, before an upstream's first: the body of a successful response, or raw output. */
  abstract begin(isBody: boolean): void;
  abstract push(chunk: unknown): void;
  /** The upstream has ended. */
  abstract finish(): void;
  /** Writes something that adds nothing to the reply, and keeps a client from timing out. */
  abstract keepAlive(): void;

  /** The frames that open a stream. */
  protected abstract opening(): string;
  /** Writes whatever is held. A call that is open was cut. */
  protected abstract release(): void;
  /** The frames that end a stream with an error. */
  protected abstract errorFrames(failure: PublicFailure): string;
  protected abstract dispose(): void;

  /** The reply goes on from another upstream, which `resume` gives. This one is read on only for its usage. */
  get continues(): boolean {
    return false;
  }

  resume(): Promise<UpstreamSource> {
    throw new Error("The reply has no continuation.");
  }

  /** The client is about to be sent the status. */
  start(): void {
    if (this.#started || this.ended) return;
    this.#started = true;
    if (this.streams) this.outbox.addText(this.opening());
  }

  /** The next bytes to send, which may be none. */
  take(): Uint8Array<ArrayBuffer> {
    const bytes = this.outbox.take();
    this.hooks.flush();
    return bytes;
  }

  /** Nothing that was taken is still in use, so another reply may write over it. */
  recycle(): void {
    this.outbox.recycle();
  }

  /** The upstream failed, or could not be read. */
  fail(error: unknown): void {
    const isKnown = error instanceof ToolsiftError || error instanceof Refusal;
    this.endWith(error, isKnown ? error : connectionError(error));
  }

  /** The client has left. */
  abort(): void {
    if (!this.ended) this.close({ outcome: "aborted" });
    this.hooks.flush();
  }

  /** The reply never began, so no hook hears of it. */
  discard(): void {
    this.ended = true;
    this.dispose();
  }

  /** Sends whatever is held, then the protocol's error. The hooks hear `error`, and the client of `blamed`. */
  protected endWith(error: unknown, blamed = error): void {
    if (this.ended) return;
    try {
      this.release();
    } catch {
      // The parser is what failed, and has nothing more to give.
    }
    if (this.ended) return;
    const failure = publicFailure(blamed, this.secret);
    // What the client is not told must not be lost.
    if (failure.status >= 500 && !this.hooks.hearsErrors) console.error("toolsift:", loggedError(blamed, true));
    failure.message = this.hooks.messageFor(error) ?? failure.message;
    this.status = failure.status;
    this.errorHeaders = failure.headers;
    this.streams &&= this.#started;
    this.outbox.addText(this.streams ? this.errorFrames(failure) : this.errorBody(failure, error));
    this.close({ outcome: "error", error });
  }

  protected errorBody(failure: PublicFailure, _error: unknown): string {
    return errorBody(this.#protocol, failure);
  }

  protected close(end: ReplyEnd): void {
    this.ended = true;
    this.dispose();
    this.hooks.noteEnd(end);
  }
}
