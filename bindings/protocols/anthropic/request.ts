/** Reads an Anthropic Messages request, or one that counts its tokens. */
import * as v from "valibot";
import type { JsonObject } from "../../shared/json.js";
import type { Conversation, ToolChoice } from "../conversation.js";
import { endsInPrefill } from "../history.js";
import {
  anyObject,
  type FieldRules,
  messageList,
  modelName,
  optional,
  optionalFlag,
  optionalString,
  otherFields,
  read,
  samplingFields,
  samplingOf,
  stopStrings,
  toolName,
  typedParts,
  unreadFields,
  wholeNumber,
} from "../reading.js";
import { builtInTool, skipHosted, toolsOf } from "../tools.js";
import { readMessages, wireMessage } from "./messages.js";

const answerFormat = optional(v.object({ type: v.literal("json_schema"), schema: anyObject }));

const request = v.object({
  model: modelName,
  system: optional(typedParts),
  messages: messageList(wireMessage),
  stream: optionalFlag,
  tools: optional(v.array(anyObject)),
  tool_choice: optional(
    v.object({
      type: v.picklist(["auto", "any", "tool", "none"]),
      name: optional(toolName),
      disable_parallel_tool_use: optionalFlag,
    }),
  ),
  stop_sequences: stopStrings,
  max_tokens: optional(wholeNumber(0)),
  thinking: optional(v.object({ type: v.string() })),
  output_config: optional(v.object({ effort: optionalString, format: answerFormat })),
  output_format: answerFormat,
  ...samplingFields,
});

type Request = v.InferOutput<typeof request>;

const RULES: FieldRules = {
  harmless: ["metadata", "cache_control", "service_tier", "speed", "inference_geo"],
  refused: {
    container: "containers are not supported.",
    mcp_servers: "the gateway does not connect to MCP servers. Declare their tools in tools.",
  },
};

/** `source` is the JSON text that `body` was parsed from. */
export function readAnthropicRequest(body: JsonObject, source?: string): Conversation {
  const ignored = unreadFields(body, request, RULES);
  const given = read(request, body);
  for (const name of otherFields(body.thinking, ["type"])) ignored.push(`thinking.${name}`);
  for (const name of otherFields(body.output_config, ["effort", "format"])) ignored.push(`output_config.${name}`);
  const { tools, declaredTools } = readTools(given.tools ?? [], ignored);
  const messages = readMessages(given.system ?? [], given.messages, { tools, ignored, source });
  const format = given.output_config?.format ?? given.output_format;
  return {
    model: given.model,
    stream: given.stream ?? false,
    messages,
    continues: endsInPrefill(messages),
    tools,
    declaredTools,
    toolChoice: readToolChoice(given.tool_choice),
    parallelCalls: !given.tool_choice?.disable_parallel_tool_use,
    answerSchema: format && {
      field: format === given.output_format ? "output_format" : "output_config.format",
      value: format.schema,
    },
    stop: given.stop_sequences ?? [],
    thinking: readThinking(given),
    defaultThinking: false,
    // A limit of 0 asks only that the prompt be cached, and servers want at least 1.
    maxTokens: given.max_tokens === 0 ? 1 : given.max_tokens,
    sampling: samplingOf(given),
    ignored,
  };
}

function readThinking({ thinking, output_config: config }: Request): Conversation["thinking"] {
  if (thinking?.type === "disabled") return { field: "thinking", value: false };
  if (config?.effort) return { field: "output_config.effort", value: config.effort };
  return thinking && { field: "thinking", value: true };
}

function readToolChoice(choice: Request["tool_choice"]): ToolChoice {
  if (choice?.type === "tool") return { mode: "required", only: [read(toolName, choice.name, "tool_choice.name")] };
  return { mode: choice?.type === "any" ? "required" : (choice?.type ?? "auto") };
}

/** Tools that Anthropic's servers run. */
const HOSTED_TOOL = /^(web_search|web_fetch|code_execution|tool_search_tool|advisor)_/;

const clientTool = v.object({
  name: toolName,
  description: optionalString,
  input_schema: anyObject,
  strict: optionalFlag,
  defer_loading: optionalFlag,
});

function readTools(given: JsonObject[], ignored: string[]): Pick<Conversation, "tools" | "declaredTools"> {
  const hosted: string[] = [];
  const declaredTools: JsonObject[] = [];
  for (const [index, tool] of given.entries()) {
    const at = `tools[${index}]`;
    const type = read(optionalString, tool.type, `${at}.type`) ?? "custom";
    if (HOSTED_TOOL.test(type)) hosted.push(type);
    else if (type !== "custom") throw builtInTool(at, type, "Declare it with an input_schema.");
    else {
      read(clientTool, tool, at);
      declaredTools.push(tool);
    }
  }
  // A hosted search is skipped, so the tools that only it could load must be shown from the start.
  const loadsTools = !hosted.some((type) => type.startsWith("tool_search_tool"));
  const tools = toolsOf(declaredTools, (tool) => loadsTools && tool.defer_loading === true);
  skipHosted(hosted, tools, ignored);
  return { tools, declaredTools };
}
