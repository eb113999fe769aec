/** Refuses a misspelt option, which would otherwise change a prompt or a grammar in silence. */
import { invalidOption } from "../shared/checks.js";
import { ToolsiftError } from "../shared/errors.js";
import { isObject } from "../shared/json.js";

export function checkOptions(options: unknown, known: readonly string[]): void {
  if (!isObject(options)) throw invalidOption("options", "an object", options);
  const unknown = Object.keys(options).find((name) => options[name] !== undefined && !known.includes(name));
  if (unknown !== undefined)
    throw new ToolsiftError("invalid-option", `${unknown} is unknown; the options are ${known.join(", ")}`);
}
