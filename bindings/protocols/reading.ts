/** What the three request readers share: validation that names the field at fault, and the building of messages. */
import * as z from "zod";
import { describe } from "../shared/errors.js";
import { isObject, type JsonObject } from "../shared/json.js";
import {
  type AssistantMessage,
  type Content,
  type Message,
  type Part,
  type PastCall,
  RequestError,
  type Sampling,
} from "./conversation.js";

/** A field that may be absent or `null`. Both read as `undefined`. */
export const optional = <T extends z.ZodType>(schema: T) =>
  schema
    .nullish()
    .transform((value) => value ?? undefined)
    .optional();

/** An object that is kept as given, so that the model reads a schema's keys in the client's order. */
export const anyObject = z.custom<JsonObject>(isObject, "expected an object");

/** An object whose `type` says how to read the rest of it. */
export const typed = z.looseObject({ type: z.string() });

export const toolName = z.string().min(1).max(256);
export const tokenLimit = optional(z.int().positive());

/** A list that is checked up to its first fault. Zod's own gathers them all, and overflows the stack on 200,000. */
export const list = <T extends z.ZodType>(item: T, expected = "expected a list") =>
  z.custom<unknown[]>(Array.isArray, expected).transform((values, { issues }) => {
    const items: z.output<T>[] = [];
    for (const [index, input] of values.entries()) {
      const result = item.safeParse(input);
      if (!result.success) {
        const { path = [], message } = result.error.issues[0] ?? {};
        issues.push({ code: "custom", input, message, path: [index, ...path] });
        break;
      }
      items.push(result.data);
    }
    return items;
  });

/** A list, or a string that stands for the list of `wrap(string)`. */
export const listOrString = <T extends z.ZodType>(item: T, wrap: (text: string) => unknown) =>
  z.preprocess(
    (value) => (typeof value === "string" ? [wrap(value)] : value),
    list(item, "expected a string or a list"),
  );

export const messageList = <T extends z.ZodType>(message: T) =>
  list(message).refine((messages) => messages.length > 0, "expected at least one message");

export const stopStrings = optional(listOrString(z.string(), (text) => text));

const isBias = (value: unknown) =>
  isObject(value) && Object.entries(value).every(([id, bias]) => /^\d+$/.test(id) && typeof bias === "number");

/** Servers of open models take more of these than the protocols define, and so do their clients. */
export const samplingFields = {
  temperature: optional(z.number().min(0)),
  top_p: optional(z.number().min(0).max(1)),
  top_k: optional(z.int()),
  min_p: optional(z.number().min(0).max(1)),
  seed: optional(z.number().refine(Number.isInteger, "expected a whole number")),
  presence_penalty: optional(z.number()),
  frequency_penalty: optional(z.number()),
  repetition_penalty: optional(z.number()),
  logit_bias: optional(z.custom<Record<string, number>>(isBias, "expected an object of token ids and numbers")),
};

export function samplingOf(request: Sampling): Sampling {
  return Object.fromEntries(
    Object.entries(request).filter(([name, value]) => Object.hasOwn(samplingFields, name) && value !== undefined),
  );
}

/** Checks `value`, which stands at the path `at` in the request. */
export function read<T extends z.ZodType>(schema: T, value: unknown, at = ""): z.output<T> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path = [], message = "is not valid" } = result.error.issues[0] ?? {};
  const field = at + path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("");
  throw new RequestError(field.replace(/^\./, ""), message.replace(/^Invalid input: /, ""));
}

export const unsupported = (field: string, kind: string): RequestError =>
  new RequestError(field, `${describe(kind)} is not supported.`);

export interface FieldRules {
  /** Fields that do not bear on the reply, such as `user`. */
  harmless: readonly string[];
  /** Fields whose wish cannot be met, each with the reason. `false`, `0` and `[]` wish for nothing. */
  refused: Readonly<Record<string, string>>;
}

/**
 * Sorts out the fields that `schema` does not read. It throws for a refused one, and returns the unknown ones: agents
 * add fields with each release, so these are reported and do not fail the request.
 */
export function unreadFields(body: unknown, schema: z.ZodObject, { harmless, refused }: FieldRules): string[] {
  const unread = Object.entries(read(anyObject, body)).filter(
    ([name, value]) => value !== null && !Object.hasOwn(schema.shape, name) && !harmless.includes(name),
  );
  for (const [name, value] of unread) {
    const isWish = Array.isArray(value) ? value.length > 0 : Boolean(value);
    if (isWish && Object.hasOwn(refused, name)) throw new RequestError(name, String(refused[name]));
  }
  return unread.map(([name]) => name).filter((name) => !Object.hasOwn(refused, name));
}

export const textPart = (text: string): Part => ({ type: "text", text });

/** One string, unless there is an image among the parts. */
export function contentOf(parts: Part[]): Content {
  return parts.every((part) => part.type === "text") ? parts.map((part) => part.text).join("\n") : parts;
}

export function textOf(parts: Part[], at: string): string {
  const content = contentOf(parts);
  if (typeof content !== "string") throw new RequestError(at, "only a user's or a tool's message can hold an image.");
  return content;
}

/** Adds to the assistant's turn that ends `messages`, or starts one. Templates want one message for a whole turn. */
export function addToTurn(messages: Message[], piece: { text?: string; reasoning?: string; call?: PastCall }): void {
  const last = messages.at(-1);
  const turn: AssistantMessage = last?.role === "assistant" ? last : { role: "assistant", content: "" };
  if (turn !== last) messages.push(turn);
  const joined = (before: string | undefined, next: string) => (before ? `${before}\n${next}` : next);
  if (piece.text) turn.content = joined(turn.content, piece.text);
  if (piece.reasoning) turn.reasoning_content = joined(turn.reasoning_content, piece.reasoning);
  if (piece.call) {
    turn.tool_calls ??= [];
    turn.tool_calls.push(piece.call);
  }
}

export const pastCall = (id: string, name: string, json: string): PastCall => ({
  id,
  type: "function",
  function: { name, arguments: json },
});

/** Whether the last message is an assistant's that the model could go on from. One with calls awaits their results. */
export function endsInPrefill(messages: readonly Message[]): boolean {
  const last = messages.at(-1);
  return last?.role === "assistant" && !last.tool_calls?.length;
}

/** What `json_object` asks for. */
export const ANY_OBJECT_SCHEMA: JsonObject = { type: "object" };
