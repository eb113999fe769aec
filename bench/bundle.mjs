// Bundles source text against the built package, as a user's bundler would.
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const FOLDER = new URL("../build/bench/", import.meta.url);

/** Paths in `contents` are relative to bench/. */
export async function bundle(contents, options) {
  const stdin = { contents, resolveDir: fileURLToPath(new URL(".", import.meta.url)) };
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    format: "esm",
    write: false,
    logLevel: "error",
    ...options,
  });
  return outputFiles[0].text;
}

/** Writes a module under build/, and returns the URL to import. */
export function saveModule(name, code) {
  const file = new URL(`${name}.mjs`, FOLDER);
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(file, code);
  return file.href;
}
