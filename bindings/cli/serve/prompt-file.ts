/**
 * Moves the prompts of a crowd of open replies out of memory, into one temporary file. The file has no name, so it goes
 * when the process does, and it is encrypted under a key that is never written. Writes are synchronous, since they only
 * reach the system's cache.
 */
import { createCipheriv, createDecipheriv, randomBytes, randomUUID } from "node:crypto";
import { ftruncateSync, openSync, readSync, statfsSync, unlinkSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fromPages, PAGE_BYTES, releasePages, toPages } from "../../gateway/pages.js";
import { type PromptStore, type StoredPrompt, storeCompressed } from "../../gateway/retry/prompt-store.js";

const CIPHER = "aes-256-gcm";
/** Linux's number for a file system that is itself in memory. */
const TMPFS = 0x01021994;

/** Where one page of a prompt lies in the file. */
interface Slot {
  position: number;
  length: number;
}

class PromptFile {
  readonly #descriptor: number;
  readonly #key = randomBytes(32);
  #size = 0;
  /** The positions of the slots that are not in use. */
  #free: number[] = [];

  constructor() {
    // Many Linux systems keep /tmp in memory, and /var/tmp on a disk.
    const folder = [tmpdir(), "/var/tmp"].find((each) => statfsSync(each).type !== TMPFS);
    if (!folder) throw new Error("The temporary folders are in memory.");
    const path = join(folder, `toolsift-${randomUUID()}`);
    this.#descriptor = openSync(path, "wx+", 0o600);
    unlinkSync(path);
  }

  store(prompt: string): StoredPrompt {
    const nonce = randomBytes(12);
    const cipher = createCipheriv(CIPHER, this.#key, nonce);
    const pages = toPages([prompt]);
    const slots = pages.map(({ length }) => ({ position: this.#free.pop() ?? this.#grow(), length }));
    try {
      for (const [at, { position, length }] of slots.entries())
        if (writeSync(this.#descriptor, cipher.update(pages[at] as Uint8Array), 0, length, position) < length)
          throw new Error("The disk is full.");
    } catch (error) {
      this.#release(slots);
      throw error;
    } finally {
      releasePages(pages);
    }
    cipher.final();
    const tag = cipher.getAuthTag();
    return { read: async () => this.#read(slots, nonce, tag), release: () => this.#release(slots) };
  }

  #grow(): number {
    this.#size += PAGE_BYTES;
    return this.#size - PAGE_BYTES;
  }

  /** Throws unless the bytes are those that were stored. */
  #read(slots: Slot[], nonce: Buffer, tag: Buffer): string {
    const decipher = createDecipheriv(CIPHER, this.#key, nonce).setAuthTag(tag);
    const pages = slots.map(({ position, length }) => {
      const page = Buffer.alloc(length);
      readSync(this.#descriptor, page, 0, length, position);
      return decipher.update(page);
    });
    decipher.final();
    return fromPages(pages);
  }

  #release(slots: Slot[]): void {
    for (const { position } of slots.splice(0)) this.#free.push(position);
    if (this.#free.length * PAGE_BYTES < this.#size) return;
    try {
      ftruncateSync(this.#descriptor);
      this.#free = [];
      this.#size = 0;
    } catch {
      // The slots are used again as they are.
    }
  }
}

/** The file is made for the first prompt. Where there is no disk to write to, or it is full, prompts are compressed. */
export function storeInFile(): PromptStore {
  let file: PromptFile | undefined;
  return async (prompt) => {
    try {
      file ??= new PromptFile();
      return file.store(prompt);
    } catch {
      return storeCompressed(prompt);
    }
  };
}
