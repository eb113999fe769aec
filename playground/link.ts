/** The state's spelling in a link. Links are shared: a field may be added, but what one means must never change. */
import { formatNames } from "toolsift";
import { readCase } from "toolsift/diagnose";
import { optionsInForce, readTools } from "./settings.js";
import { changedOptions, defaults, FROM_TEMPLATE, optionNames, optionValues, type State, viewNames } from "./state.js";

const VERSION = "2";

/** A whole request holds a conversation too. So may text that cannot be read, which is therefore left out. */
export function toolsForLink(text: string): string {
  try {
    const tools = readTools(text);
    return tools === undefined ? "" : text.trim().startsWith("[") ? text : JSON.stringify(tools, null, 1);
  } catch {
    return "";
  }
}

export function toFragment(state: State): string {
  const { format, output, tools, template, prefill, chunk, pace, view, at } = state;
  const options = optionsInForce(state);
  const fields = new URLSearchParams({ v: VERSION, format, chunk: `${chunk}`, pace: `${pace}`, view, ...options });
  if (Number.isFinite(at)) fields.set("at", `${at}`);
  const definitions = toolsForLink(tools);
  if (definitions) fields.set("tools", definitions);
  if (format === FROM_TEMPLATE) fields.set("template", template);
  if (prefill) fields.set("prefill", prefill);
  fields.set("output", output);
  return `#${fields}`;
}

type Spelt = Record<string, string | undefined>;

/** Spells out the defaults that have changed since, as for a saved case of the same age. */
function fromVersion1(given: Spelt): Spelt {
  const reasoningFormat = given.reasoningFormat === "per format" ? undefined : given.reasoningFormat;
  const { coerce, startInReasoning } = readCase({ version: 1, input: "", options: { reasoningFormat } }).options;
  return {
    ...given,
    coerce: given.coerce ?? `${coerce}`,
    // There "false" was the default, which left the start to `reasoningFormat`.
    startInReasoning: given.startInReasoning === "true" ? "true" : `${startInReasoning}`,
  };
}

/** Throws an error that says what is wrong with the link. */
export function fromFragment(fragment: string): State {
  const fields = new URLSearchParams(fragment.slice(1));
  const version = fields.get("v");
  if (version === null) throw new Error("it has no version");
  if (version !== "1" && version !== VERSION)
    throw new Error(`it is of version ${version}, and this page reads up to ${VERSION}`);

  const refuse = (name: string): never => {
    throw new Error(fields.has(name) ? `its ${name} cannot be "${fields.get(name)}"` : `it has no ${name}`);
  };
  const choice = <T extends string>(name: string, allowed: readonly T[]) =>
    fields.has(name) ? (allowed.find((value) => value === fields.get(name)) ?? refuse(name)) : undefined;
  const count = (name: string, least: number) => {
    const value = fields.get(name);
    if (value === null) return undefined;
    return /^\d{1,15}$/.test(value) && Number(value) >= least ? Number(value) : refuse(name);
  };

  const format = choice("format", [...formatNames, FROM_TEMPLATE]) ?? refuse("format");
  const given = Object.fromEntries(optionNames.map((name) => [name, choice(name, optionValues[name])]));
  const options = version === "1" ? fromVersion1(given) : given;
  return {
    format,
    output: fields.get("output") ?? refuse("output"),
    tools: fields.get("tools") ?? "",
    template: fields.get("template") ?? "",
    prefill: fields.get("prefill") ?? "",
    options: changedOptions((name) => options[name]),
    chunk: count("chunk", 1) ?? defaults.chunk,
    pace: count("pace", 1) ?? defaults.pace,
    view: choice("view", viewNames) ?? defaults.view,
    at: count("at", 0) ?? defaults.at,
  };
}
