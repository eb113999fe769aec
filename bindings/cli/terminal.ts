/** Standard output and standard error. */
import { once } from "node:events";
import { escapeLine } from "./parse/escapes.js";

export function wantsColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  if (FORCE_COLOR) return FORCE_COLOR !== "0" && FORCE_COLOR !== "false";
  return process.stdout.isTTY === true && TERM !== "dumb";
}

/** Waits for a slow reader, so that a long input never piles up in memory. */
export async function print(text: string): Promise<void> {
  if (text && !process.stdout.write(text)) await once(process.stdout, "drain");
}

/** Messages quote file names and contents, so they are escaped like model text. */
export function report(message: string): void {
  process.stderr.write(`toolsift: ${escapeLine(message)}\n`);
}

export function exitWhenOutputFails(): void {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` has all that it wants.
    if (error.code === "EPIPE") process.exit(0);
    report(`cannot write to standard output: ${error.message}`);
    process.exit(1);
  });
}
