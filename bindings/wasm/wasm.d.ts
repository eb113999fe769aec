/** The core: its bytes as text, or a compiled module where the runtime refuses to compile bytes. */
declare module "#wasm" {
  const core: string | WebAssembly.Module;
  export default core;
}
