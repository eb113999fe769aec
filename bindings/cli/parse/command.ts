/** The command's main job: parses an output, prints the result, and says what may have cost it a call. */
import { createParser, type Event, parse } from "toolsift";
import { print, report, wantsColour } from "../terminal.js";
import { adviceOn, LONGEST_DIAGNOSED } from "./advice.js";
import { inChunks } from "./chunks.js";
import { printableJson } from "./escapes.js";
import type { Flags } from "./flags.js";
import type { Job } from "./job.js";
import { View } from "./view.js";

/** Returns the output, or `undefined` if it is too long to keep for a diagnosis. */
async function stream(job: Job, size: number | undefined, show: (event: Event) => string): Promise<string | undefined> {
  const parser = createParser(job.options);
  let kept = "";
  for await (const chunks of inChunks(job.read(), size)) {
    if (kept.length <= LONGEST_DIAGNOSED) kept += chunks.join("");
    await print(chunks.map((chunk) => parser.push(chunk).map(show).join("")).join(""));
  }
  await print(parser.finish(job.reason).map(show).join(""));
  return kept.length <= LONGEST_DIAGNOSED ? kept : undefined;
}

async function printResult({ action, chunk }: Flags, job: Job): Promise<string | undefined> {
  if (action === "events") return stream(job, chunk, (event) => printableJson(event));
  if (action === "json") {
    let output = "";
    for await (const text of job.read()) output += text;
    await print(printableJson(parse(output, job.options, job.reason), 2));
    return output.length <= LONGEST_DIAGNOSED ? output : undefined;
  }
  const view = new View(wantsColour());
  const output = await stream(job, chunk, (event) => view.show(event));
  await print(view.endLine());
  return output;
}

export async function parseOutput(flags: Flags, job: Job): Promise<void> {
  const options: Job["options"] = { ...job.options, onWarning: ({ message }) => report(`warning: ${message}`) };
  const output = await printResult(flags, { ...job, options });
  if (output !== undefined) for (const line of adviceOn(output, flags, job)) report(line);
}
