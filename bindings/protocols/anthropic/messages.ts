/** Reads an Anthropic request's `system` and `messages`, which are lists of blocks, into messages. */
import * as v from "valibot";
import { imagePart, unseenPart } from "../attachments.js";
import type { Message, Part, Tool } from "../conversation.js";
import { History, lines, pastCall } from "../history.js";
import { exactWriter, type JsonWriter } from "../json-text.js";
import {
  anyObject,
  optional,
  optionalFlag,
  optionalString,
  read,
  type Typed,
  typed,
  typedParts,
  unsupported,
  withText,
} from "../reading.js";
import { toolLoader } from "../tools.js";

// Claude Code puts a system message among the others.
export const wireMessage = v.object({ role: v.picklist(["user", "assistant", "system"]), content: typedParts });

interface Context {
  tools: readonly Tool[];
  ignored: string[];
  /** The JSON text that the request was parsed from. */
  source: string | undefined;
}

export function readMessages(system: Typed[], given: v.InferOutput<typeof wireMessage>[], context: Context): Message[] {
  const history = new BlockHistory(context);
  history.addSystem(system, "system");
  for (const [index, { role, content }] of given.entries()) {
    const at = `messages[${index}].content`;
    history.at = index;
    if (role === "system") history.addSystem(content, at);
    else if (role === "user") history.addUser(content, at);
    else history.addAssistant(content, at, index);
  }
  return history.messages;
}

/** What tools that Anthropic's servers run leave in a history. */
const HOSTED_BLOCK = /^(server|mcp)_tool_use$|_tool_result$/;

/** Claude Code's first system block. It can change with each request, which would defeat prefix caches. */
const BILLING_LINE = /^x-anthropic-billing-header:.*\n*/;

const thinking = v.object({ thinking: v.string() });
const toolUse = v.object({ id: v.string(), name: v.string(), input: anyObject });
const toolResult = v.object({ tool_use_id: v.string(), content: optional(typedParts), is_error: optionalFlag });
const toolReference = v.object({ tool_name: v.string() });
const compaction = v.object({ content: optionalString });
const sourced = v.object({ title: optionalString, context: optionalString, source: typed });
const withData = v.object({ media_type: optionalString, data: v.string() });
const withUrl = v.object({ url: v.string() });
const withContent = v.object({ content: typedParts });
const searchResult = v.object({ title: v.string(), source: v.string(), content: v.array(withText) });

class BlockHistory extends History {
  readonly #ignored: string[];
  readonly #load: (name: string) => string;
  readonly #write: JsonWriter;

  constructor({ tools, ignored, source }: Context) {
    super();
    this.#ignored = ignored;
    this.#load = toolLoader(tools);
    this.#write = exactWriter(source);
  }

  addSystem(blocks: Typed[], at: string): void {
    const texts = blocks.map((block, index) => read(withText, block, `${at}[${index}]`).text.replace(BILLING_LINE, ""));
    if (texts.some(Boolean)) this.add("system", texts);
  }

  /** Each tool result is a message of its own, and the user's words follow them. */
  addUser(blocks: Typed[], path: string): void {
    const parts: Part[] = [];
    for (const [index, block] of blocks.entries()) {
      const at = `${path}[${index}]`;
      if (block.type === "tool_result") this.#addResult(block, at);
      else if (block.type === "compaction") this.#compact(block, at);
      else for (const part of this.#partsOf(block, at) ?? refuse(block, at)) parts.push(part);
    }
    if (parts.length > 0 || blocks.length === 0) this.add("user", parts);
  }

  addAssistant(blocks: Typed[], path: string, message: number): void {
    for (const [index, block] of blocks.entries()) {
      const at = `${path}[${index}]`;
      if (block.type === "text") this.addToTurn(read(withText, block, at));
      else if (block.type === "thinking") this.addToTurn({ reasoning: read(thinking, block, at).thinking });
      else if (block.type === "tool_use") {
        const { id, name, input } = read(toolUse, block, at);
        const json = this.#write(input, ["messages", message, "content", index, "input"]);
        this.addToTurn({ call: pastCall(id, name, json) });
      } else if (block.type === "compaction") this.#compact(block, at);
      else if (block.type === "redacted_thinking" || HOSTED_BLOCK.test(block.type))
        this.#ignored.push(`messages.${block.type}`);
      else refuse(block, at);
    }
  }

  /** A summary stands for all the turns before it. One with no content is a compaction that failed. */
  #compact(block: Typed, at: string): void {
    const { content } = read(compaction, block, at);
    if (!content) return;
    const firstTurn = this.messages.findIndex(({ role }) => role !== "system");
    if (firstTurn >= 0) this.messages.length = firstTurn;
    this.addSummary(content);
  }

  #addResult(block: Typed, at: string): void {
    const { tool_use_id, content = [], is_error } = read(toolResult, block, at);
    // Chat templates have no field for a failure, so the text has to say it.
    const parts: Part[] = is_error ? ["Error:"] : [];
    // An unknown block of a result stays in the history, so refusing it would end the session.
    for (const [index, inner] of content.entries())
      for (const part of this.#partsOf(inner, `${at}.content[${index}]`) ?? [unseenPart("A file")]) parts.push(part);
    this.add("tool", parts, tool_use_id);
  }

  /** `undefined` for an unknown type. */
  #partsOf(block: Typed, at: string): Part[] | undefined {
    switch (block.type) {
      case "text":
        return [read(withText, block, at).text];
      case "image":
        return [imagePart(urlOf(read(sourced, block, at).source, `${at}.source`))];
      case "document": {
        const { title, context, source } = read(sourced, block, at);
        return [lines([title, context]), ...this.#documentParts(source, `${at}.source`)];
      }
      case "search_result": {
        const { title, source, content } = read(searchResult, block, at);
        return [title, source, ...content.map((each) => each.text)];
      }
      case "tool_reference":
        return [this.#load(read(toolReference, block, at).tool_name)];
      default:
        return undefined;
    }
  }

  #documentParts(source: Typed, path: string): Part[] {
    if (source.type === "text") return [read(withData, source, path).data];
    if (source.type !== "content") return [unseenPart(source.type === "file" ? "A file" : "A PDF")];
    return read(withContent, source, path).content.flatMap((block, index) => {
      const at = `${path}.content[${index}]`;
      return this.#partsOf(block, at) ?? refuse(block, at);
    });
  }
}

function refuse(block: Typed, at: string): never {
  throw unsupported(at, block.type);
}

/** `undefined` for an image that Anthropic stores. */
function urlOf(source: Typed, at: string): string | undefined {
  if (source.type === "url") return read(withUrl, source, at).url;
  if (source.type !== "base64") return undefined;
  const { media_type = "image/png", data } = read(withData, source, at);
  return `data:${media_type};base64,${data}`;
}
