/** The command's main job: parses an output, prints the result, and says what may have cost it a call. */
import { createRequire } from "node:module";
import { createParser, type Event, formatNames, getFormat, parse } from "toolsift";
import { diagnose } from "toolsift/diagnose";
import { describeGraph } from "../../parser/compiler/describe.js";
import { formatWithReasoning } from "../../parser/registry/reasoning.js";
import { print, report, wantsColour } from "../terminal.js";
import { adviceOn, isWrapping, LONGEST_DIAGNOSED } from "./advice.js";
import { inChunks } from "./chunks.js";
import { escapeText, printableJson } from "./escapes.js";
import { type Flags, readFlags } from "./flags.js";
import { help } from "./help.js";
import { type Job, readJob } from "./job.js";
import { View } from "./view.js";

/** Returns the output, or its start if it is too long to diagnose. */
async function stream(job: Job, size: number | undefined, show: (event: Event) => string): Promise<string> {
  const parser = createParser(job.options);
  let kept = "";
  for await (const chunks of inChunks(job.read(), size)) {
    if (kept.length <= LONGEST_DIAGNOSED) kept += chunks.join("");
    await print(chunks.map((chunk) => parser.push(chunk).map(show).join("")).join(""));
  }
  await print(parser.finish(job.reason).map(show).join(""));
  return kept;
}

async function readAll(job: Job): Promise<string> {
  let input = "";
  for await (const text of job.read()) input += text;
  return input;
}

/** The job of parsing the output that the input holds. */
async function extracted(job: Job): Promise<Job> {
  const input = await readAll(job);
  const finding = diagnose(input, job.options, job.reason).find(isWrapping);
  report(finding?.message ?? "--extract found no stream or log that holds an output, so the input is parsed as it is");
  const { output = finding ? "" : input, reason } = finding?.fixes[0] ?? {};
  return { ...job, read: () => [output], reason: job.reason ?? reason };
}

async function printResult({ action, chunk }: Flags, job: Job): Promise<string> {
  if (action === "events") return stream(job, chunk, (event) => printableJson(event));
  if (action === "json") {
    const output = await readAll(job);
    await print(printableJson(parse(output, job.options, job.reason), 2));
    return output;
  }
  const view = new View(wantsColour());
  const output = await stream(job, chunk, (event) => view.show(event));
  await print(view.endLine());
  return output;
}

async function parseOutput(flags: Flags, job: Job): Promise<void> {
  const options: Job["options"] = { ...job.options, onWarning: ({ message }) => report(`warning: ${message}`) };
  const output = await printResult(flags, { ...job, options });
  for (const line of adviceOn(output, flags, job)) report(line);
}

function version(): string {
  const manifest: { version: string } = createRequire(import.meta.url)("toolsift/package.json");
  return `${manifest.version}\n`;
}

function formatList(): string {
  const names = formatNames.filter((name) => getFormat(name).name === name);
  const width = Math.max(...names.map((name) => name.length)) + 2;
  return names
    .map((name) => `${(name.padEnd(width) + (getFormat(name).aliases ?? []).join(", ")).trimEnd()}\n`)
    .join("");
}

/** Only three options have graphs of their own. The others turn edges on and off. */
function graphOf(options: Job["options"]): string {
  const variant = { withCalls: options.toolCalls ?? true, lenient: options.lenient ?? false };
  return `${escapeText(describeGraph(formatWithReasoning(options).format, variant)).trimEnd()}\n`;
}

/** Runs `toolsift` when it is given no subcommand. */
export async function runParse(args: string[]): Promise<void> {
  const flags = readFlags(args);
  if (flags.action === "help") return print(help);
  if (flags.action === "version") return print(version());
  if (flags.action === "list") return print(formatList());

  const job = await readJob(flags);
  if (flags.action === "print-format") return print(printableJson({ version: 1, ...job.options.format }, 2));
  if (flags.action === "print-graph") return print(graphOf(job.options));
  return parseOutput(flags, flags.extract ? await extracted(job) : job);
}
