/** Reads an OpenAI Responses request. Nothing is stored, so the request must hold its whole history. */
import * as z from "zod";
import type { JsonObject } from "../../shared/json.js";
import { CUSTOM_INPUT } from "../../tools/definitions.js";
import { type ListedTool, listTools } from "../../tools/list.js";
import type { Conversation, Message, Part, Tool, ToolChoice } from "../conversation.js";
import { RequestError } from "../conversation.js";
import {
  ANY_OBJECT_SCHEMA,
  addToTurn,
  anyObject,
  contentOf,
  endsInPrefill,
  type FieldRules,
  list,
  listOrString,
  optional,
  pastCall,
  read,
  samplingFields,
  samplingOf,
  textOf,
  textPart,
  tokenLimit,
  toolName,
  typed,
  unreadFields,
  unsupported,
} from "../reading.js";
import { fromEncryptedContent } from "./encrypted-content.js";

type Typed = z.output<typeof typed>;

const isCallable = ({ type }: JsonObject) => type === "function" || type === "custom";

const request = z.object({
  model: optional(z.string()),
  instructions: optional(z.string()),
  input: listOrString(anyObject, (content) => ({ role: "user", content })),
  stream: optional(z.boolean()),
  tools: optional(list(typed)),
  tool_choice: optional(z.union([z.string(), typed])),
  parallel_tool_calls: optional(z.boolean()),
  text: optional(z.object({ format: optional(typed), verbosity: optional(z.string()) })),
  reasoning: optional(z.object({ effort: optional(z.string()) })),
  max_output_tokens: tokenLimit,
  include: optional(list(z.string())),
  store: optional(z.boolean()),
  truncation: optional(z.string()),
  chat_template_kwargs: optional(anyObject),
  ...samplingFields,
});

const NOT_STORED = "the gateway stores no responses. Set store: false, and send the whole conversation in input.";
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

export function readResponsesRequest(body: unknown): Conversation {
  const ignored = unreadFields(body, request, RULES);
  const given = read(request, body);
  if (given.include?.includes("message.output_text.logprobs")) throw new RequestError("include", NO_LOGPROBS);
  if (given.store) ignored.push("store");
  if (given.truncation === "auto") ignored.push("truncation");
  if (given.text?.verbosity) ignored.push("text.verbosity");

  const declared = given.tools ?? [];
  for (const [index, tool] of declared.entries()) checkTool(tool, `tools[${index}]`, ignored);
  const tools = listTools(declared).filter((tool) => isCallable(tool.definition));
  const nameOf = namer(tools);
  const messages: Message[] = given.instructions ? [{ role: "system", content: given.instructions }] : [];
  for (const [index, item] of given.input.entries()) addItem(messages, item, `input[${index}]`, nameOf, ignored);
  const last = given.input.at(-1);
  const effort = given.reasoning?.effort;
  return {
    model: given.model,
    stream: given.stream ?? false,
    messages,
    // An agent that retries a broken stream sends back the items that it had finished.
    continues: last?.role === "assistant" && last.status !== "completed" && endsInPrefill(messages),
    tools: tools.map(shownTool),
    toolChoice: readToolChoice(nameOf, given.tool_choice),
    parallelCalls: given.parallel_tool_calls ?? true,
    answerSchema: given.text?.format && readAnswerSchema(given.text.format),
    stop: [],
    thinking: effort ? { field: "reasoning.effort", value: effort } : undefined,
    maxTokens: given.max_output_tokens,
    sampling: samplingOf(given),
    templateVariables: given.chat_template_kwargs,
    ignored,
  };
}

const named = z.object({ name: toolName, namespace: optional(z.string()) });

type Namer = (tool: z.output<typeof named>) => string;

/** Gives the one name under which the model knows a tool. A past call may be to a tool that is no longer declared. */
function namer(tools: readonly ListedTool[]): Namer {
  const key = (name: string, namespace = "") => JSON.stringify([name, namespace]);
  const names = new Map(tools.map((tool) => [key(tool.ownName, tool.namespace), tool.name]));
  return ({ name, namespace }) => names.get(key(name, namespace)) ?? (namespace ? `${namespace}__${name}` : name);
}

const parts = listOrString(typed, (text) => ({ type: "input_text", text }));
const text = z.object({ text: z.string() });
const message = z.object({ role: z.enum(["system", "developer", "user", "assistant"]), content: parts });
const reasoning = z.object({
  summary: optional(list(text)),
  content: optional(list(text)),
  encrypted_content: optional(z.string()),
});
const functionCall = named.extend({ call_id: z.string(), arguments: z.string() });
const customCall = named.extend({ call_id: z.string(), input: z.string() });
const callOutput = z.object({ call_id: z.string(), output: parts });

/** What tools that OpenAI's servers run leave in a history. */
const HOSTED_ITEM = /^(web_search|file_search|code_interpreter|image_generation|tool_search|mcp)_/;

function addItem(messages: Message[], item: JsonObject, at: string, nameOf: Namer, ignored: string[]): void {
  // Both of these may leave their type out.
  const implied = "id" in item && !("role" in item) ? "item_reference" : "message";
  const type = read(z.string(), item.type ?? implied, `${at}.type`);
  switch (type) {
    case "message": {
      const { role, content } = read(message, item, at);
      const given = readParts(content, `${at}.content`);
      if (role === "assistant") addToTurn(messages, { text: textOf(given, at) });
      else if (role === "user") messages.push({ role, content: contentOf(given) });
      else addSystem(messages, textOf(given, at));
      return;
    }
    case "reasoning": {
      const { summary, content, encrypted_content: encoded } = read(reasoning, item, at);
      const shown = (content?.length ? content : (summary ?? [])).map((part) => part.text).join("\n");
      const whole = shown || fromEncryptedContent(encoded ?? "");
      if (whole) addToTurn(messages, { reasoning: whole });
      else if (encoded) ignored.push("input.encrypted_content");
      return;
    }
    case "function_call": {
      const call = read(functionCall, item, at);
      addToTurn(messages, { call: pastCall(call.call_id, nameOf(call), call.arguments) });
      return;
    }
    case "custom_tool_call": {
      const call = read(customCall, item, at);
      addToTurn(messages, {
        call: pastCall(call.call_id, nameOf(call), JSON.stringify({ [CUSTOM_INPUT]: call.input })),
      });
      return;
    }
    case "function_call_output":
    case "custom_tool_call_output": {
      const { call_id, output } = read(callOutput, item, at);
      messages.push({ role: "tool", tool_call_id: call_id, content: contentOf(readParts(output, `${at}.output`)) });
      return;
    }
    case "item_reference":
      throw new RequestError(at, `item_reference names a stored item, but ${NOT_STORED}`);
    default:
      if (!HOSTED_ITEM.test(type)) throw unsupported(at, type);
      ignored.push(`input.${type}`);
  }
}

/** Codex's system prompt is two messages in a row, where models were trained on one. */
function addSystem(messages: Message[], content: string): void {
  const last = messages.at(-1);
  if (last?.role === "system") last.content += `\n\n${content}`;
  else messages.push({ role: "system", content });
}

const refusal = z.object({ refusal: z.string() });
const image = z.object({ image_url: z.string("an image must be given by its URL, as nothing is stored.") });

function readParts(given: Typed[], path: string): Part[] {
  return given.map((part, index) => {
    const at = `${path}[${index}]`;
    if (/^((in|out)put_)?text$/.test(part.type)) return textPart(read(text, part, at).text);
    if (part.type === "refusal") return textPart(read(refusal, part, at).refusal);
    if (part.type === "input_image") return { type: "image_url", image_url: { url: read(image, part, at).image_url } };
    throw unsupported(at, part.type);
  });
}

const described = z.object({ name: toolName, description: optional(z.string()) });
const functionTool = described.extend({ parameters: optional(anyObject), strict: optional(z.boolean()) });
const customTool = described.extend({
  format: optional(z.object({ syntax: optional(z.string()), definition: optional(z.string()) })),
});
const namespaceTool = described.extend({ tools: list(typed) });

/** The client runs these, but only OpenAI's models know their arguments. */
const BUILT_IN_TOOL = /^(local_shell|shell|apply_patch|computer.*)$/;

function checkTool(tool: Typed, at: string, ignored: string[], inNamespace = false): void {
  if (tool.type === "function") read(functionTool, tool, at);
  else if (tool.type === "custom") read(customTool, tool, at);
  else if (tool.type === "namespace") {
    if (inNamespace) throw new RequestError(at, "a namespace cannot hold another.");
    for (const [index, inner] of read(namespaceTool, tool, at).tools.entries())
      checkTool(inner, `${at}.tools[${index}]`, ignored, true);
  } else if (BUILT_IN_TOOL.test(tool.type)) {
    const advice = "has no schema that an open model knows. Declare it as a function.";
    throw new RequestError(at, `the built-in tool ${tool.type} ${advice}`);
  }
  // A hosted tool. Codex sends web_search with every request, so refusing it would refuse them all.
  else ignored.push(`tools.${tool.type}`);
}

/** A custom tool's grammar is shown to the model, which has no other way to learn it. */
function shownTool({ name, description, parameters, kind, definition }: ListedTool): Tool {
  const format = kind === "custom" ? read(customTool, definition).format : undefined;
  const grammar =
    format?.definition && `Its ${CUSTOM_INPUT} must follow this ${format.syntax} grammar:\n${format.definition}`;
  return {
    name,
    description: grammar ? `${description ?? ""}\n${grammar}`.trim() : description,
    parameters,
    strict: definition.strict === true,
  };
}

const allowedTools = z.object({ mode: z.enum(["auto", "required"]), tools: list(typed) });

function readToolChoice(nameOf: Namer, choice: z.output<typeof request>["tool_choice"] = "auto"): ToolChoice {
  const at = "tool_choice";
  if (typeof choice === "string") return { mode: read(z.enum(["auto", "none", "required"]), choice, at) };
  if (isCallable(choice)) return { mode: "required", only: [nameOf(read(named, choice, at))] };
  if (choice.type !== "allowed_tools") throw unsupported(at, choice.type);
  const { mode, tools } = read(allowedTools, choice, at);
  return { mode, only: tools.filter(isCallable).map((tool) => nameOf(read(named, tool, `${at}.tools`))) };
}

function readAnswerSchema(format: Typed): Conversation["answerSchema"] {
  const field = "text.format";
  if (format.type === "text") return undefined;
  if (format.type === "json_object") return { field, value: ANY_OBJECT_SCHEMA };
  if (format.type !== "json_schema") throw unsupported(field, format.type);
  return { field, value: read(anyObject, format.schema, `${field}.schema`) };
}
