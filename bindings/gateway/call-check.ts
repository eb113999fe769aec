/** Checks a finished call against the request, on a server where no grammar could hold the model to it. */
import * as z from "zod";
import { RequestError, type Tool } from "../protocols/conversation.js";
import { describe } from "../shared/errors.js";
import type { ToolCall } from "../shared/events.js";
import { isObject } from "../shared/json.js";

/** Says what is wrong with a complete call, if anything is. */
export type CallCheck = (call: ToolCall) => string | undefined;

/** `isSubset`: the request declares further tools, which `tool_choice` does not allow. */
export function callCheck(callable: readonly Tool[], isSubset: boolean): CallCheck | undefined {
  const schemas = new Map(callable.map((tool) => [tool.name, tool.strict ? validatorOf(tool) : undefined]));
  if (!isSubset && !callable.some((tool) => tool.strict)) return undefined;
  return ({ name, arguments: json }) => {
    if (isSubset && !schemas.has(name)) return "tool_choice does not allow this tool";
    const fits = schemas.get(name)?.safeParse(JSON.parse(json)).success ?? true;
    return fits ? undefined : "the arguments do not fit the strict tool's schema";
  };
}

function validatorOf({ name, parameters = {} }: Tool): z.ZodType {
  const refuse = (reason: string) =>
    new RequestError("tools", `strict cannot be kept for ${describe(name)} on a server with no grammars: ${reason}.`);
  // A client's regular expression could take for ever, and stall every other stream.
  if (holdsPattern(parameters)) throw refuse("its schema has a pattern");
  try {
    return z.fromJSONSchema(parameters);
  } catch {
    throw refuse("its schema cannot be checked");
  }
}

function holdsPattern(schema: unknown): boolean {
  if (isObject(schema) && (typeof schema.pattern === "string" || "patternProperties" in schema)) return true;
  return typeof schema === "object" && schema !== null && Object.values(schema).some(holdsPattern);
}
