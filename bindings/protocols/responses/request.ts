/** Reads an OpenAI Responses request. Nothing is stored, so the request must hold its whole history. */

import * as v from "valibot";
import { badRequest } from "../../shared/errors.js";
import type { JsonObject } from "../../shared/json.js";
import type { Conversation } from "../conversation.js";
import { endsInPrefill } from "../history.js";
import {
  ANY_OBJECT_SCHEMA,
  anyObject,
  type FieldRules,
  listOrString,
  modelName,
  optional,
  optionalFlag,
  optionalString,
  otherFields,
  read,
  samplingFields,
  samplingOf,
  stringOrTyped,
  type Typed,
  typed,
  unreadFields,
  unsupported,
  wholeNumber,
} from "../reading.js";
import { NOT_STORED, readInput } from "./input.js";
import { readToolChoice, readTools } from "./tools.js";

const request = v.object({
  model: modelName,
  instructions: optionalString,
  input: optional(listOrString(anyObject, (content) => ({ role: "user", content }))),
  stream: optionalFlag,
  tools: optional(v.array(typed)),
  tool_choice: optional(stringOrTyped),
  parallel_tool_calls: optionalFlag,
  text: optional(v.object({ format: optional(typed) })),
  reasoning: optional(v.object({ effort: optionalString })),
  include_reasoning: optionalFlag,
  max_output_tokens: optional(wholeNumber(1)),
  include: optional(v.array(v.string())),
  store: optionalFlag,
  truncation: optionalString,
  chat_template_kwargs: optional(anyObject),
  ...samplingFields,
});

const NO_LOGPROBS = "log probabilities are not supported.";

const RULES: FieldRules = {
  harmless: [
    ...["user", "metadata", "client_metadata", "safety_identifier", "service_tier", "stream_options"],
    ...["prompt_cache_key", "prompt_cache_retention"],
  ],
  refused: {
    previous_response_id: NOT_STORED,
    conversation: NOT_STORED,
    background: NOT_STORED,
    prompt: "the gateway stores no prompts. Send the text in instructions.",
    top_logprobs: NO_LOGPROBS,
    moderation: "is not supported.",
  },
};

export function readResponsesRequest(body: JsonObject): Conversation {
  const ignored = unreadFields(body, request, RULES);
  const given = read(request, body);
  if (given.include?.includes("message.output_text.logprobs")) throw badRequest("include", NO_LOGPROBS);
  if (given.store) ignored.push("store");
  if (given.truncation === "auto") ignored.push("truncation");
  for (const name of otherFields(body.text, ["format"])) ignored.push(`text.${name}`);
  for (const name of otherFields(body.reasoning, ["effort", "summary"])) ignored.push(`reasoning.${name}`);

  const { input = [], instructions } = given;
  const toolSet = readTools(given.tools ?? [], input, ignored);
  const messages = readInput(instructions, input, toolSet, ignored);
  if (messages.length === 0) throw badRequest("input", "expected at least one message, or instructions");
  const last = input.at(-1);
  const effort = given.reasoning?.effort;
  return {
    model: given.model,
    stream: given.stream ?? false,
    messages,
    // An agent that retries a broken stream sends back the items that it had finished.
    continues: last?.role === "assistant" && last.status !== "completed" && endsInPrefill(messages),
    tools: toolSet.tools,
    declaredTools: toolSet.declared,
    toolChoice: readToolChoice(toolSet, given.tool_choice),
    parallelCalls: given.parallel_tool_calls ?? true,
    answerSchema: given.text?.format && readAnswerSchema(given.text.format),
    stop: [],
    thinking: effort ? { field: "reasoning.effort", value: effort } : undefined,
    includeReasoning: given.include_reasoning,
    maxTokens: given.max_output_tokens,
    sampling: samplingOf(given),
    templateVariables: given.chat_template_kwargs,
    ignored,
  };
}

function readAnswerSchema(format: Typed): Conversation["answerSchema"] {
  const field = "text.format";
  if (format.type === "text") return undefined;
  if (format.type === "json_object") return { field, value: ANY_OBJECT_SCHEMA };
  if (format.type !== "json_schema") throw unsupported(field, format.type);
  return { field, value: read(anyObject, format.schema, `${field}.schema`) };
}
