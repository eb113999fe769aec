/** All that the page shows, and its spelling in a link. Links are shared: what version 1 means must never change. */
import { formatNames } from "toolsift";

const VERSION = "1";

/** Each option's values; the first is its default. */
export const optionValues = {
  finishReason: ["unknown", "stop", "length"],
  startInReasoning: ["false", "true"],
  reasoning: ["true", "false"],
  toolCalls: ["true", "false"],
  callsInReasoning: ["per format", "true", "false"],
  callsInFences: ["true", "false"],
  textAfterCalls: ["keep", "drop"],
  unknownTools: ["call", "text"],
  coerce: ["false", "true"],
  closeTruncated: ["false", "true"],
} as const;

export type OptionName = keyof typeof optionValues;
export const optionNames = Object.keys(optionValues) as OptionName[];

export const viewNames = ["result", "events", "openai-chat", "openai-responses", "anthropic"] as const;
export type ViewName = (typeof viewNames)[number];

export type Options = { -readonly [Name in OptionName]?: (typeof optionValues)[Name][number] };

/** What is parsed, and how. Options at their defaults are absent. */
export interface Input {
  format: string;
  output: string;
  tools: string;
  options: Options;
}

export interface State extends Input {
  chunk: number;
  pace: number;
  view: ViewName;
  /** Steps taken; past the last means the end. */
  at: number;
}

export const defaults = { chunk: 4, pace: 15, view: "result", at: Infinity } as const;

export function toFragment({ format, output, tools, options, chunk, pace, view, at }: State): string {
  const fields = new URLSearchParams({ v: VERSION, format, chunk: `${chunk}`, pace: `${pace}`, view, ...options });
  if (Number.isFinite(at)) fields.set("at", `${at}`);
  if (tools) fields.set("tools", tools);
  fields.set("output", output);
  return `#${fields}`;
}

/** Throws an error that says what is wrong with the link. */
export function fromFragment(fragment: string): State {
  const fields = new URLSearchParams(fragment.slice(1));
  const version = fields.get("v");
  if (version === null) throw new Error("it has no version");
  if (version !== VERSION) throw new Error(`it is of version ${version}, and this page reads version ${VERSION}`);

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

  return {
    format: choice("format", formatNames) ?? refuse("format"),
    output: fields.get("output") ?? refuse("output"),
    tools: fields.get("tools") ?? "",
    options: changedOptions((name) => choice(name, optionValues[name])),
    chunk: count("chunk", 1) ?? defaults.chunk,
    pace: count("pace", 1) ?? defaults.pace,
    view: choice("view", viewNames) ?? defaults.view,
    at: count("at", 0) ?? defaults.at,
  };
}

export function changedOptions(read: (name: OptionName) => string | undefined): Options {
  const given = optionNames.map((name) => [name, read(name)] as const);
  return Object.fromEntries(given.filter(([name, value]) => value !== undefined && value !== optionValues[name][0]));
}
