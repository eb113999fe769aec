// Writes dist/wasm/: one loader for each way that a runtime accepts the core. `imports` in package.json picks one.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { evaluate } from "./evaluate.mjs";

const NOTHING_PRECOMPILED = "export const precompiled = undefined;\n";

/** Hex, since it gzips 15% smaller than base64, which spells the same bytes in three ways. */
const inlineLoader = (hex) => `export default () => {
  const text = "${hex}";
  const bytes = new Uint8Array(text.length / 2);
  // "0" is 48, and "a" is 48 + 39 + 10.
  for (let at = 0; at < text.length; at += 2)
    bytes[at >> 1] = 16 * ((text.charCodeAt(at) - 48) % 39) + ((text.charCodeAt(at + 1) - 48) % 39);
  return bytes;
};
${NOTHING_PRECOMPILED}`;

/**
 * Node itself, and no bundler, sets the condition `node-addons`. There size is free and files can be read, so a built-in
 * format's program comes ready made, which saves a third of the time to the first event. If an install has dropped
 * the file, the format is compiled as it is everywhere else.
 */
const nodeLoader = (base64) => `const core = "${base64}";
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

export async function writeLoaders(wasm, folder) {
  mkdirSync(folder, { recursive: true });
  copyFileSync(wasm, join(folder, "core.wasm"));
  const loaders = {
    inline: inlineLoader(readFileSync(wasm, "hex")),
    workerd: `export { default } from "./core.wasm";\n${NOTHING_PRECOMPILED}`,
    "edge-light": `export { default } from "./core.wasm?module";\n${NOTHING_PRECOMPILED}`,
    node: nodeLoader(readFileSync(wasm, "base64")),
  };
  for (const [name, code] of Object.entries(loaders)) writeFileSync(join(folder, `${name}.js`), code);
  await writePrograms(join(folder, "programs"));
}
