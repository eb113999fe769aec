// What the process holds after garbage collection. WASM memories are found by watching instances being made.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

const memories = [];
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(Instance, parameters) {
    const instance = new Instance(...parameters);
    memories.push(new WeakRef(instance.exports.memory));
    return instance;
  },
});

/** In bytes. `heap` includes array buffers. */
export async function memoryHeld() {
  assert.ok(memories.length > 0, "No WASM instance was seen, so its memory would go uncounted.");
  // Weak references and finalisers let go only between turns of the event loop.
  for (let pass = 0; pass < 3; pass++) {
    await sleep(10);
    globalThis.gc();
  }
  const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
  const wasm = memories.reduce((sum, memory) => sum + (memory.deref()?.buffer.byteLength ?? 0), 0);
  return { heap: heapUsed + arrayBuffers, wasm, resident: rss };
}
