import { execFileSync } from "node:child_process";

/** Runs a module's source in a Node process of its own, and returns the JSON that it prints. */
export const inFreshProcess = (source, flags = []) =>
  JSON.parse(execFileSync(process.execPath, [...flags, "--input-type=module", "--eval", source], { encoding: "utf8" }));
