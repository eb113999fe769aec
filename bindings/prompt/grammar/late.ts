/**
 * Small grammars that start in the middle of a reply, once its reasoning and prose have been written. They need no
 * rules for those, which are what makes a grammar slow to compile. Their results must still be checked.
 */
import type { ListedTool } from "../../tools/list.js";
import { type Layout, writeInLayout } from "../write/layout.js";
import { probeCall, read } from "../write/read-back.js";
import { writingOf } from "../write/writing.js";
import { canCall, restOfCallRule } from "./gbnf/calls.js";
import { jsonDialect } from "./gbnf/dialects.js";
import { gapsOf, spelled } from "./gbnf/gaps.js";
import { parametersOf } from "./gbnf/parameters.js";
import { characters, choice, type Expression, optional, Rules, repeat, sequence, text } from "./gbnf/rules.js";
import { Values } from "./gbnf/values.js";
import { answerOf } from "./request.js";
import { Budget, type GrammarWarning } from "./schema/budget.js";
import { ANY } from "./schema/shapes.js";

export interface MadeGrammar {
  /** Absent where the format cannot write what was asked for. */
  grammar: string | undefined;
  warnings: GrammarWarning[];
}

const made = ({ rules, budget }: Values, roots: readonly Expression[]): MadeGrammar => ({
  grammar: roots.length > 0 ? rules.print(choice(roots)) : undefined,
  warnings: [...budget.warnings.values()],
});

/** A further call, or the end of the calls. From there on the model is free, wherever text leaves the call whole. */
function afterCall(rules: Rules, layout: Layout): Expression {
  const { between, close } = gapsOf(layout);
  const anything = rules.named("anything", repeat(characters(["\0"], true)));
  const probe = [probeCall(layout)];
  const [call] = read(`${writeInLayout(probe, layout)} and so on`, probe, layout.format).toolCalls;
  const takesText = call?.status === "complete" && !call.arguments.includes("so on");
  if (takesText && !layout.close) return anything;
  const end = takesText ? anything : optional(text(writingOf(layout.format).end ?? ""));
  return choice([sequence(spelled(rules, close), end), sequence(spelled(rules, between), anything)]);
}

/** The rest of a call to one of `tools`, in one of `layouts`, and whatever follows it. */
export function restOfCallGrammar(layouts: readonly Layout[], tools: readonly ListedTool[], hasName: boolean) {
  const sortsKeys = layouts.some(({ sortKeys }) => sortKeys);
  const values = new Values(new Rules(), new Budget(), sortsKeys, true);
  const all = tools.map((tool, id) => ({ name: tool.name, parameters: parametersOf(tool, id, false, values.budget) }));
  const roots = layouts.flatMap((layout) => {
    const callable = all.filter((tool) => canCall(tool, layout));
    if (callable.length === 0) return [];
    return sequence(restOfCallRule(values, layout, callable, hasName), afterCall(values.rules, layout));
  });
  return made(values, roots);
}

/** One JSON value that fits `schema`. */
export function answerGrammar(schema: object): MadeGrammar {
  const values = new Values(new Rules(), new Budget(), false, true);
  const { rules, budget } = values;
  const json = values.literal(answerOf(schema, budget) ?? ANY, jsonDialect(rules));
  return made(values, [sequence(rules.space, json, rules.space)]);
}
