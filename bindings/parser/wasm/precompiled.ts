/** The programs of the built-in formats, where the build's copies of them can be read. */
import { precompiled } from "#wasm";
import type { Program } from "../compiler/index.js";

/** The program that reads calls, for a built-in format as it is. */
export function precompiledProgram(name: string): Program | undefined {
  const stored = precompiled?.(name);
  return stored && ({ ...stored, words: new Int32Array(stored.words) } as Program);
}
