/** The grammars that the gateway sends. An agent asks for the same ones on every turn, so the latest are kept. */
import type { Format } from "../../format/types.js";
import { toCheckedGbnf } from "../../prompt/grammar/grammars.js";
import { answerGrammar, type MadeGrammar, restOfCallGrammar } from "../../prompt/grammar/late.js";
import type { GrammarOptions } from "../../prompt/grammar/request.js";
import type { Layout } from "../../prompt/write/layout.js";
import { writingOf } from "../../prompt/write/writing.js";
import type { ListedTool } from "../../tools/list.js";

/** For each format, in the characters of keys and grammars. */
const MOST_KEPT = 2_000_000;

interface Kept {
  size: number;
  /** The one used longest ago comes first. */
  grammars: Map<string, MadeGrammar>;
}

const byFormat = new WeakMap<Format, Kept>();

const sizeOf = (key: string, { grammar = "" }: MadeGrammar) => key.length + grammar.length;

function cached(format: Format, inputs: unknown, make: () => MadeGrammar): MadeGrammar {
  const kept: Kept = byFormat.get(format) ?? { size: 0, grammars: new Map() };
  byFormat.set(format, kept);
  const key = JSON.stringify(inputs);
  const made = kept.grammars.get(key) ?? make();
  if (!kept.grammars.delete(key)) kept.size += sizeOf(key, made);
  kept.grammars.set(key, made);
  for (const [oldKey, old] of kept.grammars) {
    if (kept.size <= MOST_KEPT) break;
    kept.grammars.delete(oldKey);
    kept.size -= sizeOf(oldKey, old);
  }
  return made;
}

/** The whole reply, for a server that compiles nothing. */
export function forReply(format: Format, options: Omit<GrammarOptions, "format">): MadeGrammar {
  return cached(format, ["reply", options], () => {
    const warnings: MadeGrammar["warnings"] = [];
    return { grammar: toCheckedGbnf({ ...options, format, onWarning: (warning) => warnings.push(warning) }), warnings };
  });
}

export function forRestOfCall(format: Format, layouts: Layout[], tools: readonly ListedTool[], hasName: boolean) {
  const numbers = layouts.map((layout) => writingOf(format).layouts.indexOf(layout));
  const schemas = tools.map(({ name, kind, parameters }) => [name, kind, parameters]);
  return cached(format, ["call", numbers, hasName, schemas], () => restOfCallGrammar(layouts, tools, hasName));
}

export const forAnswer = (format: Format, schema: object): MadeGrammar =>
  cached(format, ["answer", schema], () => answerGrammar(schema));
