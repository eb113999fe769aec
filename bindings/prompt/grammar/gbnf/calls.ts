/** Rules for the calls of a turn, in one layout. */

import { escapeWord, type Layout } from "../../write/layout.js";
import { endOfName, type Placeholder } from "../../write/placeholders.js";
import { probeCall, readsBack, readsParallel } from "../../write/read-back.js";
import type { ObjectShape } from "../schema/shapes.js";
import { Arguments } from "./arguments.js";
import { isPlain } from "./dialects.js";
import { gapsOf, spelled } from "./gaps.js";
import type { Parameters } from "./parameters.js";
import { choice, type Expression, repeat, sequence, text } from "./rules.js";
import type { Values } from "./values.js";

export interface CallableTool {
  readonly name: string;
  readonly parameters: Parameters;
}

/** Names outside JSON have no escapes, and a few mean something else: `all` is Functionary's word for the user. */
const canName = (name: string, layout: Layout): boolean =>
  isPlain(name, []) && readsBack([probeCall(layout, name)], layout);

/** A call with no body gives no key, and one with a raw body gives its one key, as any string. */
function canGive({ properties, other }: ObjectShape, { syntax }: Layout): boolean {
  if (syntax && syntax.type !== "raw") return true;
  const value = properties.find(({ key }) => key === syntax?.key)?.value ?? other;
  const takesText = !syntax || !!value?.shapes.some(({ kind }) => kind === "string");
  return takesText && properties.every(({ key, required }) => !required || key === syntax?.key);
}

export const canCall = ({ name, parameters }: CallableTool, layout: Layout): boolean =>
  canName(name, layout) && parameters.shapes.some((shape) => canGive(shape, layout));

function idOf({ format: { generatedId } }: Layout): Expression {
  if (!generatedId) return repeat("[a-zA-Z0-9_-]", 1, 64);
  return sequence(text(generatedId.prefix), repeat("[a-zA-Z0-9]", generatedId.length, generatedId.length));
}

const counterOf = (layout: Layout) => (kind: Placeholder) => (kind === "id" ? idOf(layout) : repeat("[0-9]", 1, 6));

/** One of `tools`, in `part` of the layout's call. `start` is the part before that. */
function toolRule(values: Values, layout: Layout, tools: readonly CallableTool[], start: string, part: string) {
  const body = new Arguments(values, layout);
  const options = tools.map(({ name, parameters }) =>
    spelled(values.rules, part, (kind, before) => {
      if (kind === "name") return text(escapeWord(name, start + before, layout));
      return kind === "arguments" ? body.rule(parameters) : counterOf(layout)(kind);
    }),
  );
  return values.rules.named("tool", choice(options));
}

/** A call that has been begun: from the start of its name, or from the end, to its last closer. */
export function restOfCallRule(values: Values, layout: Layout, tools: readonly CallableTool[], hasName: boolean) {
  const { call } = gapsOf(layout);
  const at = hasName ? endOfName(call) : call.indexOf("{name}");
  // A prompt never ends in a space, so the model writes any that precedes the name.
  const space = !hasName && layout.call.includes(" {name}") ? text(" ") : "";
  return sequence(space, toolRule(values, layout, tools, call.slice(0, at), call.slice(at)));
}

/** `tools` are at least one, and the layout can call each. */
export function callsRule(
  values: Values,
  layout: Layout,
  tools: readonly CallableTool[],
  parallel: boolean,
): Expression {
  const { rules } = values;
  const { open, call, between, close } = gapsOf(layout);
  const counter = counterOf(layout);
  // Only the part from the first of the name and arguments to the last differs between tools.
  const [, start = "", middle = "", end = ""] =
    /^(.*?)(\{(?:name|arguments)\}(?:.*\{(?:name|arguments)\})?)(.*)$/s.exec(call) ?? [];
  const tool = toolRule(values, layout, tools, start, middle);
  const one = rules.named("call", sequence(spelled(rules, start, counter), tool, spelled(rules, end, counter)));
  const more = parallel && readsParallel(layout) ? repeat(sequence(spelled(rules, between), one)) : "";
  return rules.named("calls", sequence(spelled(rules, open), one, more, spelled(rules, close)));
}
