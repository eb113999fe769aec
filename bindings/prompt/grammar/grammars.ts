/** A request's grammar, in the form that each server takes. All of them are one set of rules. */

import type { Layout } from "../write/layout.js";
import { callOpeners } from "./gbnf/hazards.js";
import { Reply } from "./gbnf/reply.js";
import { type GrammarOptions, type Request, requestOf } from "./request.js";

/** For vLLM's `structured_outputs.structural_tag`, as JSON text, and for SGLang's `response_format`. */
export interface StructuralTag {
  type: "structural_tag";
  format: { type: "grammar"; grammar: string };
}

/** Fields to spread into a request to llama.cpp's `/completion`. */
export interface LazyGbnf {
  grammar: string;
  /** `false` where the grammar must hold from the reply's start. */
  grammar_lazy: boolean;
  /** Type 1 is a word. */
  grammar_triggers: { type: 1; value: string }[];
  /** The markers that the server must not strip from its output. */
  preserved_tokens: string[];
}

function print(reply: Reply, root: string, { budget, onWarning }: Request): string {
  const grammar = reply.rules.print(root);
  for (const warning of budget.warnings.values()) onWarning?.(warning);
  return grammar;
}

function wholeGrammar(request: Request): string {
  const reply = new Reply(request);
  return print(reply, reply.whole(), request);
}

/** A grammar for llama.cpp, whose rule `root` is the whole reply before its end of turn. */
export const toGbnf = (options: GrammarOptions): string => wholeGrammar(requestOf(options));

/** `toGbnf` for a caller that checks each call, and would rather allow too much than alter a file that has markup. */
export const toCheckedGbnf = (options: GrammarOptions): string =>
  wholeGrammar({ ...requestOf(options), isChecked: true });

/**
 * The same grammar for vLLM and SGLang. It is one `grammar` node, because the others cannot keep every marker out of a
 * value in all versions of xgrammar, and its `json_schema` node fails a request on a keyword that it does not know.
 */
export const toStructuralTag = (options: GrammarOptions): StructuralTag => ({
  type: "structural_tag",
  format: { type: "grammar", grammar: toGbnf(options) },
});

/** The marker that the layout's calls start with, if it opens a call wherever it stands. */
function triggerOf({ open = "", call, format }: Layout): string | undefined {
  return callOpeners(format).find((opener) => (open + call).trimStart().startsWith(opener));
}

/** Whether the reply is free up to its first opener, and that opener is sure to start a call. */
function mayBeLazy({ writing: { format, layouts, messages }, needsCall, answer, reasoning }: Request): boolean {
  const mayDraftCalls = reasoning && !!format.reasoning?.length && !format.callsInReasoning;
  return !needsCall && !answer && !messages && !mayDraftCalls && !!layouts[0] && !!triggerOf(layouts[0]);
}

/**
 * A grammar that llama.cpp applies only once the model opens a call, so that text costs nothing to check. Where that
 * would not hold the reply to the request, the grammar is that of `toGbnf`.
 */
export function toLazyGbnf(options: GrammarOptions): LazyGbnf {
  const request = requestOf(options);
  const { format, layouts } = request.writing;
  const reply = mayBeLazy(request) ? new Reply(request, layouts.filter(triggerOf)) : undefined;
  const root = reply?.fromCalls();
  const triggers = root ? [...new Set(layouts.flatMap((layout) => triggerOf(layout) ?? []))] : [];
  return {
    grammar: reply && root ? print(reply, root, request) : wholeGrammar(request),
    grammar_lazy: triggers.length > 0,
    grammar_triggers: triggers.map((value) => ({ type: 1, value })),
    // The server refuses a trigger that is one token and is not preserved.
    preserved_tokens: [...new Set([...(format.specialTokens ?? []), ...triggers])],
  };
}
