/**
 * Keeps a reply's prompt as bytes, in case the upstream has to be asked again. When many replies are open it is
 * compressed: 2,000 prompts would outweigh all else.
 */
import type { Asked } from "../model-requests.js";
import { releasePages, toPages } from "../pages.js";

/** About how many characters of prompts, in all, are kept uncompressed. Compressing one costs more than rendering it. */
const MOST_PLAIN = 4_000_000;

const through = (stream: CompressionStream | DecompressionStream, data: string | ArrayBuffer) =>
  new Response(new Response(data).body?.pipeThrough(stream)).arrayBuffer();

/** `undefined` where the runtime cannot compress, as some edge runtimes cannot. */
function compressed(text: string): Promise<ArrayBuffer> | undefined {
  try {
    return through(new globalThis.CompressionStream("deflate"), text);
  } catch {
    return undefined;
  }
}

export class KeptPrompt {
  #pages: Uint8Array<ArrayBuffer>[] = [];
  readonly #compressed: Promise<ArrayBuffer> | undefined;
  /** The start of the prompt that the server wrote itself. */
  readonly #written: { length: number; ids: Uint32Array } | undefined;
  readonly #rest: Omit<Asked, "prompt" | "written">;

  constructor({ prompt, written, ...rest }: Asked, openReplies: number) {
    if (prompt.length * openReplies > MOST_PLAIN) this.#compressed = compressed(prompt);
    if (!this.#compressed) this.#pages = toPages([prompt]);
    if (written?.ids && prompt.startsWith(written.text))
      this.#written = { length: written.text.length, ids: Uint32Array.from(written.ids) };
    this.#rest = rest;
  }

  async read(): Promise<Asked> {
    const parts = this.#compressed
      ? [await through(new globalThis.DecompressionStream("deflate"), await this.#compressed)]
      : this.#pages;
    const prompt = parts.map((part) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(part)).join("");
    const written = this.#written && { text: prompt.slice(0, this.#written.length), ids: [...this.#written.ids] };
    return { ...this.#rest, prompt, written };
  }

  /** The reply has ended. */
  release(): void {
    releasePages(this.#pages);
  }
}
