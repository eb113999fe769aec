/** Finds what install.sh has installed. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";

export function installed(name) {
  const path = resolve(process.env.TOOLSIFT_LIVE || "build/live", name);
  if (!existsSync(path)) throw new Error(`${path} is missing. Run test/live/install.sh.`);
  return path;
}
