/** Says which calls were read with no schema, and which of their values had their types guessed for lack of one. */
import type { ParseResult, ToolCall } from "../shared/events.js";
import { isObject, tryParse } from "../shared/json.js";
import { findTool, schemaOf, type Tools } from "../tools/definitions.js";
import { type Finding, inWords } from "./findings.js";
import { resultOf, type Trial } from "./trial.js";

function whyNoSchema(name: string, tools: Tools | null | undefined): string | undefined {
  if (!tools) return "no tools were given";
  const tool = findTool(tools, name);
  if (!tool) return "it is not in the tools";
  return schemaOf(tool) ? undefined : "its definition has none that can be read";
}

/** The keys whose values a schema would have made strings, as it would `<zip>10115</zip>` but not `"zip": 10115`. */
function guessedKeys(call: ToolCall, asStrings: ToolCall | undefined): string[] {
  const [guessed, stated] = [tryParse(call.arguments), tryParse(asStrings?.arguments ?? "")];
  if (!isObject(guessed) || !isObject(stated)) return [];
  return Object.keys(guessed).filter((key) => typeof guessed[key] !== "string" && typeof stated[key] === "string");
}

export function missingSchemas(trial: Trial, { toolCalls }: ParseResult): Finding[] {
  const causes = toolCalls.map(({ name }) => whyNoSchema(name, trial.options.tools));
  if (!causes.some(Boolean)) return [];
  const parameters = { additionalProperties: { type: "string" } };
  const tools = Object.fromEntries(toolCalls.map(({ name }) => [name, { parameters }]));
  const asStrings = resultOf(trial, { tools, coerce: false }).toolCalls;
  return toolCalls.flatMap((call, index): Finding[] => {
    if (!causes[index]) return [];
    const keys = guessedKeys(call, asStrings[index]);
    const guess = keys.length > 0 ? ` The type of ${inWords(keys)} was guessed from how the value looks.` : "";
    const message = `No schema applied to ${call.name}: ${causes[index]}.${guess}`;
    return [{ code: guess ? "guessed-types" : "no-schema", message, fixes: [], call: index }];
  });
}
