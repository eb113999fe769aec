/** Asks xgrammar what a grammar allows. */
import { onTestFinished } from "vitest";
import { Grammar, GrammarCompiler, GrammarMatcher, TokenizerInfo } from "../../support/xgrammar.mjs";

/** Throws unless xgrammar can read the GBNF text. */
export async function assertReadable(grammar) {
  (await Grammar.fromEBNF(grammar)).dispose();
}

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
