/** Keeps a reply's prompt, in case the upstream has to be asked again. */
import type { Services } from "../exchange.js";
import type { Asked } from "../model-requests.js";
import { type StoredPrompt, storePlain } from "./prompt-store.js";

/** About how many characters of prompts, in all, stay in memory as they are. 2,000 prompts would outweigh all else. */
const MOST_PLAIN = 4_000_000;

export class KeptPrompt {
  readonly #stored: Promise<StoredPrompt>;
  /** The start of the prompt that the server wrote itself. */
  readonly #written: { length: number; ids: Uint32Array } | undefined;
  readonly #rest: Omit<Asked, "prompt" | "written">;

  constructor({ prompt, written, ...rest }: Asked, { metrics, storeOverflow }: Services) {
    this.#stored = (prompt.length * metrics.openReplies > MOST_PLAIN ? storeOverflow : storePlain)(prompt);
    if (written?.ids && prompt.startsWith(written.text))
      this.#written = { length: written.text.length, ids: Uint32Array.from(written.ids) };
    this.#rest = rest;
  }

  async read(): Promise<Asked> {
    const prompt = await (await this.#stored).read();
    const written = this.#written && { text: prompt.slice(0, this.#written.length), ids: [...this.#written.ids] };
    return { ...this.#rest, prompt, written };
  }

  /** The reply has ended. */
  release(): void {
    void this.#stored.then((stored) => stored.release());
  }
}
