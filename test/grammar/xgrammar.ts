/** xgrammar's npm build, the engine that vLLM and SGLang constrain with. */
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

// It is a UMD file in a module package, so it exports nothing until it is loaded under a CommonJS name.
const require = createRequire(import.meta.url);
const folder = mkdtempSync(join(tmpdir(), "xgrammar-"));
copyFileSync(require.resolve("@mlc-ai/web-xgrammar"), join(folder, "index.cjs"));
const { Grammar, GrammarCompiler, GrammarMatcher, TokenizerInfo } = require(join(folder, "index.cjs"));
rmSync(folder, { recursive: true });

/** Compiles a structural tag or a GBNF text, and gives a function that says whether it allows a whole reply. */
export async function acceptor(grammar) {
  // The one token is the end of the turn, which a matcher takes only after a whole reply.
  const compiler = await GrammarCompiler.createGrammarCompiler(
    await TokenizerInfo.createTokenizerInfo(["<end>"], "raw", false, 1, [0]),
    false,
  );
  const source = await (typeof grammar === "string" ? Grammar.fromEBNF(grammar) : Grammar.fromStructuralTag(grammar));
  const compiled = await compiler.compileGrammar(source);
  const matcher = await GrammarMatcher.createGrammarMatcher(compiled);
  onTestFinished(() => {
    for (const held of [matcher, compiled, source, compiler]) held.dispose();
  });
  return (reply) => {
    matcher.reset();
    return matcher._acceptString(reply) && matcher.acceptToken(0);
  };
}
