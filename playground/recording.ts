/** One run of the real parser, kept step by step, so that the page can move through it in both directions. */
import { createParser, type Event, type FinishReason, type Warning } from "toolsift";
import { diagnose, type Finding } from "toolsift/diagnose";
import { finishReasonOf, parserOptions } from "./settings.js";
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
  /** Why nothing was parsed. */
  problem?: string;
  steps: Step[];
  warnings: Warning[];
  findings: Finding[];
  finishReason?: FinishReason;
  closeTruncated?: boolean;
  /** What the parser holds back once it has taken this many steps. */
  heldAfter(steps: number): string;
}

/** Stands in when the settings are faulty. */
export const unparsed = (output: string, problem: string): Recording => ({
  output,
  problem,
  steps: [],
  warnings: [],
  findings: [],
  heldAfter: () => "",
});

/** `chunkSize` counts code points, as the command's `--chunk` does. */
export function record(input: Input, chunkSize: number): Recording {
  const { output } = input;
  const finishReason = finishReasonOf(input);
  const settings = parserOptions(input);
  const warnings: Warning[] = [];
  const parser = createParser({ ...settings, onWarning: (warning) => warnings.push(warning) });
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
    // Chunking never matters, so one push does for all the steps.
    rereader.push(output.slice(0, steps[taken - 1]?.end ?? 0));
    const { held } = rereader;
    rereader.dispose();
    return held;
  }
  const findings = diagnose(output, settings, finishReason);
  return { output, steps, warnings, findings, finishReason, closeTruncated: settings.closeTruncated, heldAfter };
}

/** The place in the output that `at` steps reach. Past the last step it is infinite, as `at` is then. */
export const offsetAfter = ({ steps }: Recording, at: number): number =>
  at >= steps.length ? Infinity : (steps[at - 1]?.end ?? 0);

/** The most steps that do not pass `offset`. */
export const stepsWithin = ({ steps }: Recording, offset: number): number =>
  offset === Infinity ? Infinity : steps.slice(0, -1).findLastIndex(({ end }) => end <= offset) + 1;
