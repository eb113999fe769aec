#!/usr/bin/env node
/** The `toolsift` command. */
import { createRequire } from "node:module";
import { createParser, type Event, formatNames, getFormat, type ParserOptions, parse, ToolsiftError } from "toolsift";
import { inChunks } from "./chunks.js";
import { FileError, UsageError } from "./errors.js";
import { printableJson } from "./escapes.js";
import { labelOf, readJson, readOutput, STANDARD_INPUT } from "./files.js";
import { type Flags, readFlags } from "./flags.js";
import { chooseFormat } from "./format-choice.js";
import { help } from "./help.js";
import { findTools } from "./saved-tools.js";
import { exitWhenOutputFails, print, report, wantsColour } from "./terminal.js";
import { View } from "./view.js";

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

/** Has the library check the options before any input is awaited, and blames the file or flag at fault. */
async function checkedOptions(flags: Flags): Promise<ParserOptions> {
  try {
    const format = await chooseFormat(flags);
    const tools = flags.tools === undefined ? undefined : findTools(await readJson(flags.tools));
    const options = { ...flags.options, format, tools };
    createParser(options).dispose();
    return options;
  } catch (error) {
    if (!(error instanceof ToolsiftError)) throw error;
    if (error.code === "invalid-tools" && flags.tools) throw new FileError(labelOf(flags.tools), error.message);
    if (error.code === "invalid-format" && flags.format) throw new FileError(flags.format, error.message);
    if (error.code === "unknown-format") throw new UsageError(error.message.replace("formatNames", "--list"));
    if (error.code === "invalid-option") throw new UsageError(error.message);
    throw error;
  }
}

function readChunks({ input, verbatim, chunk }: Flags): AsyncIterable<string[]> {
  if (input === STANDARD_INPUT && process.stdin.isTTY) report("reading from the terminal; Ctrl-D ends the input");
  return inChunks(readOutput(input, verbatim, report), chunk);
}

async function stream(flags: Flags, options: ParserOptions, show: (event: Event) => string): Promise<void> {
  const parser = createParser(options);
  for await (const chunks of readChunks(flags)) {
    await print(chunks.map((chunk) => parser.push(chunk).map(show).join("")).join(""));
  }
  await print(parser.finish(flags.finishReason).map(show).join(""));
}

async function run(flags: Flags): Promise<void> {
  if (flags.action === "help") return print(help);
  if (flags.action === "version") return print(version());
  if (flags.action === "list") return print(formatList());

  const options = await checkedOptions(flags);
  if (flags.action === "print-format") return print(printableJson(options.format, 2));
  if (flags.action === "events") return stream(flags, options, (event) => printableJson(event));
  if (flags.action === "json") {
    let text = "";
    for await (const chunks of readChunks(flags)) text += chunks.join("");
    return print(printableJson(parse(text, options, flags.finishReason), 2));
  }
  const view = new View(wantsColour());
  await stream(flags, options, (event) => view.show(event));
  await print(view.endLine());
}

exitWhenOutputFails();
try {
  await run(readFlags(process.argv.slice(2)));
} catch (error) {
  if (!(error instanceof UsageError || error instanceof FileError || error instanceof ToolsiftError)) throw error;
  report(error.message);
  if (error instanceof UsageError) report("see toolsift --help");
  process.exitCode = error instanceof ToolsiftError ? 1 : error.exitCode;
}
