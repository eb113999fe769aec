// Writes dist/wasm/: one loader for each way that a runtime accepts the core. `imports` in package.json picks one.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { evaluate } from "./evaluate.mjs";

/** What the loaders that get bundled have in common. */
const LEAN = `export const instanceOf = (module) => new WebAssembly.Instance(module);
export const precompiled = undefined;
`;

/**
 * Bytes 0 to 87 are the characters "#" to "z". A "{" in front adds 88, and a "|" adds 176. Equal bytes are then equal
 * text, so it gzips nearly as well as the binary does. Base64 gzips a third larger.
 */
const asText = (bytes) =>
  Array.from(bytes, (byte) => ["", "{", "|"][Math.floor(byte / 88)] + String.fromCharCode(35 + (byte % 88))).join("");

const inlineLoader = (bytes) => `export default () => {
  const text = ${JSON.stringify(asText(bytes))};
  const bytes = new Uint8Array(${bytes.length});
  for (let from = 0, to = 0; from < text.length; to++) {
    const code = text.charCodeAt(from++);
    bytes[to] = (code > 122 ? 88 * (code - 122) + text.charCodeAt(from++) : code) - 35;
  }
  return bytes;
};
${LEAN}`;

/**
 * Node itself, and no bundler, sets the condition `node-addons`. There size is free and files can be read, so a built-in
 * format's program comes ready made, which saves a third of the time to the first event. If an install has dropped
 * the file, the format is compiled as it is everywhere else. AssemblyScript's loader reports the checked build's
 * failed assertions.
 */
const nodeLoader = (base64) => `import { instantiateSync } from "@assemblyscript/loader";
export const instanceOf = (module) => instantiateSync(module).instance;

const core = "${base64}";
export default () => globalThis.Buffer?.from(core, "base64") ?? Uint8Array.from(atob(core), (byte) => byte.charCodeAt(0));

export function precompiled(name) {
  try {
    return JSON.parse(process.getBuiltinModule("fs").readFileSync(new URL(\`programs/\${name}.json\`, import.meta.url), "utf8"));
  } catch {
    return undefined;
  }
}
`;

async function writePrograms(folder) {
  const { catalog, CompiledFormat } = await evaluate(`
    export { catalog } from "./bindings/format/builtin/catalog.ts";
    export { CompiledFormat } from "./bindings/parser/compiler/index.ts";`);
  mkdirSync(folder);
  for (const { format } of catalog) {
    const program = new CompiledFormat(format).program(true);
    writeFileSync(join(folder, `${format.name}.json`), JSON.stringify({ ...program, words: [...program.words] }));
  }
}

/** Returns esbuild's list of the files that it copied in. */
export async function writeLoaders(wasm, folder) {
  mkdirSync(folder, { recursive: true });
  copyFileSync(wasm, join(folder, "core.wasm"));
  const loaders = {
    inline: inlineLoader(readFileSync(wasm)),
    workerd: `export { default } from "./core.wasm";\n${LEAN}`,
    "edge-light": `export { default } from "./core.wasm?module";\n${LEAN}`,
  };
  for (const [name, code] of Object.entries(loaders)) writeFileSync(join(folder, `${name}.js`), code);
  await writePrograms(join(folder, "programs"));
  const stdin = { contents: nodeLoader(readFileSync(wasm, "base64")), resolveDir: "." };
  const outfile = join(folder, "node.js");
  return (await build({ stdin, outfile, bundle: true, format: "esm", platform: "neutral", metafile: true })).metafile;
}
