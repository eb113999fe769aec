#!/usr/bin/env node
/** The `toolsift` command. */
import { ToolsiftError } from "toolsift";
import { CommandError, EXIT_USAGE } from "./errors.js";
import { runParse } from "./parse/command.js";
import { exitWhenOutputFails, report } from "./terminal.js";

/** Each is loaded only when it runs. A file with one of these names is parsed as `./serve`. */
const COMMANDS = new Map([
  ["serve", async (args: string[]) => (await import("./serve/command.js")).serve(args)],
  ["launch", async (args: string[]) => (await import("./launch/command.js")).launch(args)],
]);

const args = process.argv.slice(2);
const command = COMMANDS.get(args[0] ?? "");

exitWhenOutputFails();
try {
  await (command ? command(args.slice(1)) : runParse(args));
} catch (error) {
  if (!(error instanceof CommandError || error instanceof ToolsiftError)) throw error;
  const exitCode = error instanceof CommandError ? error.exitCode : 1;
  report(error.message);
  if (exitCode === EXIT_USAGE) report(`see toolsift ${command ? `${args[0]} ` : ""}--help`);
  process.exitCode = exitCode;
}
