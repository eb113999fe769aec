/** What scripts/loaders.mjs writes for each runtime. */
declare module "#wasm" {
  /** The core: a function that gives its bytes, or an imported module where the runtime refuses to compile bytes. */
  const core: (() => Uint8Array<ArrayBuffer>) | WebAssembly.Module;
  export default core;

  export function instanceOf(module: WebAssembly.Module): WebAssembly.Instance;

  /** A built-in format's program, with its words as a list, in a runtime that can read it from a file. */
  export const precompiled: ((name: string) => { words: number[] } | undefined) | undefined;
}
