/** All that the page shows. Every control changes this, and the page is drawn from it. */
import { reasoningFormatNames } from "toolsift";

/** Each option's values, as a link spells them; the first is its default. */
export const optionValues = {
  finishReason: ["unknown", "stop", "length"],
  lenient: ["false", "true"],
  reasoningFormat: ["per format", ...reasoningFormatNames],
  startInReasoning: ["per format", "true", "false", "unknown"],
  reasoning: ["true", "false"],
  toolCalls: ["true", "false"],
  callsInReasoning: ["per format", "true", "false"],
  callsInFences: ["true", "false"],
  textAfterCalls: ["keep", "drop"],
  unknownTools: ["call", "text"],
  bareCalls: ["line", "segment"],
  coerce: ["true", "false"],
  closeTruncated: ["false", "true"],
} as const;

export type OptionName = keyof typeof optionValues;
export const optionNames = Object.keys(optionValues) as OptionName[];

export const viewNames = ["result", "events", "openai-chat", "openai-responses", "anthropic"] as const;
export type ViewName = (typeof viewNames)[number];

export type Options = { -readonly [Name in OptionName]?: (typeof optionValues)[Name][number] };

/** Stands for a format's name, when the format is the one inferred from the chat template. */
export const FROM_TEMPLATE = "template";

/** What is parsed, and how, as it stands in the fields. Options at their defaults are absent. */
export interface Input {
  format: string;
  output: string;
  tools: string;
  template: string;
  prefill: string;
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

export const inputOf = ({ format, output, tools, template, prefill, options }: Input): Input => ({
  format,
  output,
  tools,
  template,
  prefill,
  options,
});

export function changedOptions(read: (name: OptionName) => string | undefined): Options {
  const given = optionNames.map((name) => [name, read(name)] as const);
  return Object.fromEntries(given.filter(([name, value]) => value !== undefined && value !== optionValues[name][0]));
}
