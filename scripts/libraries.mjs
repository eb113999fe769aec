// Libraries are copied into dist/, since the parts that are used weigh a tenth of their packages. Their licences go
// into one file beside them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const DECODER = "encoding-sniffer";

/** The command's decoder as one ES module. A CommonJS file in the main build would make esbuild wrap all the others. */
const decoder = await build({
  entryPoints: [DECODER],
  bundle: true,
  format: "esm",
  platform: "node",
  write: false,
  metafile: true,
});

export const prebuiltDecoder = {
  name: "prebuilt-decoder",
  setup(bundler) {
    bundler.onResolve({ filter: new RegExp(`^${DECODER}$`) }, ({ path }) => ({ path, namespace: "prebuilt" }));
    bundler.onLoad({ filter: /./, namespace: "prebuilt" }, () => ({ contents: decoder.outputFiles[0].text }));
  },
};

/** Only Jinja's parser is used. The library's own bundle keeps 3 KB of its interpreter through tree shaking. */
export const jinjaParser = {
  name: "jinja-parser",
  setup(bundler) {
    bundler.onResolve({ filter: /^@huggingface\/jinja$/ }, ({ path }) => ({ path, namespace: "jinja" }));
    bundler.onLoad({ filter: /./, namespace: "jinja" }, () => ({
      contents: 'export { tokenize } from "./lexer.ts"; export { parse } from "./parser.ts";',
      resolveDir: "node_modules/@huggingface/jinja/src",
    }));
  },
};

/** The loader's package has no licence file. It is part of this project, which does. */
const LICENSED_WITH = { "@assemblyscript/loader": "node_modules/assemblyscript" };

function notice(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const home = LICENSED_WITH[name] ?? folder;
  const files = readdirSync(home).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file.`);
  const texts = files.map((file) => readFileSync(join(home, file), "utf8").trim());
  return [`${"=".repeat(80)}\n${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** The text of the notices, from esbuild's lists of the files that it read. */
export function noticesFor(...metafiles) {
  const files = [...metafiles, decoder.metafile].flatMap(({ inputs }) => Object.keys(inputs));
  const folders = files.flatMap((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  return `toolsift includes parts of these packages.\n\n${[...new Set(folders)].sort().map(notice).join("\n\n")}\n`;
}
