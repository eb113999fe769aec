/** A stand-in model that goes on from whatever start of its reply the prompt has, and keeps to a grammar. */
import { acceptor } from "../prompt/grammar/xgrammar.ts";
import { setUp } from "./upstreams.ts";

const TURN = "<|im_start|>assistant\n";

/** The GBNF of a request to any kind of server. */
export const grammarOf = (body) =>
  body.grammar ??
  body.response_format?.format.grammar ??
  (body.structured_outputs && JSON.parse(body.structured_outputs.structural_tag).format.grammar);

/** The reply so far, which follows the prompt. */
export const headOf = ({ prompt }) => prompt.slice(prompt.lastIndexOf(TURN) + TURN.length);

/**
 * `wishes` are whole replies. The model writes the first one that goes on from the prompt, that the grammar allows, and
 * that it has not written yet. With `parsesReasoning`, a grammar holds only after `</think>`, as under vLLM's parser.
 */
export function withModel(kind, wishes, { parsesReasoning = false, refusesGrammars = false, ...options } = {}) {
  const gateway = setUp(kind, options);
  const left = [...wishes];
  gateway.replies.shift = async () => {
    const body = gateway.sent.at(-1);
    const [head, grammar] = [headOf(body), grammarOf(body)];
    if (grammar && refusesGrammars) return Response.json({ error: { message: "Bad grammar." } }, { status: 400 });
    const allows = grammar ? await acceptor(grammar) : () => true;
    const freeUpTo = (wish) => (wish.includes("</think>") ? wish.indexOf("</think>") + 8 : Number.POSITIVE_INFINITY);
    const at = left.findIndex((wish) => {
      const from = Math.max(head.length, parsesReasoning ? freeUpTo(wish) : 0);
      return wish.startsWith(head) && (from > wish.length || allows(wish.slice(from)));
    });
    return at < 0 ? "" : left.splice(at, 1)[0].slice(head.length);
  };
  return gateway;
}
