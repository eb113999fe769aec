/** The options of a grammar, and their check. */
import { callback, checkOptionNames, choice, flag, invalidOption } from "../../shared/checks.js";
import { describe, ToolsiftError } from "../../shared/errors.js";
import { isObject, type JsonObject } from "../../shared/json.js";
import { findTool, type Tools } from "../../tools/definitions.js";
import { jsonSchemaOf } from "../../tools/json-schema.js";
import { type ListedTool, listTools } from "../../tools/list.js";
import { mainLayout, type Writing } from "../write/writing.js";
import type { CallableTool } from "./gbnf/calls.js";
import { parametersOf } from "./gbnf/parameters.js";
import { PROMPT_OPTIONS, type PromptOptions, startOf } from "./options.js";
import { Budget, type GrammarWarning } from "./schema/budget.js";
import { Schema } from "./schema/schema.js";
import { ANY, type Value } from "./schema/shapes.js";

export interface GrammarOptions extends PromptOptions {
  tools?: Tools | null | undefined;
  /** Whether the reply may hold calls, must, must call this tool, or may not. Default: `"auto"`. */
  toolChoice?: "auto" | "required" | "none" | { name: string } | null | undefined;
  /** `false` allows one call at most. */
  parallelCalls?: boolean | undefined;
  /** `false` allows no reasoning, unless the prompt opened it. */
  reasoning?: boolean | undefined;
  /** `"any"` constrains the markup and the tool's name, and leaves keys and values free. Default: `"schema"`. */
  arguments?: "schema" | "any" | undefined;
  /** A JSON Schema. The reply's text is then one JSON value that fits it. */
  answerSchema?: object | null | undefined;
  /** Hears where the grammar allows more, or less, than a schema does. */
  onWarning?: ((warning: GrammarWarning) => void) | undefined;
}

const OPTIONS = {
  ...PROMPT_OPTIONS,
  tools: true,
  toolChoice: true,
  parallelCalls: true,
  reasoning: true,
  arguments: true,
  answerSchema: true,
  onWarning: true,
};

/** A grammar must name every tool, so no loosening could bound its size. */
const MOST_TOOLS = 2048;
const MOST_NAME_CHARACTERS = 64 * MOST_TOOLS;

export interface Request {
  readonly writing: Writing;
  /** Those that the reply may call. */
  readonly tools: readonly CallableTool[];
  readonly needsCall: boolean;
  readonly parallelCalls: boolean;
  readonly reasoning: boolean;
  readonly startInReasoning: boolean;
  readonly answer: Value | undefined;
  /** The caller checks each call, so a value may contain markup that the parser might end it at. */
  readonly isChecked?: boolean;
  readonly budget: Budget;
  readonly onWarning: GrammarOptions["onWarning"];
}

/** The tools that `toolChoice` leaves, by the name that the model writes. Of two with one name, the first counts. */
function chosenTools({ tools, toolChoice }: GrammarOptions, budget: Budget): ListedTool[] {
  const all = listTools(tools ?? [], (warning) => budget.warn(warning));
  if (isObject(toolChoice)) {
    const { name } = toolChoice;
    if (typeof name !== "string") throw invalidOption("toolChoice.name", "a tool's name", name);
    const definition = findTool(tools ?? [], name)?.definition;
    const tool = all.find((each) => each.name === name) ?? all.find((each) => each.definition === definition);
    if (!tool) throw new ToolsiftError("invalid-option", `toolChoice names ${describe(name)}, which is not in tools`);
    return [tool];
  }
  const mode = choice("toolChoice", toolChoice, ["auto", "required", "none"]);
  if (mode === "none") return [];
  if (mode === "required" && all.length === 0)
    throw new ToolsiftError("invalid-option", 'toolChoice is "required", but there are no tools');
  if (all.length > MOST_TOOLS || all.reduce((sum, { name }) => sum + name.length, 0) > MOST_NAME_CHARACTERS)
    throw new ToolsiftError(
      "invalid-tools",
      `A grammar takes at most ${MOST_TOOLS} tools, with ${MOST_NAME_CHARACTERS} characters in all their names`,
    );
  return all.filter((tool, at) => all.findIndex(({ name }) => name === tool.name) === at);
}

export function answerOf(given: unknown, budget: Budget): Value | undefined {
  if (given === undefined || given === null) return undefined;
  if (typeof given !== "object" && typeof given !== "function")
    throw invalidOption("answerSchema", "a JSON Schema", given);
  const schema: JsonObject | undefined = jsonSchemaOf(given);
  if (!schema)
    budget.warn({ code: "unreadable-schema", message: "answerSchema cannot be read, so any JSON is allowed." });
  return schema ? new Schema(schema, "answer", -1, budget).root : ANY;
}

export function requestOf(options: GrammarOptions): Request {
  checkOptionNames(options, OPTIONS);
  const { writing, startInReasoning } = startOf(options);
  const budget = new Budget();
  const needsCall = options.toolChoice === "required" || isObject(options.toolChoice);
  const isFree = choice("arguments", options.arguments, ["schema", "any"]) === "any";

  const answer = needsCall ? undefined : answerOf(options.answerSchema, budget);
  const chosen = chosenTools(options, budget);
  if (chosen.length > 0) mainLayout(writing);
  return {
    writing,
    tools: chosen.map((tool, id) => ({ name: tool.name, parameters: parametersOf(tool, id, isFree, budget) })),
    needsCall,
    parallelCalls: flag("parallelCalls", options.parallelCalls, true),
    reasoning: flag("reasoning", options.reasoning, true) || startInReasoning,
    startInReasoning,
    answer,
    budget,
    onWarning: callback("onWarning", options.onWarning),
  };
}
