/**
 * Writes a stream's bytes to a `ServerResponse`. For each write `node:http` corks the socket, queues four pieces and
 * gathers them on the next tick. One write of the framed chunk is the same on the wire, and costs less.
 */
import { OutgoingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";

const RETURN = 0x0d;
const LINE_FEED = 0x0a;

export class ChunkWriter {
  /** There is none under HTTP/2 or 1.0, behind a pipelined response, or under middleware that wraps `write`. */
  readonly #socket: Socket | undefined;

  /** The response's headers must have been sent. */
  constructor(private readonly response: ServerResponse) {
    const isPlain = response.chunkedEncoding && response.write === OutgoingMessage.prototype.write;
    this.#socket = (isPlain && response.socket) || undefined;
  }

  /** `write` keeps no hold on its bytes. */
  get copies(): boolean {
    return this.#socket !== undefined;
  }

  /** The client has yet to read what was written. */
  get isBehind(): boolean {
    return (this.#socket ?? this.response).writableNeedDrain;
  }

  /** Returns `false` if the client is behind. */
  write(bytes: Uint8Array): boolean {
    if (!this.#socket) return this.response.write(bytes);
    const { length } = bytes;
    const size = length.toString(16);
    const chunk = Buffer.allocUnsafe(size.length + length + 4);
    let at = 0;
    for (; at < size.length; at++) chunk[at] = size.charCodeAt(at);
    chunk[at] = chunk[at + length + 2] = RETURN;
    chunk[at + 1] = chunk[at + length + 3] = LINE_FEED;
    chunk.set(bytes, at + 2);
    return this.#socket.write(chunk);
  }

  onceCaughtUp(resume: () => void): void {
    (this.#socket ?? this.response).once("drain", resume);
  }
}
