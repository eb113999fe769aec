/** Calls to OpenAI's `custom` tools. The model writes one string argument, and the client is given that text alone. */
import { isObject, tryParse } from "../shared/json.js";
import { CUSTOM_INPUT, findTool, type Tools } from "../tools/definitions.js";

export function customCalls(tools: Tools) {
  const isCustom = (name: string) => findTool(tools, name)?.kind === "custom";
  return {
    /** A wire must hold these calls. Free text always parses, so nothing could mark half a patch as broken. */
    isCustom,
    contentFor: (name: string, json: string) => (isCustom(name) ? customInput(json) : json),
  };
}

/** A custom tool's text: `{"input": "…"}`, or the only argument under another name, as in `{"patch": "…"}`. */
function customInput(json: string): string | undefined {
  const members = tryParse(json);
  if (!isObject(members)) return undefined;
  const values = Object.values(members);
  const input = values.length === 1 ? values[0] : members[CUSTOM_INPUT];
  return typeof input === "string" ? input : undefined;
}
