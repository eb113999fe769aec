// Builds the package: the WASM core, one bundle per entry point, and the type declarations.
// Usage: node scripts/build.mjs [--checked] [--out FOLDER] [--no-types]
import { chmodSync, copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { compileCore } from "./compile-core.mjs";
import { writeDeclarations } from "./declarations.mjs";
import { formatLiterals } from "./format-literals.mjs";
import { jinjaParser, noticesFor, prebuiltDecoder } from "./libraries.mjs";
import { writeLoaders } from "./loaders.mjs";
import { withPureTopLevel } from "./pure-top-level.mjs";

const { values: flags } = parseArgs({
  options: { checked: { type: "boolean" }, out: { type: "string", default: "." }, "no-types": { type: "boolean" } },
});
const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const MAIN = "bindings/entries/index.ts";
const dist = join(flags.out, "dist");

/** Each export's source is named by its declarations. */
const entryPoints = Object.values(manifest.exports)
  .filter((target) => target.types)
  .map(({ types, default: file }) => ({
    in: types.replace(/^\.\/dist\/types\/(.*)\.d\.ts$/, "$1.ts"),
    out: file.replace(/^\.\/dist\/(.*)\.js$/, "$1"),
  }));

const wasm = await compileCore(flags.checked ? "checked" : "release");
rmSync(dist, { recursive: true, force: true });
const inLoaders = await writeLoaders(wasm, join(dist, "wasm"));
const { metafile } = await build({
  bundle: true,
  format: "esm",
  target: "es2022",
  outdir: dist,
  logLevel: "warning",
  entryPoints: [...entryPoints, { in: "bindings/cli/index.ts", out: "cli" }],
  metafile: true,
  splitting: true,
  // esbuild makes a chunk for each set of entry points that share files, and Node takes nearly a millisecond to load
  // each. With the main entry point in every set, all that the parser needs is one chunk. A user's bundler still drops
  // the parts of it that are not used, which test/runtimes/size.test.ts holds.
  inject: [MAIN],
  chunkNames: "chunks/[hash]",
  platform: "neutral",
  mainFields: ["module", "main"],
  external: ["#wasm", "node:*", "toolsift"],
  plugins: [formatLiterals, jinjaParser, prebuiltDecoder],
});
for (const [file, { inputs }] of Object.entries(metafile.outputs)) {
  // No chunk has side effects, so these imports do nothing but draw a warning each from esbuild and Wrangler.
  const code = readFileSync(file, "utf8").replace(/^import "\.\/(chunks\/)?\w+\.js";\n/gm, "");
  writeFileSync(file, MAIN in inputs ? withPureTopLevel(code) : code);
}
writeFileSync(join(dist, "THIRD-PARTY-LICENSES.txt"), noticesFor(metafile, inLoaders));
chmodSync(join(dist, "cli.js"), 0o755);
if (flags.out !== ".") copyFileSync("package.json", join(flags.out, "package.json"));
const declarations = entryPoints.map((entry) => entry.in.replace(/\.ts$/, ".d.ts"));
if (!flags["no-types"]) writeDeclarations(declarations, join(dist, "types"));
