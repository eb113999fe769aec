/** Gathers what to parse, and how, from the flags and the files that they name. */
import { createParser, type FinishReason, type Format, getFormat, type ParserOptions, ToolsiftError } from "toolsift";
import { findTools, readCase, type SavedCase } from "toolsift/diagnose";
import { fileError, usageError } from "../errors.js";
import { inFile, labelOf, readJson, readOutput, STANDARD_INPUT } from "../files.js";
import { report } from "../terminal.js";
import type { Flags } from "./flags.js";
import { chooseFormat } from "./format-choice.js";

export interface Job {
  /** The model's output, as it arrives. Nothing is read until this is called. */
  read(): AsyncIterable<string> | Iterable<string>;
  options: ParserOptions<Format>;
  reason: FinishReason | undefined;
}

async function readCaseFile(path: string): Promise<SavedCase> {
  const saved = await readJson(path);
  const read = inFile(path, () => readCase(saved));
  for (const name of read.ignored) report(`${labelOf(path)}: the option "${name}" is unknown, and has no effect`);
  return read;
}

/** Names the file or the flag at fault for what the library refused. */
function blame({ code, message }: ToolsiftError, flags: Flags): Error {
  const flag = { "invalid-tools": flags.tools, "invalid-format": flags.format }[code as string];
  const typed = code === "unknown-format" && flags.format !== undefined;
  const file = flag ?? (typed ? undefined : flags.case);
  const cause = message.replace("formatNames", "--list");
  return file === undefined ? usageError(cause) : fileError(labelOf(file), cause);
}

async function optionsOf(flags: Flags, saved: Partial<ParserOptions>): Promise<Job["options"]> {
  const chosen = await chooseFormat(flags);
  const named = chosen?.format ?? saved.format;
  if (named === undefined) throw usageError("no format given: use --format, --model or --chat-template");
  const format = typeof named === "string" ? getFormat(named) : named;
  const tools = flags.tools === undefined ? saved.tools : findTools(await readJson(flags.tools));
  const options = { ...saved, ...flags.options, format, tools };
  // A template only tells what its prompts usually do.
  if (options.prompt === undefined) options.startInReasoning ??= chosen?.startInReasoning;
  return options;
}

/** The library checks the options here, so that a mistake is reported before any input is awaited. */
export async function readJob(flags: Flags): Promise<Job> {
  const saved = flags.case === undefined ? undefined : await readCaseFile(flags.case);
  const read = () => {
    if (saved) return [saved.input];
    if (flags.input === STANDARD_INPUT && process.stdin.isTTY)
      report("reading from the terminal; Ctrl-D ends the input");
    return readOutput(flags.input, flags.verbatim, report);
  };
  try {
    const options = await optionsOf(flags, saved?.options ?? {});
    createParser(options).dispose();
    return { read, options, reason: flags.finishReason ?? saved?.finish };
  } catch (error) {
    throw error instanceof ToolsiftError && /^(invalid|unknown)-/.test(error.code) ? blame(error, flags) : error;
  }
}
