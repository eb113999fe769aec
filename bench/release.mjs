// A build of the last release, made from Git's history and kept under build/, for the benchmark to compare with.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const RELEASE = "8b853fc";

const ROOT = new URL("../", import.meta.url);
const FOLDER = new URL(`build/bench/${RELEASE}/`, ROOT);

/** Returns the URL of the release's main entry point. It throws in a copy of the project that lacks the commit. */
export function buildRelease() {
  // The command is the last file that a build writes.
  if (!existsSync(new URL("dist/cli.js", FOLDER))) {
    const archive = execFileSync("git", ["archive", RELEASE], { cwd: ROOT, maxBuffer: Infinity });
    rmSync(FOLDER, { recursive: true, force: true });
    mkdirSync(FOLDER, { recursive: true });
    execFileSync("tar", ["-x", "--exclude=test", "--exclude=biome.json"], { cwd: FOLDER, input: archive });
    symlinkSync(fileURLToPath(new URL("node_modules", ROOT)), new URL("node_modules", FOLDER), "junction");
    execFileSync(process.execPath, ["scripts/build.mjs", "--no-types"], { cwd: FOLDER });
  }
  return new URL("dist/index.js", FOLDER).href;
}
