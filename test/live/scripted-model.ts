/** A tiny model whose hand-set weights say what a test wants, on any server or engine, with no grammar or proxy. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { installed } from "./installed.ts";

const MAKER = "test/live/make-scripted-model.py";

export const projectorOf = (file) => file.replace(/gguf$/, "projector.gguf");

/**
 * Gives the path of a GGUF file, which is made once for each script.
 *
 * - `say` maps cues to texts: `{ "": "Hello.", "@done@": "Done." }`. The model says the text of the cue that is in its
 *   prompt: of several, the last in `say`, and with none, the first. A text always starts at its first token, and may
 *   hold each marker once. Under a grammar that forbids its next token, the model writes junk.
 * - `markers` makes strings into single tokens: `{ "[TOOL_CALLS]": "control", "<function=": "plain" }`. Qwen3's are
 *   there already; `control` makes those control tokens, which a server strips unless it is told to keep them.
 * - `template` is the Jinja in the file, by default Qwen3's. `context` is the longest that the model takes.
 * - `sees` names a cue. With `projectorOf(file)` loaded too, any image in the prompt counts as that cue.
 * - `architecture`: Ollama runs "qwen3" on its own engine, and "llama" on llama.cpp's.
 */
export function scriptedModel({ control = false, ...script }) {
  const base = installed(`models/${control ? "control" : "plain"}.gguf`);
  const input = JSON.stringify(script);
  const hash = createHash("sha256").update(readFileSync(MAKER)).update(readFileSync(base)).update(input).digest("hex");
  const path = `${installed("models")}/scripted-${hash.slice(0, 16)}.gguf`;
  if (!existsSync(path)) {
    const draft = `${path}.${process.pid}`;
    execFileSync(installed("gguf/bin/python"), [MAKER, base, draft, projectorOf(path)], { input });
    renameSync(draft, path);
  }
  return path;
}
