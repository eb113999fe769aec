/** Writes calls as a model's template does, for prompts, prefills and training data. */
import type { Format } from "../../format/types.js";
import { formatFor } from "../../parser/registry/formats.js";
import { checkOptionNames, invalidOption } from "../../shared/checks.js";
import { describe, ToolsiftError } from "../../shared/errors.js";
import { isObject, tryParse } from "../../shared/json.js";
import { type Layout, type PlainCall, writeCall, writeInLayout } from "../write/layout.js";
import { probeCall, readsBack, readsParallel } from "../write/read-back.js";
import { endOfThought, mainLayout, writingOf } from "../write/writing.js";
import { PROMPT_OPTIONS, type PromptOptions, startOf } from "./options.js";

export interface CallToWrite {
  name: string;
  /** An object, or its JSON text as a parsed call has it. Default: no arguments. */
  arguments?: object | string | null | undefined;
  /** Written only by formats that have ids. Default: one made from the call's place in the turn. */
  id?: string | undefined;
}

export interface WriteOptions {
  /** A built-in format's name or alias, or a format object. */
  format: string | Format;
}

export interface OpeningOptions extends PromptOptions {
  /** The tool to call. Without it, the model chooses. */
  name?: string | undefined;
}

/** The value as it would arrive over the wire: a date is a string, and an undefined member is absent. */
function asJson(value: unknown): unknown {
  try {
    return tryParse(typeof value === "string" ? value : JSON.stringify(value));
  } catch {
    return undefined;
  }
}

function plainCall(call: CallToWrite, at: number): PlainCall {
  if (!isObject(call)) throw invalidOption(`calls[${at}]`, "an object", call);
  const { name, id } = call;
  if (typeof name !== "string" || name === "") throw invalidOption(`calls[${at}].name`, "a tool's name", name);
  if (id != null && typeof id !== "string") throw invalidOption(`calls[${at}].id`, "a string", id);
  const values = asJson(call.arguments ?? {});
  if (!isObject(values)) throw invalidOption(`calls[${at}].arguments`, "a JSON object or its text", call.arguments);
  return { name, arguments: values, id: id || undefined };
}

const unwritable = (what: string) =>
  new ToolsiftError("invalid-option", `${what} cannot be written in this format: it would be read as something else`);

/** Names the first part of a call that the format has no way to write. */
function culprit(call: PlainCall, layout: Layout): string {
  const probe = probeCall(layout, call.name);
  if (!readsBack([probe], layout)) return ".name";
  if (!readsBack([{ ...probe, id: call.id }], layout)) return ".id";
  const member = Object.entries(call.arguments).find(
    ([key, value]) => !readsBack([{ ...call, arguments: { [key]: value } }], layout),
  );
  return member ? `.arguments[${describe(member[0])}]` : ".arguments";
}

/**
 * The calls as the model's template writes them, with no end of turn. Many formats have no escapes, so a value may hold
 * markup that would end it, or start another call. Such a call is refused.
 */
export function writeCalls(calls: readonly CallToWrite[], options: WriteOptions): string {
  checkOptionNames(options, { format: true });
  const layout = mainLayout(writingOf(formatFor(options).format));
  if (!Array.isArray(calls)) throw invalidOption("calls", "a list", calls);
  const plain = Array.from(calls, plainCall);
  plain.forEach((call, at) => {
    if (!readsBack([call], layout)) throw unwritable(`calls[${at}]${culprit(call, layout)}`);
  });
  if (plain.length === 0) return "";
  if (plain.length > 1 && !readsParallel(layout)) throw unwritable("More than one call");
  return writeInLayout(plain, layout);
}

/**
 * The start of a call, to put at the end of a prompt where a server takes no grammar. It closes any reasoning that the
 * prompt opened. Parse the reply with it as `prefill`.
 */
export function writeCallOpening(options: OpeningOptions): string {
  checkOptionNames(options, { ...PROMPT_OPTIONS, name: true });
  const { writing, startInReasoning } = startOf(options);
  const layout = mainLayout(writing);
  const name = options.name ?? "";
  if (options.name != null && (typeof name !== "string" || !readsBack([probeCall(layout, name)], layout)))
    throw unwritable(`The name ${describe(name)}`);

  const [start = ""] = layout.call.split(name ? "{arguments}" : "{name}");
  // A space belongs to the token after it, so a prompt that ends in one is unlike anything that the model has seen.
  let opening = ((layout.open ?? "") + writeCall(start, { name, arguments: {} }, 0, layout)).replace(/ +$/, "");
  // Without its bracket, `[get` could go on as `[get_weather(`.
  if (name && layout.syntax?.type === "python") opening += "(";
  if (name && layout.syntax?.type === "delimited") opening += "{";
  return (startInReasoning ? endOfThought(writing) : "") + opening;
}
