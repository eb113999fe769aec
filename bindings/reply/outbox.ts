/**
 * Gathers the bytes for a client, and hands them out as views that the taker may keep. An `ArrayBuffer` for
 * each token would cost more than all the rest of its way, so views share one. A view that may be kept never
 * shares it with another reply's.
 */
// Each slab is twice the size of the last, so only a long reply takes a large one.
const FIRST_SLAB_BYTES = 2048;
const MOST_SLAB_BYTES = 65_536;

const NOTHING = /* @__PURE__ */ new Uint8Array(0);
const utf8 = /* @__PURE__ */ new TextEncoder();

/** The slab that was last recycled. Replies whose bytes are copied at once take turns with it. */
let spare = NOTHING;

export class Outbox {
  #recycles = false;
  #slab = NOTHING;
  #buffer = NOTHING.buffer;
  /** The bytes between these have not been taken. */
  #start = 0;
  #end = 0;

  addText(text: string): void {
    // Most text is nearly all ASCII. What does not fit on that guess takes at most three bytes a unit.
    for (let rest = text, perUnit = 1; rest !== ""; perUnit = 3) {
      this.#reserve(rest.length * perUnit + (rest.length >> 2));
      const { read, written } = utf8.encodeInto(rest, this.#slab.subarray(this.#end));
      this.#end += written;
      rest = rest.slice(read);
    }
  }

  addBytes(bytes: Uint8Array): void {
    this.#reserve(bytes.length);
    this.#slab.set(bytes, this.#end);
    this.#end += bytes.length;
  }

  take(): Uint8Array<ArrayBuffer> {
    const start = this.#start;
    this.#start = this.#end;
    return start === this.#end ? NOTHING : new Uint8Array(this.#buffer, start, this.#end - start);
  }

  /** All that was taken has been copied, as it will be from now on. A reply that waits for a token then has no slab. */
  recycle(): void {
    if (this.#start < this.#end || this.#slab === NOTHING) return;
    if (this.#slab.length <= MOST_SLAB_BYTES) spare = this.#slab;
    this.#recycles = true;
    this.#slab = NOTHING;
    this.#buffer = NOTHING.buffer;
    this.#start = this.#end = 0;
  }

  #reserve(bytes: number): void {
    // A slab that the caller has transferred has no length, and so is replaced too.
    if (this.#end + bytes <= this.#slab.length) return;
    const waiting = this.#end - this.#start;
    const usual = Math.min(Math.max(this.#slab.length * 2, FIRST_SLAB_BYTES), MOST_SLAB_BYTES);
    const needed = waiting * 2 + bytes;
    const slab = this.#recycles && needed <= spare.length ? spare : new Uint8Array(Math.max(usual, needed));
    if (slab === spare) spare = NOTHING;
    if (waiting > 0) slab.set(this.#slab.subarray(this.#start, this.#end));
    this.#slab = slab;
    this.#buffer = slab.buffer;
    this.#start = 0;
    this.#end = waiting;
  }
}
