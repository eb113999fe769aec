// Serves the playground on loopback, or writes it to a folder as a static site. Build the package first.
// Usage: node playground/serve.mjs [--port N] [--out FOLDER]
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { build, context, stop } from "esbuild";

/** Each format's models, from the manual's table, whose columns are Name, Aliases and Models. */
function modelsByFormat() {
  const manual = readFileSync(new URL("../docs/formats.md", import.meta.url), "utf8");
  const table = manual.search(/^\| *Name *\| *Aliases *\| *Models\b/m);
  if (table < 0) throw new Error("docs/formats.md has no table of Name, Aliases and Models.");
  const rows = manual.slice(table).matchAll(/^\| *`([^`]+)` *\|[^|]*\|([^|]*)\|/gm);
  return Object.fromEntries(Array.from(rows, ([, name, models]) => [name, models.trim()]));
}

const site = {
  absWorkingDir: import.meta.dirname,
  entryPoints: ["index.html", "main.ts", "style.css"],
  loader: { ".html": "copy" },
  define: { MODELS: JSON.stringify(modelsByFormat()) },
  bundle: true,
  minify: true,
  // Not a module, so that the page also works when opened from disk.
  format: "iife",
  target: "es2022",
  logLevel: "warning",
  // The package's chunks import each other for order alone, which esbuild remarks on outside node_modules.
  logOverride: { "ignored-bare-import": "silent" },
};

async function write(folder) {
  await build({ ...site, outdir: resolve(folder) });
  console.log(`Wrote the playground to ${folder}`);
}

async function serve(port) {
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) <= 65535)) {
    throw new Error(`--port takes a number from 0 to 65535, not "${port}"`);
  }
  const bundler = await context({ ...site, outdir: "site", write: false });
  try {
    await bundler.rebuild();
    const host = "127.0.0.1";
    const server = await bundler.serve({ host, ...(port !== undefined && { port: Number(port) }) });
    // The server runs in esbuild's own process, which can outlive this one.
    for (const signal of ["SIGINT", "SIGTERM"]) {
      process.once(signal, () => stop().then(() => process.kill(process.pid, signal)));
    }
    console.log(`The playground is at http://${host}:${server.port}/`);
  } catch (error) {
    await bundler.dispose();
    throw error;
  }
}

try {
  const { values } = parseArgs({ options: { port: { type: "string" }, out: { type: "string" } } });
  await (values.out === undefined ? serve(values.port) : write(values.out));
} catch (error) {
  console.error(`playground: ${error.message}`);
  process.exitCode = 1;
}
