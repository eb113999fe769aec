/** Reads an Anthropic Messages request, or one that counts its tokens. */
import * as z from "zod";
import type { Conversation, Message, Part, Tool, ToolChoice } from "../conversation.js";
import { RequestError } from "../conversation.js";
import {
  addToTurn,
  anyObject,
  contentOf,
  endsInPrefill,
  type FieldRules,
  list,
  listOrString,
  messageList,
  optional,
  pastCall,
  read,
  samplingFields,
  samplingOf,
  stopStrings,
  textPart,
  tokenLimit,
  toolName,
  typed,
  unreadFields,
  unsupported,
} from "../reading.js";

type Block = z.output<typeof typed>;

const blocks = listOrString(typed, textPart);
const answerFormat = optional(z.object({ type: z.literal("json_schema"), schema: anyObject }));

const request = z.object({
  model: optional(z.string()),
  system: optional(blocks),
  // Claude Code puts a system message among the others.
  messages: messageList(z.object({ role: z.enum(["user", "assistant", "system"]), content: blocks })),
  stream: optional(z.boolean()),
  tools: optional(list(z.looseObject({ type: optional(z.string()) }))),
  tool_choice: optional(
    z.object({
      type: z.enum(["auto", "any", "tool", "none"]),
      name: optional(toolName),
      disable_parallel_tool_use: optional(z.boolean()),
    }),
  ),
  stop_sequences: stopStrings,
  max_tokens: tokenLimit,
  thinking: optional(z.object({ type: z.string(), budget_tokens: optional(z.number()) })),
  output_config: optional(z.object({ effort: optional(z.string()), format: answerFormat })),
  output_format: answerFormat,
  ...samplingFields,
});

type Request = z.output<typeof request>;

const RULES: FieldRules = {
  harmless: ["metadata", "cache_control", "service_tier", "speed", "inference_geo"],
  refused: {
    container: "containers are not supported.",
    mcp_servers: "the gateway does not connect to MCP servers. Declare their tools in tools.",
  },
};

/** Tools that Anthropic's servers run, and the blocks that they leave in a history. */
const HOSTED_TOOL = /^(web_search|web_fetch|code_execution|tool_search_tool)_/;
const HOSTED_BLOCK = /^server_tool_use$|_tool_result$/;

/** Claude Code's first system block. It can change with each request, which would defeat prefix caches. */
const BILLING_LINE = /^x-anthropic-billing-header:.*\n*/;

export function readAnthropicRequest(body: unknown): Conversation {
  const ignored = unreadFields(body, request, RULES);
  const given = read(request, body);
  const tools = readTools(given.tools ?? [], ignored);
  const history = new History(tools, ignored);
  history.addSystem(given.system ?? [], "system");
  for (const [index, { role, content }] of given.messages.entries()) {
    const at = `messages[${index}].content`;
    if (role === "system") history.addSystem(content, at);
    else if (role === "user") history.addUser(content, at);
    else history.addAssistant(content, at);
  }
  if (given.thinking?.budget_tokens !== undefined) ignored.push("thinking.budget_tokens");
  const format = given.output_config?.format ?? given.output_format;
  return {
    model: given.model,
    stream: given.stream ?? false,
    messages: history.messages,
    continues: endsInPrefill(history.messages),
    tools,
    toolChoice: readToolChoice(given.tool_choice),
    parallelCalls: !given.tool_choice?.disable_parallel_tool_use,
    answerSchema: format && {
      field: format === given.output_format ? "output_format" : "output_config.format",
      value: format.schema,
    },
    stop: given.stop_sequences ?? [],
    thinking: readThinking(given),
    maxTokens: given.max_tokens,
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

const customTool = z.object({
  name: toolName,
  description: optional(z.string()),
  input_schema: anyObject,
  strict: optional(z.boolean()),
  defer_loading: optional(z.boolean()),
});

function readTools(given: NonNullable<Request["tools"]>, ignored: string[]): Tool[] {
  // A hosted search is skipped, so the tools that only it could load must be shown from the start.
  const loadsTools = !given.some(({ type }) => type?.startsWith("tool_search_tool"));
  return given.flatMap((tool, index) => {
    const { type = "custom" } = tool;
    if (HOSTED_TOOL.test(type)) {
      ignored.push(`tools.${type}`);
      return [];
    }
    if (type !== "custom")
      throw new RequestError(
        `tools[${index}]`,
        `the built-in tool ${type} has no schema that an open model knows. Declare it with an input_schema.`,
      );
    const { name, description, input_schema, strict, defer_loading } = read(customTool, tool, `tools[${index}]`);
    return { name, description, parameters: input_schema, strict, deferred: loadsTools && defer_loading };
  });
}

const text = z.object({ text: z.string() });
const thinking = z.object({ thinking: z.string() });
const toolUse = z.object({ id: z.string(), name: z.string(), input: anyObject });
const toolResult = z.object({ tool_use_id: z.string(), content: optional(blocks), is_error: optional(z.boolean()) });
const toolReference = z.object({ tool_name: z.string() });
const image = z.object({
  source: z.discriminatedUnion("type", [
    z.object({ type: z.literal("base64"), media_type: z.string(), data: z.string() }),
    z.object({ type: z.literal("url"), url: z.string() }),
  ]),
});
const textDocument = z.object({
  title: optional(z.string()),
  source: z.object({ type: z.literal("text", "only a document of plain text is supported."), data: z.string() }),
});
const searchResult = z.object({ title: z.string(), source: z.string(), content: list(text) });

/** Turns lists of blocks into messages. */
class History {
  readonly messages: Message[] = [];
  readonly #unloaded: Map<string, Tool>;
  readonly #ignored: string[];

  constructor(tools: readonly Tool[], ignored: string[]) {
    this.#unloaded = new Map(tools.filter((tool) => tool.deferred).map((tool) => [tool.name, tool]));
    this.#ignored = ignored;
  }

  addSystem(given: Block[], at: string): void {
    const texts = given.map((block, index) => read(text, block, `${at}[${index}]`).text.replace(BILLING_LINE, ""));
    const content = texts.filter(Boolean).join("\n");
    if (content !== "") this.messages.push({ role: "system", content });
  }

  /** Each tool result is a message of its own, and the user's words follow them. */
  addUser(given: Block[], at: string): void {
    const parts: Part[] = [];
    for (const [index, block] of given.entries()) {
      if (block.type === "tool_result") this.#addResult(block, `${at}[${index}]`);
      else parts.push(this.#readPart(block, `${at}[${index}]`));
    }
    if (parts.length > 0 || given.length === 0) this.messages.push({ role: "user", content: contentOf(parts) });
  }

  addAssistant(given: Block[], path: string): void {
    for (const [index, block] of given.entries()) {
      const at = `${path}[${index}]`;
      if (block.type === "text") addToTurn(this.messages, read(text, block, at));
      else if (block.type === "thinking") addToTurn(this.messages, { reasoning: read(thinking, block, at).thinking });
      else if (block.type === "tool_use") {
        const { id, name, input } = read(toolUse, block, at);
        addToTurn(this.messages, { call: pastCall(id, name, JSON.stringify(input)) });
      } else if (block.type === "redacted_thinking" || HOSTED_BLOCK.test(block.type))
        this.#ignored.push(`messages.${block.type}`);
      else throw unsupported(at, block.type);
    }
  }

  #addResult(block: Block, at: string): void {
    const { tool_use_id, content = [], is_error } = read(toolResult, block, at);
    const parts = content.map((part, index) => this.#readPart(part, `${at}.content[${index}]`));
    // Chat templates have no field for a failure, so the text has to say it.
    if (is_error) parts.unshift(textPart("Error:"));
    this.messages.push({ role: "tool", tool_call_id: tool_use_id, content: contentOf(parts) });
  }

  #readPart(block: Block, at: string): Part {
    switch (block.type) {
      case "text":
        return textPart(read(text, block, at).text);
      case "image": {
        const { source } = read(image, block, at);
        const url = source.type === "url" ? source.url : `data:${source.media_type};base64,${source.data}`;
        return { type: "image_url", image_url: { url } };
      }
      case "document": {
        const { title, source } = read(textDocument, block, at);
        return textPart(title ? `${title}\n${source.data}` : source.data);
      }
      case "search_result": {
        const { title, source, content } = read(searchResult, block, at);
        return textPart([title, source, ...content.map((each) => each.text)].join("\n"));
      }
      case "tool_reference":
        return textPart(this.#load(read(toolReference, block, at).tool_name));
      default:
        throw unsupported(at, block.type);
    }
  }

  /** Only the first reference to a tool gives its definition, so that many cannot swell a small request. */
  #load(name: string): string {
    const tool = this.#unloaded.get(name);
    this.#unloaded.delete(name);
    const definition = tool && JSON.stringify({ name, description: tool.description, parameters: tool.parameters });
    return `You can now call this tool: ${definition ?? name}`;
  }
}
