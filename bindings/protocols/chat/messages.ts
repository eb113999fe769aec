/** Chat Completions' `messages`, in both directions: from a client or a caller of `render`, and to a chat upstream. */

import * as v from "valibot";
import { badRequest } from "../../shared/errors.js";
import type { JsonObject } from "../../shared/json.js";
import { canHoldImages, filePart, imagePart } from "../attachments.js";
import type { Message, Part, PastCall } from "../conversation.js";
import { lines, messageOf, pastCall } from "../history.js";
import { exactWriter, type JsonWriter, respaced } from "../json-text.js";
import {
  anyObject,
  listOrString,
  messageList,
  optional,
  optionalString,
  read,
  type Typed,
  typedParts,
  unsupported,
  withText,
} from "../reading.js";
import { customArguments } from "../tools.js";

const list = messageList(anyObject);

const wireMessage = v.object({
  role: v.picklist(
    ["system", "developer", "user", "assistant", "tool"],
    "expected system, developer, user, assistant or tool",
  ),
  content: optional(typedParts),
  refusal: optionalString,
  reasoning_content: optionalString,
  reasoning: optionalString,
  thinking: optionalString,
  tool_call_id: optionalString,
  tool_calls: optional(v.array(anyObject)),
  function_call: optional(v.never("is not supported; send tool_calls")),
});

/** `source` is the JSON text that the request was parsed from, if there is one. */
export function readChatMessages(given: unknown, source?: string): Message[] {
  const write = exactWriter(source);
  let unnamed = 0;
  return read(list, given, "messages").map((fields, index) => {
    const at = `messages[${index}]`;
    const wire = read(wireMessage, fields, at);
    const role = wire.role === "developer" ? "system" : wire.role;
    if (fields.content === undefined && (role === "system" || role === "user"))
      throw badRequest(`${at}.content`, "is missing");

    // Clients that serve several providers send one text under two names.
    const thoughts = [wire.reasoning_content, wire.reasoning, wire.thinking].filter(
      (text, place, all) => all.indexOf(text) === place,
    );
    const parts: Part[] = [];
    for (const [place, part] of (wire.content ?? []).entries()) {
      const partAt = `${at}.content[${place}]`;
      if (part.type === "thinking") thoughts.push(lines(read(thinking, part, partAt).thinking.map(({ text }) => text)));
      else parts.push(readPart(part, partAt));
    }
    if (wire.refusal) parts.push(wire.refusal);
    const reasoning = lines(thoughts);
    const calls = (wire.tool_calls ?? []).map((call, place) => {
      const { id, name, json } = readCall(call, index, place, write);
      return pastCall(id || `call_${unnamed++}`, name, json);
    });
    if (role !== "assistant" && (calls.length > 0 || reasoning))
      throw badRequest(at, `only an assistant's message can hold calls or reasoning, not a ${role}'s`);
    return Object.assign(messageOf(role, parts, index, wire.tool_call_id), {
      reasoning,
      calls,
      extra: extraOf(fields),
    });
  });
}

function extraOf(fields: JsonObject): JsonObject | undefined {
  const names = Object.keys(fields).filter((name) => !Object.hasOwn(wireMessage.entries, name));
  return names.length > 0 ? Object.fromEntries(names.map((name) => [name, fields[name]])) : undefined;
}

// Mistral's is a list of parts.
const thinking = v.object({ thinking: listOrString(withText, (text) => ({ text })) });
const refusal = v.object({ refusal: v.string() });
const image = v.object({ image_url: v.union([v.string(), v.object({ url: v.string(), detail: optionalString })]) });
const file = v.object({ file: v.object({ filename: optionalString, file_data: optionalString }) });

function readPart(part: Typed, at: string): Part {
  switch (part.type) {
    case "text":
    case "input_text":
    case "output_text":
      return read(withText, part, at).text;
    case "refusal":
      return read(refusal, part, at).refusal;
    case "image_url": {
      const given = read(image, part, at).image_url;
      return typeof given === "string" ? imagePart(given) : imagePart(given.url, given.detail);
    }
    case "file": {
      const { filename, file_data } = read(file, part, at).file;
      return filePart(filename, file_data);
    }
    default:
      throw unsupported(at, part.type);
  }
}

const functionCall = v.object({
  id: optionalString,
  function: v.object({ name: v.string(), arguments: optional(v.unknown()) }),
});
const customCall = v.object({ id: optionalString, custom: v.object({ name: v.string(), input: v.string() }) });

function readCall(call: JsonObject, message: number, place: number, write: JsonWriter): PastCall {
  const at = `messages[${message}].tool_calls[${place}]`;
  if (call.type === "custom") {
    const { id = "", custom } = read(customCall, call, at);
    return { id, name: custom.name, json: customArguments(custom.input) };
  }
  const { id = "", function: called } = read(functionCall, call, at);
  const { name, arguments: values = "{}" } = called;
  if (typeof values === "string") return { id, name, json: values };
  try {
    // An object is spaced as Python writes it, which is how models have seen it.
    const path = ["messages", message, "tool_calls", place, "function", "arguments"];
    return { id, name, json: respaced(write(values, path), " ") };
  } catch {
    throw badRequest(`${at}.function.arguments`, "is not JSON data");
  }
}

/** Whether `writeChatMessages` passes a part on, and not a note in its place. */
export const isWritten = (part: Part, message: Message): boolean =>
  typeof part === "string" || (part.image !== undefined && canHoldImages(message));

/** With `images`, a message that has one is a list of parts. A tool's cannot be, so its images follow in a user's. */
export function writeChatMessages(messages: readonly Message[], images = false): JsonObject[] {
  const written: JsonObject[] = [];
  let following: JsonObject[] = [];
  for (const [index, message] of messages.entries()) {
    const { role, text, parts = [] } = message;
    const imageIn = (part: Part) => (typeof part !== "string" && isWritten(part, message) ? part.image : undefined);
    const textOf = (part: Part) => (typeof part === "string" ? part : part.note);
    const wirePart = (part: Part) =>
      imageIn(part) ? { type: "image_url", image_url: imageIn(part) } : { type: "text", text: textOf(part) };

    if (!images || !parts.some(imageIn)) written.push(writeMessage(message, text));
    else if (role === "user") written.push(writeMessage(message, parts.filter(Boolean).map(wirePart)));
    else {
      const texts = parts.map((part) => (imageIn(part) ? "[The image follows.]" : textOf(part)));
      written.push(writeMessage(message, lines(texts)));
      for (const part of parts.filter(imageIn)) following.push(wirePart(part));
    }
    if (following.length > 0 && messages[index + 1]?.role !== "tool") {
      written.push({ role: "user", content: following });
      following = [];
    }
  }
  return written;
}

function writeMessage({ role, reasoning, calls, callId, extra }: Message, content: unknown): JsonObject {
  const wireCall = ({ id, name, json }: PastCall) => ({ id, type: "function", function: { name, arguments: json } });
  return {
    role,
    content,
    ...(typeof extra?.name === "string" && { name: extra.name }),
    ...(reasoning !== "" && { reasoning_content: reasoning }),
    ...(calls.length > 0 && { tool_calls: calls.map(wireCall) }),
    ...(callId !== undefined && { tool_call_id: callId }),
  };
}
