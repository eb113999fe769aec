/** xgrammar's npm build, the engine that vLLM and SGLang constrain with. */
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

// It is a UMD file in a module package, so it exports nothing until it is loaded under a CommonJS name.
const require = createRequire(import.meta.url);
const folder = mkdtempSync(join(tmpdir(), "xgrammar-"));
copyFileSync(require.resolve("@mlc-ai/web-xgrammar"), join(folder, "index.cjs"));
export const { Grammar, GrammarCompiler, GrammarMatcher, TokenizerInfo } = require(join(folder, "index.cjs"));
rmSync(folder, { recursive: true });
