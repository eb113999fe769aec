import { build } from "esbuild";

const withoutWrites = (key, value) => (key === "writes" ? undefined : value);

/**
 * An esbuild plugin that replaces the formats' sources with the plain literals they evaluate to. The sources share
 * bases through spreads and calls, which a bundler must keep; a literal that nobody imports is dropped. Each
 * format loses its `writes`, which only bindings/formats/written.ts keeps.
 */
export const formatLiterals = {
  name: "format-literals",
  setup(bundler) {
    // The registry's `import *` makes an object that names every format. Through a module of its own, that object
    // lands in the registry's chunk, and not beside the literals, where it would keep them all alive.
    bundler.onResolve({ filter: /^\.\.\/formats\/index\.js$/ }, ({ namespace, resolveDir }) =>
      namespace === "file" ? { path: "all", namespace: "formats", pluginData: resolveDir } : undefined,
    );
    bundler.onLoad({ filter: /^all$/, namespace: "formats" }, ({ pluginData }) => ({
      contents: 'export * from "../formats/index.js";',
      resolveDir: pluginData,
    }));
    bundler.onLoad({ filter: /bindings[\\/]formats[\\/](index|written)\.ts$/ }, async ({ path }) => {
      const { outputFiles } = await build({ entryPoints: [path], bundle: true, format: "esm", write: false });
      const exports = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
      const lines = Object.entries(exports).map(
        ([name, value]) => `export const ${name} = ${JSON.stringify(value, withoutWrites)};`,
      );
      return { contents: lines.join("\n"), loader: "js" };
    });
  },
};
