/** Reads the items of a Responses request's `input` into messages. */

import * as v from "valibot";
import { badRequest } from "../../shared/errors.js";
import type { JsonObject } from "../../shared/json.js";
import { filePart, imagePart, unseenPart } from "../attachments.js";
import type { Message, Part } from "../conversation.js";
import { History, lines, pastCall } from "../history.js";
import { optional, optionalString, read, type Typed, typedParts, unsupported, withText } from "../reading.js";
import { customArguments, toolLoader } from "../tools.js";
import { fromEncryptedContent } from "./encrypted-content.js";
import { isClientSearch, named, TOOL_SEARCH, type ToolSet } from "./tools.js";

export const NOT_STORED =
  "the gateway stores no responses. Set store: false, and send the whole conversation in input.";

const message = v.object({ role: v.picklist(["system", "developer", "user", "assistant"]), content: typedParts });
const reasoning = v.object({
  summary: optional(v.array(withText)),
  content: optional(v.array(withText)),
  encrypted_content: optionalString,
});
const withCallId = v.object({ call_id: v.string() });
const functionCall = v.object({ ...named.entries, call_id: v.string(), arguments: v.string() });
const customCall = v.object({ ...named.entries, call_id: v.string(), input: v.string() });
const callOutput = v.object({ call_id: v.string(), output: typedParts });
const compaction = v.object({ encrypted_content: v.string() });
const itemType = v.string();

/** What tools that OpenAI's servers run leave in a history. */
const HOSTED_ITEM = /^(web_search|file_search|code_interpreter|image_generation|tool_search|mcp)_/;

export function readInput(
  instructions: string | undefined,
  items: readonly JsonObject[],
  { tools, nameOf, foundBy }: ToolSet,
  ignored: string[],
): Message[] {
  const history = new History();
  const load = toolLoader(tools);

  function addItem(item: JsonObject, at: string): void {
    // Both of these may leave their type out.
    const implied = "id" in item && !("role" in item) ? "item_reference" : "message";
    const type = read(itemType, item.type ?? implied, `${at}.type`);
    if (type === "message") addMessage(history, item, at);
    else if (type === "reasoning") {
      const { summary, content, encrypted_content: encoded } = read(reasoning, item, at);
      const shown = lines((content?.length ? content : (summary ?? [])).map((part) => part.text));
      const whole = shown || fromEncryptedContent(encoded ?? "");
      if (whole) history.addToTurn({ reasoning: whole });
      else if (encoded) ignored.push("input.encrypted_content");
    } else if (type === "function_call") {
      const call = read(functionCall, item, at);
      history.addToTurn({ call: pastCall(call.call_id, nameOf(call), call.arguments) });
    } else if (type === "custom_tool_call") {
      const call = read(customCall, item, at);
      history.addToTurn({ call: pastCall(call.call_id, nameOf(call), customArguments(call.input)) });
    } else if (type === "function_call_output" || type === "custom_tool_call_output") {
      const { call_id, output } = read(callOutput, item, at);
      // An unknown part of a result stays in the history, so refusing it would end the session.
      const partOf = (part: Typed, index: number) => readPart(part, `${at}.output[${index}]`) ?? unseenPart("A file");
      history.add("tool", output.map(partOf), call_id);
    } else if (type === "tool_search_call" && isClientSearch(item)) {
      const json = JSON.stringify(item.arguments ?? {});
      history.addToTurn({ call: pastCall(read(withCallId, item, at).call_id, TOOL_SEARCH, json) });
    } else if (type === "tool_search_output" && isClientSearch(item)) {
      const found = lines(foundBy(item).map(load)) || "No tool was found.";
      history.add("tool", [found], read(withCallId, item, at).call_id);
    } else if (type === "compaction" || type === "compaction_summary") {
      const summary = fromEncryptedContent(read(compaction, item, at).encrypted_content);
      if (summary !== undefined) history.addSummary(summary);
      else history.add("user", [unseenPart("Another service's summary of the earlier conversation")]);
    } else if (type === "item_reference") throw badRequest(at, `item_reference names a stored item, but ${NOT_STORED}`);
    else if (HOSTED_ITEM.test(type)) ignored.push(`input.${type}`);
    else if (type !== "additional_tools") throw unsupported(at, type);
  }

  if (instructions) history.add("system", [instructions]);
  for (const [index, item] of items.entries()) {
    history.at = index;
    addItem(item, `input[${index}]`);
  }
  return history.messages;
}

function addMessage(history: History, item: JsonObject, path: string): void {
  const { role, content } = read(message, item, path);
  const parts = content.map((part, index) => {
    const at = `${path}.content[${index}]`;
    const known = readPart(part, at);
    if (known === undefined) throw unsupported(at, part.type);
    return known;
  });
  if (role === "user") history.add(role, parts);
  else if (role === "assistant") history.addToTurn({ text: textOf(parts, path) });
  else {
    // Codex's system prompt is two messages in a row, where models were trained on one.
    const before = history.messages.at(-1)?.role === "system" ? `${history.messages.pop()?.text}\n\n` : "";
    history.add("system", [before + textOf(parts, path)]);
  }
}

function textOf(parts: Part[], at: string): string {
  if (parts.every((part) => typeof part === "string")) return lines(parts);
  throw badRequest(at, "only a user's or a tool's message can hold an image or a file.");
}

const refusal = v.object({ refusal: v.string() });
const image = v.object({ image_url: optionalString });
const file = v.object({ filename: optionalString, file_data: optionalString });

/** `undefined` for an unknown type. */
function readPart(part: Typed, at: string): Part | undefined {
  if (/^((in|out)put_)?text$/.test(part.type)) return read(withText, part, at).text;
  if (part.type === "refusal") return read(refusal, part, at).refusal;
  if (part.type === "input_image") return imagePart(read(image, part, at).image_url);
  if (part.type !== "input_file") return undefined;
  const { filename, file_data } = read(file, part, at);
  return filePart(filename, file_data);
}
