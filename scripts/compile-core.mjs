import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

/**
 * Inlines each function that has one caller, which AssemblyScript does only for short ones, and Node 20 not at all.
 * It saves a twentieth of a short call's time, and some size.
 */
async function inlined(bytes) {
  const { default: binaryen } = await import("assemblyscript/binaryen");
  const { Features } = binaryen;
  const module = binaryen.readBinary(bytes);
  module.setFeatures(
    Features.SIMD128 |
      Features.BulkMemory |
      Features.BulkMemoryOpt |
      Features.SignExt |
      Features.NontrappingFPToInt |
      Features.MutableGlobals,
  );
  binaryen.setOptimizeLevel(3);
  binaryen.setShrinkLevel(0);
  binaryen.setOneCallerInlineMaxSize(100_000);
  binaryen.setFlexibleInlineMaxSize(20);
  binaryen.setAllowInliningFunctionsWithLoops(false);
  module.optimize();
  return module.emitBinary();
}

/** Compiles one target of asconfig.json, unless its inputs are unchanged. Returns the binary's path. */
export async function compileCore(target) {
  const wasm = `build/${target}.wasm`;
  const stamp = `${wasm}.inputs`;
  const sources = readdirSync("assembly", { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .sort()
    .map((file) => `assembly/${file}`);
  const hash = createHash("sha256");
  for (const file of [
    ...sources,
    "asconfig.json",
    "scripts/compile-core.mjs",
    "node_modules/assemblyscript/package.json",
  ])
    hash.update(readFileSync(file));
  const inputs = hash.digest("hex");
  if (existsSync(wasm) && existsSync(stamp) && readFileSync(stamp, "utf8") === inputs) return wasm;

  const { main } = await import("assemblyscript/asc");
  const { error } = await main([...(target === "checked" ? ["assembly/checked.ts"] : []), "--target", target], {
    stdout: process.stdout,
    stderr: process.stderr,
  });
  if (error) throw error;
  if (target === "release") writeFileSync(wasm, await inlined(readFileSync(wasm)));
  writeFileSync(stamp, inputs);
  return wasm;
}
