/** Keeps a sample's tools and options from staying with the visitor's own output, and that output from being lost to a sample. */
import { type Sample, samples, sampleTools } from "./samples.js";
import { changedOptions, type Input, inputOf } from "./state.js";

/** The sample that the fields came from, however they were edited since. */
let source: Sample | undefined;
/** What the visitor had before picking a sample. */
let setAside: Input | undefined;

export const sampleShown = ({ output, format }: Input): Sample | undefined =>
  samples.find((sample) => sample.output === output && sample.format === format);

export const inputSetAside = (): Input | undefined => setAside;

/** Whether the fields hold anything that no sample would bring back. */
export function isOwn({ output, tools, template, prefill }: Input): boolean {
  const ownOutput = output !== "" && !samples.some((sample) => sample.output === output);
  return ownOutput || (tools !== "" && tools !== sampleTools) || template !== "" || prefill !== "";
}

/** Notes an input that came whole, from a link or the history. */
export function noteOpened(input: Input): void {
  source = sampleShown(input);
  if (isOwn(input)) setAside = undefined;
}

export function pickSample(current: Input, sample: Sample): Input {
  // A sample that was only edited does not push out what was pasted before it.
  if (isOwn(current) && !(source && setAside)) setAside = inputOf(current);
  source = sample;
  return inputOf(sample);
}

export function takeBack(): Input | undefined {
  const own = setAside;
  source = setAside = undefined;
  return own;
}

/** Whether an edit kept less than half of the text, at its two ends. */
function keepsLittle(before: string, after: string): boolean {
  const shortest = Math.min(before.length, after.length);
  let kept = 0;
  while (kept < shortest && before[kept] === after[kept]) kept++;
  for (let back = 1; kept < shortest && before.at(-back) === after.at(-back); back++) kept++;
  return kept < before.length / 2;
}

/** Text that is pasted, or that replaces a field's, is newer than what was set aside. The browser's Back still has that. */
export function noteEdit(before: string, after: string, pasted: boolean): void {
  if (after && (pasted || !before || keepsLittle(before, after))) setAside = undefined;
}

/** An edit of a sample keeps its tools and options. An output that replaces it keeps only what the visitor set. */
export function withOutput(current: Input, output: string, allSelected: boolean): Input {
  if (!allSelected && !keepsLittle(current.output, output)) return { ...current, output };
  const sampleOptions = source?.options ?? {};
  source = undefined;
  return {
    ...current,
    output,
    tools: current.tools === sampleTools ? "" : current.tools,
    options: changedOptions((name) =>
      current.options[name] === sampleOptions[name] ? undefined : current.options[name],
    ),
  };
}
