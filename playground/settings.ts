/** Turns the text in the page's fields into the parser's options, and a suggested fix back into such text. */
import { createParser, type FinishReason, type Format, type ParserOptions, type Tools } from "toolsift";
import { type Fix, findTools, reasoningStartOf } from "toolsift/diagnose";
import { createTemplate, type Template } from "toolsift/template";
import { changedOptions, FROM_TEMPLATE, type Input, type Options } from "./state.js";

export class ToolsError extends Error {}

/** Throws a `ToolsError` that says what is wrong with them. */
export function readTools(text: string): Tools | undefined {
  if (!text.trim()) return undefined;
  try {
    const tools = findTools(JSON.parse(text.trim()));
    createParser({ format: "hermes", tools }).dispose();
    return tools;
  } catch (error) {
    const fault = error instanceof SyntaxError ? "are not valid JSON" : "cannot be read";
    throw new ToolsError(`The tools ${fault}: ${(error as Error).message}`);
  }
}

export interface TemplateReading {
  template?: Template;
  format: Format | undefined;
  /** How the format was found, or why there is none. */
  reason: string;
}

/** Inferring a format renders many conversations, so the last answer is kept. */
let lastTemplate: { source: string; reading: TemplateReading } | undefined;

function inspect(source: string): TemplateReading {
  try {
    const template = createTemplate(source);
    return { template, format: template.format, reason: template.formatReason };
  } catch (error) {
    return { format: undefined, reason: (error as Error).message };
  }
}

export function readTemplate(source: string): TemplateReading | undefined {
  if (!source.trim()) return undefined;
  if (lastTemplate?.source !== source) lastTemplate = { source, reading: inspect(source) };
  return lastTemplate.reading;
}

function formatOf({ format, template }: Input): string | Format {
  const chosen = format === FROM_TEMPLATE ? readTemplate(template)?.format : format;
  if (chosen === undefined) throw new Error("The chat template gives no format. Choose one from the list.");
  return chosen;
}

/** What the template says of `startInReasoning`, unless the visitor has set that. */
export function startFromTemplate(input: Input): "true" | "false" | "unknown" | undefined {
  const { template, format: inferred } = readTemplate(input.template) ?? {};
  const format = input.format === FROM_TEMPLATE ? inferred : input.format;
  if (!template || !format || input.options.startInReasoning) return undefined;
  const start = reasoningStartOf(template, format);
  return start === undefined ? undefined : `${start}`;
}

/** The options that the visitor set, and those that the template implies. */
export function optionsInForce(input: Input): Options {
  const startInReasoning = startFromTemplate(input);
  return { ...input.options, ...(startInReasoning && { startInReasoning }) };
}

export function parserOptions(input: Input): ParserOptions {
  const { finishReason: _, ...given } = optionsInForce(input);
  const typed = Object.entries(given).map(([name, value]) => [name, value === "true" || (value !== "false" && value)]);
  return {
    ...Object.fromEntries(typed),
    format: formatOf(input),
    tools: readTools(input.tools),
    prefill: input.prefill || undefined,
  };
}

export const finishReasonOf = ({ options: { finishReason } }: Input): FinishReason | undefined =>
  finishReason === "unknown" ? undefined : finishReason;

export function withFix(input: Input, fix: Fix): Input {
  const { format = input.format, tools, ...changed } = fix.options;
  const options: Record<string, unknown> = {
    ...input.options,
    ...changed,
    ...(fix.reason && { finishReason: fix.reason }),
  };
  return {
    ...input,
    format,
    output: fix.output ?? input.output,
    tools: tools ? JSON.stringify(tools, null, 1) : input.tools,
    options: changedOptions((name) => options[name]?.toString()),
  };
}
