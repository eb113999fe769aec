import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

/** Compiles one target of asconfig.json, unless its inputs are unchanged. Returns the binary's path. */
export async function compileCore(target) {
  const wasm = `build/${target}.wasm`;
  const stamp = `${wasm}.inputs`;
  const sources = readdirSync("assembly", { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .sort()
    .map((file) => `assembly/${file}`);
  const hash = createHash("sha256");
  for (const file of [...sources, "asconfig.json", "node_modules/assemblyscript/package.json"])
    hash.update(readFileSync(file));
  const inputs = hash.digest("hex");
  if (existsSync(wasm) && existsSync(stamp) && readFileSync(stamp, "utf8") === inputs) return wasm;

  const { main } = await import("assemblyscript/asc");
  const { error } = await main([...(target === "checked" ? ["assembly/checked.ts"] : []), "--target", target], {
    stdout: process.stdout,
    stderr: process.stderr,
  });
  if (error) throw error;
  writeFileSync(stamp, inputs);
  return wasm;
}
