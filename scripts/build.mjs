// Builds the package: the WASM core, one bundle per entry point, and the type declarations.
// Usage: node scripts/build.mjs [--checked] [--out FOLDER] [--no-types]
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { compileCore } from "./compile-core.mjs";
import { formatLiterals } from "./format-literals.mjs";

const { values: flags } = parseArgs({
  options: { checked: { type: "boolean" }, out: { type: "string", default: "." }, "no-types": { type: "boolean" } },
});
const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const dist = join(flags.out, "dist");

/** Each export's source is named by its declarations. */
const entryPoints = Object.values(manifest.exports)
  .filter((target) => target.types)
  .map(({ types, default: file }) => ({
    in: types.replace(/^\.\/dist\/types\/(.*)\.d\.ts$/, "$1.ts"),
    out: file.replace(/^\.\/dist\/(.*)\.js$/, "$1"),
  }));

/**
 * One character for each byte, which gzips 3 KB smaller than base64. Adding 41 makes the commonest bytes printable;
 * `bytesOf` in bindings/wasm/instance.ts takes it away.
 */
const asText = (bytes) =>
  Buffer.from(bytes.map((byte) => byte + 41))
    .toString("latin1")
    .replace(/[^ -~]|["\\]/g, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`);

/** One loader per way that a runtime accepts WASM; `imports` in package.json picks among them. */
function writeLoaders(wasm) {
  const folder = join(dist, "wasm");
  mkdirSync(folder, { recursive: true });
  copyFileSync(wasm, join(folder, "core.wasm"));
  writeFileSync(join(folder, "inline.js"), `export default "${asText(readFileSync(wasm))}";\n`);
  writeFileSync(join(folder, "workerd.js"), 'export { default } from "./core.wasm";\n');
  writeFileSync(join(folder, "edge-light.js"), 'export { default } from "./core.wasm?module";\n');
}

const wasm = await compileCore(flags.checked ? "checked" : "release");
rmSync(dist, { recursive: true, force: true });
writeLoaders(wasm);
const { metafile } = await build({
  bundle: true,
  format: "esm",
  target: "es2022",
  charset: "utf8",
  outdir: dist,
  logLevel: "warning",
  entryPoints: [...entryPoints, { in: "bindings/cli/index.ts", out: "cli" }],
  metafile: true,
  splitting: true,
  chunkNames: "chunks/[hash]",
  platform: "neutral",
  mainFields: ["module", "main"],
  external: ["#wasm", "node:*", "toolsift", ...Object.keys(manifest.dependencies)],
  plugins: [formatLiterals],
});
// No chunk has side effects, so these imports do nothing but draw a warning each from esbuild and Wrangler.
for (const file of Object.keys(metafile.outputs))
  writeFileSync(file, readFileSync(file, "utf8").replace(/^import "\.\/(chunks\/)?\w+\.js";\n/gm, ""));
chmodSync(join(dist, "cli.js"), 0o755);
if (flags.out !== ".") copyFileSync("package.json", join(flags.out, "package.json"));
if (!flags["no-types"])
  execFileSync(
    process.execPath,
    ["node_modules/typescript/bin/tsc", "--emitDeclarationOnly", "--outDir", join(dist, "types")],
    {
      stdio: "inherit",
    },
  );
