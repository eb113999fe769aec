/** One run of the real parser, kept step by step, so that the page can move through it in both directions. */
import { createParser, type Event, type FinishReason, type ParserOptions, type Tools } from "toolsift";
import { findTools } from "../bindings/cli/saved-tools.js";
import type { Input } from "./state.js";

/** One `push`, or the `finish` that ends the run. */
export interface Step {
  /** The chunk's place in the output. */
  start: number;
  end: number;
  events: Event[];
}

export interface Recording {
  output: string;
  steps: Step[];
  finishReason?: FinishReason;
  closeTruncated?: boolean;
  /** What the parser holds back once it has taken this many steps. */
  heldAfter(steps: number): string;
}

function readTools(text: string): Tools | undefined {
  if (!text.trim()) return undefined;
  try {
    return findTools(JSON.parse(text.trim()));
  } catch (error) {
    if (error instanceof SyntaxError) throw new Error(`The tools are not valid JSON: ${error.message}`);
    throw error;
  }
}

function parserOptions({ format, tools, options }: Input): ParserOptions {
  const { finishReason: _, ...given } = options;
  const typed = Object.entries(given).map(([name, value]) => [name, value === "true" || (value !== "false" && value)]);
  return { ...Object.fromEntries(typed), format, tools: readTools(tools) };
}

/** `chunkSize` counts code points, as the command's `--chunk` does. */
export function record(input: Input, chunkSize: number): Recording {
  const { output, options } = input;
  const finishReason = options.finishReason === "unknown" ? undefined : options.finishReason;
  const settings = parserOptions(input);
  const parser = createParser(settings);
  const characters = [...output];
  const steps: Step[] = [];
  for (let next = 0, start = 0; next < characters.length; next += chunkSize) {
    const chunk = characters.slice(next, next + chunkSize).join("");
    steps.push({ start, end: start + chunk.length, events: parser.push(chunk) });
    start += chunk.length;
  }
  steps.push({ start: output.length, end: output.length, events: parser.finish(finishReason) });

  // Found by reading again: a copy kept for every step would be quadratic in a long held run.
  function heldAfter(taken: number): string {
    if (taken >= steps.length) return "";
    const rereader = createParser(settings);
    for (const { start, end } of steps.slice(0, taken)) rereader.push(output.slice(start, end));
    const { held } = rereader;
    rereader.dispose();
    return held;
  }
  return { output, steps, finishReason, closeTruncated: settings.closeTruncated, heldAfter };
}
