/** xgrammar's npm build, the engine that vLLM and SGLang constrain with. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";

// It is a UMD file in a module package, so importing it gives nothing.
const file = resolve("node_modules/@mlc-ai/web-xgrammar/lib/index.js");
export const xgrammar = {};
new Function("exports", "module", "require", "__filename", "__dirname", readFileSync(file, "utf8"))(
  xgrammar,
  {},
  createRequire(file),
  file,
  dirname(file),
);
