// Cuts text into the chunks that a server would send: Qwen3's tokens, one at a time. Results are kept under build/.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const CACHE = new URL("../../build/bench/tokens/", import.meta.url);
const TOKENIZER = new URL("tokenizer-process.mjs", import.meta.url);

/** Returns each text's chunks, or its ids. They come out of `JSON.parse`, as a server's do. */
export function tokenize(texts, { asIds = false } = {}) {
  const input = JSON.stringify({ texts, asIds });
  const key = createHash("sha256").update(readFileSync(TOKENIZER)).update(input).digest("hex");
  const file = new URL(`${key}.json`, CACHE);
  if (!existsSync(file)) {
    const chunks = execFileSync(process.execPath, [fileURLToPath(TOKENIZER)], { input, maxBuffer: Infinity });
    const unfinished = new URL(`${key}.${process.pid}`, CACHE);
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(unfinished, chunks);
    renameSync(unfinished, file);
  }
  return JSON.parse(readFileSync(file, "utf8"));
}
