/** The settings that a response object repeats from its request. Open Responses requires every one of them. */
import { isObject, type JsonObject } from "../../shared/json.js";
import { fieldsOf } from "./items.js";

/** What stands for a setting that the request leaves out. */
const DEFAULTS: JsonObject = {
  instructions: null,
  previous_response_id: null,
  tool_choice: "auto",
  parallel_tool_calls: true,
  truncation: "disabled",
  temperature: 1,
  top_p: 1,
  presence_penalty: 0,
  frequency_penalty: 0,
  top_logprobs: 0,
  max_output_tokens: null,
  max_tool_calls: null,
  service_tier: "default",
  metadata: {},
  safety_identifier: null,
  prompt_cache_key: null,
};

/** As fields of a JSON object, without its braces. */
export function echoOf(request: JsonObject): string {
  const { tools, text, reasoning } = request;
  const plain: Record<string, unknown> = { ...DEFAULTS };
  for (const name in plain) plain[name] = request[name] ?? plain[name];
  const others = {
    tools: Array.isArray(tools) ? tools.map(wholeTool) : [],
    text: wholeText(isObject(text) ? text : {}),
    reasoning: isObject(reasoning) ? { effort: null, summary: null, ...reasoning } : null,
    // These say what was done, not what was asked for.
    store: false,
    background: false,
  };
  return `${fieldsOf(plain)},${fieldsOf(others)}`;
}

// A request may leave out fields that the same object must have in a response.
const wholeTool = (tool: unknown) =>
  isObject(tool) && tool.type === "function" ? { description: null, parameters: null, strict: null, ...tool } : tool;

function wholeText(text: JsonObject): JsonObject {
  const format = isObject(text.format) ? text.format : { type: "text" };
  return { ...text, format: format.type === "json_schema" ? { description: null, strict: false, ...format } : format };
}
