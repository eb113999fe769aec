import { evaluate } from "./evaluate.mjs";

const { formats, catalog, writtenForms } = await evaluate(`
  export * as formats from "./bindings/format/builtin/index.ts";
  export { catalog } from "./bindings/format/builtin/catalog.ts";
  export { writtenForms } from "./bindings/format/builtin/written.ts";`);
const exported = Object.keys(formats);
// Relatives lie side by side, since gzip looks back only 32 KB.
const likeness = (name) => JSON.stringify([formats[name].calls?.[0].open, formats[name].calls]);
const byLikeness = exported.toSorted((a, b) => (likeness(a) < likeness(b) ? -1 : 1));

function entryLine(name) {
  const { names, json } = catalog.find(({ format }) => format === formats[name]);
  return `export const ${name}Entry = ${JSON.stringify({ names, json })};`;
}

/** The lines that each of these files in bindings/format/builtin/ becomes. */
const MODULES = {
  catalog: [...byLikeness.map(entryLine), `export const catalog = [${exported.map((name) => `${name}Entry`)}];`],
  index: [
    'import * as entries from "./catalog.js";',
    'import { formatIn } from "./catalog-entry.js";',
    ...exported.map((name) => `export const ${name} = /* @__PURE__ */ formatIn(entries.${name}Entry);`),
  ],
  written: [`export const writtenForms = ${JSON.stringify(writtenForms)};`],
};

/**
 * An esbuild plugin that replaces the formats' sources with the plain data they evaluate to. The sources share
 * bases through spreads and calls, which a bundler must keep; plain data that nobody imports is dropped. Each
 * format loses its `writes`, which only bindings/format/builtin/written.ts keeps.
 */
export const formatLiterals = {
  name: "format-literals",
  setup(bundler) {
    // An `import *` makes an object that names every format. Through a module of its own, that object lands in its
    // importer's chunk, and not beside the formats, where it would keep them all alive.
    bundler.onResolve({ filter: /^(\.\.\/)+format\/builtin\/index\.js$/ }, ({ namespace, path, resolveDir }) =>
      namespace === "file" ? { path, namespace: "formats", pluginData: resolveDir } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "formats" }, ({ path, pluginData }) => ({
      contents: `export * from "${path}";`,
      resolveDir: pluginData,
    }));
    for (const [name, lines] of Object.entries(MODULES))
      bundler.onLoad({ filter: new RegExp(`format[\\\\/]builtin[\\\\/]${name}\\.ts$`) }, () => ({
        contents: lines.join("\n"),
      }));
  },
};
