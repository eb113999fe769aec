/**
 * Moves one reply to a `ServerResponse`, at the client's pace. An `IncomingMessage` is read by its events, with no
 * promise for a token. Any further upstream of the same reply goes through the pump.
 */
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Conversion } from "../conversion.js";
import type { Pump } from "../pump.js";
import { headersOf } from "../start.js";
import { ChunkWriter } from "./chunks.js";
import { OpenedMessage } from "./source.js";

/** Counting the ticks of a steady timer costs a token less than restarting one. */
const TICKS_PER_SILENCE = 4;

export class Pipe {
  /** Resolves once the reply's last bytes have been written, or the client has left. */
  readonly done: Promise<void>;
  readonly #conversion: Conversion;
  #resolve = (): void => {};
  /** Set for a stream. Any other reply is written all at once. */
  #writer: ChunkWriter | undefined;
  #timer: NodeJS.Timeout | undefined;
  #silentTicks = 0;
  #closed = false;

  constructor(
    private readonly pump: Pump,
    private readonly response: ServerResponse,
    private readonly passedHeaders: RegExp | undefined,
    keepAlive: number,
  ) {
    this.#conversion = pump.conversion;
    this.done = new Promise((resolve) => {
      this.#resolve = resolve;
    });
    if (response.destroyed) {
      this.#close();
      return;
    }
    response.on("close", () => this.#close());
    if (this.#conversion.streams) {
      response.writeHead(200, headersOf(pump, passedHeaders));
      const opening = this.#conversion.take();
      if (opening.length > 0) response.write(opening.slice());
      else response.flushHeaders();
      this.#writer = new ChunkWriter(response);
      if (keepAlive > 0) this.#timer = setInterval(() => this.#keepAlive(), keepAlive / TICKS_PER_SILENCE);
    }
    if (pump.ready) void pump.ready.then(() => this.#read());
    else this.#read();
  }

  #read(): void {
    const { upstream } = this.pump;
    const direct = upstream instanceof OpenedMessage ? upstream : undefined;
    if (direct?.encodingError) this.#conversion.fail(direct.encodingError);
    if (direct && !this.#conversion.ended && !this.#conversion.continues) this.#listen(direct.message);
    else this.#pull();
  }

  #listen(message: IncomingMessage): void {
    const conversion = this.#conversion;
    let isDue = false;
    const flush = () => {
      isDue = false;
      const isFull = !this.#send(conversion.take());
      if (conversion.ended || conversion.continues) {
        message.off("data", onData).off("end", onEnd).off("close", onClose).pause();
        if (conversion.continues) this.#pull();
      } else if (isFull) this.#waitForClient(message);
    };
    const flushIfDue = () => isDue && flush();
    // One read of the socket may hold many chunks. They leave in one write.
    const onData = (chunk: unknown) => {
      conversion.push(chunk);
      if (conversion.ended || conversion.continues) flush();
      else if (!isDue) {
        isDue = true;
        process.nextTick(flushIfDue);
      }
    };
    const onEnd = () => {
      conversion.finish();
      flush();
    };
    const onClose = () => {
      conversion.fail(message.errored ?? new Error("the connection closed"));
      flush();
    };
    message.on("data", onData).on("end", onEnd).on("close", onClose);
    if (message.destroyed) onClose();
    else message.resume();
  }

  /** The upstream's socket is idle while it is not read, and that must not count towards its timeout. */
  #waitForClient(message: IncomingMessage): void {
    const { socket } = message;
    const timeout = socket?.timeout;
    message.pause();
    if (timeout) socket.setTimeout(0);
    this.#writer?.onceCaughtUp(() => {
      if (this.#closed) return;
      if (timeout && !message.complete) socket.setTimeout(timeout);
      message.resume();
    });
  }

  #pull(): void {
    if (this.#closed) return;
    void this.pump.next((bytes) => {
      if (this.#send(bytes)) this.#pull();
      else this.#writer?.onceCaughtUp(() => this.#pull());
    });
  }

  /** Returns `false` if the client is behind. */
  #send(bytes: Uint8Array): boolean {
    if (this.#closed) return true;
    if (this.#conversion.ended) this.#end(bytes);
    else if (bytes.length > 0 && this.#writer) {
      this.#silentTicks = 0;
      const isKeepingUp = this.#writer.write(bytes);
      if (this.#writer.copies) this.#conversion.recycle();
      return isKeepingUp;
    }
    return true;
  }

  #keepAlive(): void {
    // A client that is not reading needs no reminder, and they would pile up.
    if (++this.#silentTicks < TICKS_PER_SILENCE || this.#writer?.isBehind) return;
    this.#conversion.keepAlive();
    this.#send(this.#conversion.take());
  }

  #end(bytes: Uint8Array): void {
    const { response } = this;
    if (!response.headersSent) {
      const headers = headersOf(this.pump, this.passedHeaders);
      response.writeHead(this.#conversion.status, { ...headers, "content-length": bytes.length });
    }
    response.end(bytes);
    this.#close();
  }

  #close(): void {
    if (this.#closed) return;
    this.#closed = true;
    clearInterval(this.#timer);
    this.pump.close();
    this.#resolve();
  }
}
