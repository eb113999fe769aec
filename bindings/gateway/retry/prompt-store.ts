/** The places where a prompt can wait while its reply is open. */
import { fromPages, releasePages, toPages } from "../pages.js";

export interface StoredPrompt {
  read(): Promise<string>;
  /** It will not be read again. */
  release(): void;
}

export type PromptStore = (prompt: string) => Promise<StoredPrompt>;

export const storePlain: PromptStore = async (prompt) => {
  const pages = toPages([prompt]);
  return { read: async () => fromPages(pages), release: () => releasePages(pages) };
};

const through = (stream: CompressionStream | DecompressionStream, data: string | ArrayBuffer) =>
  new Response(new Response(data).body?.pipeThrough(stream)).arrayBuffer();

/** It takes a third of the memory, and more time than rendering the prompt. Some edge runtimes cannot compress. */
export const storeCompressed: PromptStore = async (prompt) => {
  try {
    const bytes = await through(new globalThis.CompressionStream("deflate"), prompt);
    const read = async () => fromPages([await through(new globalThis.DecompressionStream("deflate"), bytes)]);
    return { read, release() {} };
  } catch {
    return storePlain(prompt);
  }
};
