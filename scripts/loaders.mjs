// Writes dist/wasm/: one loader for each way that a runtime accepts the core. `imports` in package.json picks one.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { evaluate } from "./evaluate.mjs";

const NOTHING_PRECOMPILED = "export const precompiled = undefined;\n";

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
    inline: inlineLoader(readFileSync(wasm)),
    workerd: `export { default } from "./core.wasm";\n${NOTHING_PRECOMPILED}`,
    "edge-light": `export { default } from "./core.wasm?module";\n${NOTHING_PRECOMPILED}`,
    node: nodeLoader(readFileSync(wasm, "base64")),
  };
  for (const [name, code] of Object.entries(loaders)) writeFileSync(join(folder, `${name}.js`), code);
  await writePrograms(join(folder, "programs"));
}
