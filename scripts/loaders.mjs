// Writes dist/wasm/: one loader for each way that a runtime accepts the core. `imports` in package.json picks one.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { evaluate } from "./evaluate.mjs";

/**
 * One character for each byte, which gzips 3 KB smaller than base64. Adding 41 makes the commonest bytes printable;
 * `bytesOf` in bindings/parser/wasm/instance.ts takes it away.
 */
const asText = (bytes) =>
  Buffer.from(bytes.map((byte) => byte + 41))
    .toString("latin1")
    .replace(/[^ -~]|["\\]/g, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`);

const NOTHING_PRECOMPILED = "export const precompiled = undefined;\n";

/**
 * Node itself, and no bundler, sets the condition `node-addons`. There size is free and files can be read, so a built-in
 * format's program comes ready made, which saves a third of the time to the first event. If an install has dropped
 * the file, the format is compiled as it is everywhere else.
 */
const nodeLoader = (bytes) => `const core = "${bytes.toString("base64")}";
export default globalThis.Buffer?.from(core, "base64") ?? Uint8Array.from(atob(core), (byte) => byte.charCodeAt(0));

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

export async function writeLoaders(wasm, smallWasm, folder) {
  mkdirSync(folder, { recursive: true });
  copyFileSync(wasm, join(folder, "core.wasm"));
  const loaders = {
    inline: `export default "${asText(readFileSync(smallWasm))}";\n${NOTHING_PRECOMPILED}`,
    workerd: `export { default } from "./core.wasm";\n${NOTHING_PRECOMPILED}`,
    "edge-light": `export { default } from "./core.wasm?module";\n${NOTHING_PRECOMPILED}`,
    node: nodeLoader(readFileSync(wasm)),
  };
  for (const [name, code] of Object.entries(loaders)) writeFileSync(join(folder, `${name}.js`), code);
  await writePrograms(join(folder, "programs"));
}
