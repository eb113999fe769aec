/** Gathers what to parse, and how, from the flags and the files that they name. */
import { createParser, type FinishReason, type Format, getFormat, type ParserOptions, ToolsiftError } from "toolsift";
import { findTools } from "toolsift/diagnose";
import { isObject } from "../../shared/json.js";
import { FileError, UsageError } from "../errors.js";
import { labelOf, readJson, readOutput, STANDARD_INPUT } from "../files.js";
import { report } from "../terminal.js";
import type { Flags } from "./flags.js";
import { chooseFormat } from "./format-choice.js";

export interface Job {
  /** The model's output, as it arrives. Nothing is read until this is called. */
  read(): AsyncIterable<string> | Iterable<string>;
  options: ParserOptions<Format>;
  reason: FinishReason | undefined;
}

/** As the gateway's `--save-broken` writes it, and as the project's own tests are written. */
interface SavedCase {
  input: string;
  options?: Partial<ParserOptions>;
  finish?: FinishReason;
}

async function readCase(path: string): Promise<SavedCase> {
  const saved = await readJson(path);
  const { input, options = {}, finish } = isObject(saved) ? saved : ({} as Record<string, unknown>);
  if (typeof input !== "string" || !isObject(options)) {
    throw new FileError(labelOf(path), 'expected a case, such as {"input": "…", "options": {"format": "hermes"}}');
  }
  if (finish === "stop" || finish === "length") return { input, options, finish };
  if (finish === undefined || finish === null) return { input, options };
  throw new FileError(labelOf(path), 'its "finish" must be "stop" or "length"');
}

/** Names the file or the flag at fault for what the library refused. */
function blame({ code, message }: ToolsiftError, flags: Flags): Error {
  const flag = { "invalid-tools": flags.tools, "invalid-format": flags.format }[code as string];
  const typed = code === "unknown-format" && flags.format !== undefined;
  const file = flag ?? (typed ? undefined : flags.case);
  const cause = message.replace("formatNames", "--list");
  return file === undefined ? new UsageError(cause) : new FileError(labelOf(file), cause);
}

async function optionsOf(flags: Flags, saved: Partial<ParserOptions>): Promise<Job["options"]> {
  const named = (await chooseFormat(flags)) ?? saved.format;
  if (named === undefined) throw new UsageError("no format given: use --format, --model or --chat-template");
  const format = typeof named === "string" ? getFormat(named) : named;
  const tools = flags.tools === undefined ? saved.tools : findTools(await readJson(flags.tools));
  return { ...saved, ...flags.options, format, tools };
}

/** The library checks the options here, so that a mistake is reported before any input is awaited. */
export async function readJob(flags: Flags): Promise<Job> {
  const saved = flags.case === undefined ? undefined : await readCase(flags.case);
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
