// A probe is a script that measures one thing in a fresh process, and prints it as JSON.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export function probe(name, settings) {
  const script = fileURLToPath(new URL(`${name}.mjs`, import.meta.url));
  return JSON.parse(execFileSync(process.execPath, ["--expose-gc", script, JSON.stringify(settings)]));
}
