/** Moves one reply from an `IncomingMessage`, through a conversion, to a `ServerResponse`, at the client's pace. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { describe, ToolsiftError } from "../../shared/errors.js";
import type { Conversion } from "../conversion.js";
import { Exchange } from "../exchange.js";
import { DRAIN_MS, headersFor } from "../start.js";
import { UpstreamError } from "../upstream/records.js";
import { openRefusal } from "../upstream/sources.js";

export function checkMessage(message: IncomingMessage): IncomingMessage {
  if (typeof message?.on !== "function" || typeof message.pause !== "function")
    throw new ToolsiftError(
      "invalid-chunk",
      `relay reads an IncomingMessage, but got ${describe(message)}. For the Response of fetch, use respond.`,
    );
  if (message.readableDidRead) throw new ToolsiftError("invalid-chunk", "The upstream's body has already been read.");
  return message;
}

const statusOf = (message: IncomingMessage): number => message.statusCode ?? 200;

export const isRefusal = (message: IncomingMessage): boolean => statusOf(message) < 200 || statusOf(message) >= 300;

export class Pipe {
  /** Resolves once the reply's last bytes have been written, or the client has left. */
  readonly done: Promise<void>;
  #resolve = (): void => {};
  #message: IncomingMessage | undefined;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(
    private readonly conversion: Conversion,
    private readonly response: ServerResponse,
    streams: boolean,
    keepAlive: number,
  ) {
    this.done = new Promise((resolve) => {
      this.#resolve = resolve;
    });
    if (response.destroyed) {
      this.#close();
      return;
    }
    response.on("close", () => this.#close());
    response.on("drain", () => this.#message?.resume());
    if (!streams) return;
    response.writeHead(200, headersFor(true));
    response.write(conversion.take());
    if (keepAlive > 0) this.#timer = setInterval(() => this.#keepAlive(), keepAlive);
  }

  read(message: IncomingMessage): void {
    this.#message = message;
    // This listener stays after the reply has ended, when an error with none would end the process.
    message.on("error", (error) => isRefusal(message) || this.fail(error));
    const encoding = message.headers?.["content-encoding"] ?? "identity";
    if (this.#closed) message.destroy();
    else if (isRefusal(message))
      void new Exchange(this.conversion, openRefusal(statusOf(message), message)).next((bytes) => this.#send(bytes));
    else if (encoding !== "identity")
      this.fail(new UpstreamError(`The upstream's body is compressed (${encoding}). Send it no accept-encoding.`));
    else this.#readBody(message);
  }

  fail(error: unknown): void {
    this.#send(this.conversion.fail(error));
  }

  #readBody(message: IncomingMessage): void {
    this.conversion.begin();
    const finish = () => this.#send(this.conversion.finish());
    const broke = () => this.fail(message.errored ?? new Error("the connection closed"));
    message.on("data", (chunk) => this.#send(this.conversion.push(chunk)));
    message.on("end", finish);
    message.on("close", broke);
    if (message.destroyed) broke();
    else message.resume();
  }

  #send(bytes: Uint8Array): void {
    if (this.#closed) return;
    if (this.conversion.ended) this.#end(bytes);
    else if (bytes.length > 0) {
      this.#timer?.refresh();
      if (!this.response.write(bytes)) this.#message?.pause();
    }
  }

  #keepAlive(): void {
    // A client that is not reading needs no reminder, and they would pile up.
    if (!this.response.writableNeedDrain) this.#send(this.conversion.keepAlive());
  }

  #end(bytes: Uint8Array): void {
    const { response } = this;
    if (!response.headersSent) {
      const message = this.#message;
      const retryAfter = message && isRefusal(message) ? message.headers["retry-after"] : undefined;
      response.writeHead(this.conversion.status, { ...headersFor(false, retryAfter), "content-length": bytes.length });
    }
    response.end(bytes);
    this.#close();
  }

  #close(): void {
    if (this.#closed) return;
    this.#closed = true;
    clearInterval(this.#timer);
    this.conversion.abort();
    const message = this.#message;
    if (message && !message.destroyed) {
      if (this.conversion.upstreamFinished) drain(message);
      else message.destroy();
    }
    this.#resolve();
  }
}

/** A connection serves another request only once its body has ended, which is just after the final record. */
function drain(message: IncomingMessage): void {
  const timer = setTimeout(() => message.destroy(), DRAIN_MS);
  message.once("close", () => clearTimeout(timer));
  message.resume();
}
