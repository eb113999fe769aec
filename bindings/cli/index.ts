#!/usr/bin/env node
/** The `toolsift` command. */
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { formatNames, getFormat, ToolsiftError } from "toolsift";
import { FileError, UsageError } from "./errors.js";
import { parseOutput } from "./parse/command.js";
import { printableJson } from "./parse/escapes.js";
import { type Flags, readFlags } from "./parse/flags.js";
import { help } from "./parse/help.js";
import { readJob } from "./parse/job.js";
import { exitWhenOutputFails, print, report } from "./terminal.js";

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

async function run(flags: Flags): Promise<void> {
  if (flags.action === "help") return print(help);
  if (flags.action === "version") return print(version());
  if (flags.action === "list") return print(formatList());

  const job = await readJob(flags);
  if (flags.action === "print-format") return print(printableJson({ version: 1, ...job.options.format }, 2));
  return parseOutput(flags, job);
}

exitWhenOutputFails();
try {
  const args = process.argv.slice(2);
  // A file named `serve` is still parsed, unless the flags are plainly the gateway's.
  const serves = args[0] === "serve" && (!existsSync("serve") || args.some((arg) => arg.startsWith("--upstream")));
  if (serves) await (await import("./serve/command.js")).serve(args.slice(1));
  else await run(readFlags(args));
} catch (error) {
  if (!(error instanceof UsageError || error instanceof FileError || error instanceof ToolsiftError)) throw error;
  report(error.message);
  if (error instanceof UsageError) report(`see toolsift ${process.argv[2] === "serve" ? "serve " : ""}--help`);
  process.exitCode = error instanceof ToolsiftError ? 1 : error.exitCode;
}
