/** Validation that names the field at fault, and the fields that the three protocols' requests have in common. */

import * as v from "valibot";
import { badRequest, describe, type Refusal } from "../shared/errors.js";
import { isObject, type JsonObject } from "../shared/json.js";
import type { Sampling } from "./conversation.js";

/** Checks `value`, which stands at the path `at` in the request, up to its first fault. */
export function read<T extends v.GenericSchema>(schema: T, value: unknown, at = ""): v.InferOutput<T> {
  const result = v.safeParse(schema, value, CONFIG);
  if (result.success) return result.output;
  const [{ path = [], message }] = result.issues;
  const field = at + path.map(({ key }) => (typeof key === "number" ? `[${key}]` : `.${key}`)).join("");
  throw badRequest(field.replace(/^\./, ""), path.at(-1)?.origin === "key" ? "is missing" : message);
}

const NOUNS: Readonly<Record<string, string>> = {
  string: "a string",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  integer: "a whole number",
  safe_integer: "a whole number",
};

/** The library's own messages quote the value, which may be long, and must stay out of logs. */
const CONFIG: v.Config<v.BaseIssue<unknown>> = {
  abortEarly: true,
  message: ({ type, expected }) => `expected ${NOUNS[type] ?? expected}`,
};

/** A field that may be absent or `null`. Both read as `undefined`. */
export const optional = <T extends v.GenericSchema>(schema: T) => v.nullish(schema, () => undefined);

export const optionalString = optional(v.string());
export const optionalFlag = optional(v.boolean());

/** An object that is kept as given, so that the model reads a schema's keys in the client's order. */
export const anyObject = v.custom<JsonObject>(isObject, "expected an object");

/** An object whose `type` says how to read the rest of it. */
export type Typed = JsonObject & { readonly type: string };

const isTyped = (value: unknown) => isObject(value) && typeof value.type === "string";

export const typed = v.custom<Typed>(isTyped, "expected an object with a type");

export const stringOrTyped = v.union([v.string(), typed], "expected a string, or an object with a type");

/** A list, or a string that stands for the list of `wrap(string)`. */
export const listOrString = <T extends v.GenericSchema>(item: T, wrap: (text: string) => unknown) =>
  v.pipe(
    v.unknown(),
    v.transform((value) => (typeof value === "string" ? [wrap(value)] : value)),
    v.array(item, "expected a string or a list"),
  );

/** A message's content. */
export const typedParts = listOrString(typed, (text) => ({ type: "text", text }));
export const withText = v.object({ text: v.string() });

export const messageList = <T extends v.GenericSchema>(message: T) =>
  v.pipe(v.array(message), v.nonEmpty("expected at least one message"));

const nameOf = (longest: number) => v.pipe(v.string(), v.maxLength(longest, `expected at most ${longest} characters`));

/** A reply repeats it in every frame. */
export const modelName = optional(nameOf(256));
export const toolName = v.pipe(nameOf(256), v.nonEmpty("expected a name"));

export const wholeNumber = (least: number) => v.pipe(v.number(), v.safeInteger(), v.minValue(least));

export const stopStrings = optional(listOrString(v.string(), (text) => text));

const fraction = v.pipe(v.number(), v.minValue(0), v.maxValue(1));
const isBias = (value: unknown) =>
  isObject(value) && Object.entries(value).every(([id, bias]) => /^\d+$/.test(id) && typeof bias === "number");

/** Servers of open models take more of these than the protocols define, and so do their clients. */
export const samplingFields = {
  temperature: optional(v.pipe(v.number(), v.finite("expected a number"), v.minValue(0))),
  top_p: optional(fraction),
  top_k: optional(v.pipe(v.number(), v.safeInteger())),
  min_p: optional(fraction),
  seed: optional(v.pipe(v.number(), v.integer())),
  presence_penalty: optional(v.number()),
  frequency_penalty: optional(v.number()),
  repetition_penalty: optional(v.number()),
  logit_bias: optional(v.custom<Record<string, number>>(isBias, "expected an object of token ids and numbers")),
};

export function samplingOf(request: Sampling): Sampling {
  return Object.fromEntries(
    Object.entries(request).filter(([name, value]) => Object.hasOwn(samplingFields, name) && value !== undefined),
  );
}

export const unsupported = (field: string, kind: string): Refusal =>
  badRequest(field, `${describe(kind)} is not supported.`);

export interface FieldRules {
  /** Fields that do not bear on the reply, such as `user`. */
  harmless: readonly string[];
  /** Unsupported fields, each with the reason. They are refused unless they are `false`, `0` or empty. */
  refused: Readonly<Record<string, string>>;
}

/** The fields of `value` that are set, and not among `known`. */
export const otherFields = (value: unknown, known: readonly string[]): string[] =>
  isObject(value) ? Object.keys(value).filter((name) => value[name] !== null && !known.includes(name)) : [];

/**
 * Sorts out the fields that `schema` does not read. It throws for a refused one, and returns the unknown ones: agents
 * add fields with each release, so these are reported and do not fail the request.
 */
export function unreadFields(body: JsonObject, schema: { entries: object }, { harmless, refused }: FieldRules) {
  for (const [name, reason] of Object.entries(refused)) {
    const value = body[name];
    if (Array.isArray(value) ? value.length > 0 : value) throw badRequest(name, reason);
  }
  return otherFields(body, [...Object.keys(schema.entries), ...harmless, ...Object.keys(refused)]);
}

/** What `json_object` asks for. */
export const ANY_OBJECT_SCHEMA: JsonObject = { type: "object" };
