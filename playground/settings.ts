/** Turns the text in the page's fields into the parser's options, and a suggested fix back into such text. */
import { createParser, type FinishReason, type Format, type ParserOptions, type Tools } from "toolsift";
import { type Fix, findTools } from "toolsift/diagnose";
import { createTemplate } from "toolsift/template";
import { changedOptions, FROM_TEMPLATE, type Input } from "./state.js";

/** Throws an error that says what is wrong with them. */
export function readTools(text: string): Tools | undefined {
  if (!text.trim()) return undefined;
  try {
    const tools = findTools(JSON.parse(text.trim()));
    createParser({ format: "hermes", tools }).dispose();
    return tools;
  } catch (error) {
    if (error instanceof SyntaxError) throw new Error(`The tools are not valid JSON: ${error.message}`);
    throw error;
  }
}

export interface TemplateReading {
  format: Format | undefined;
  /** How the format was found, or why there is none. */
  reason: string;
}

/** Inferring a format renders many conversations, so the last answer is kept. */
let lastTemplate: { source: string; reading: TemplateReading } | undefined;

function inspect(source: string): TemplateReading {
  try {
    const { format, formatReason } = createTemplate(source);
    return { format, reason: formatReason };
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

export function parserOptions(input: Input): ParserOptions {
  const { finishReason: _, ...given } = input.options;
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
  const options: Record<string, unknown> = { ...input.options, ...changed };
  return {
    ...input,
    format,
    output: fix.output ?? input.output,
    tools: tools ? JSON.stringify(tools, null, 1) : input.tools,
    options: changedOptions((name) => options[name]?.toString()),
  };
}
