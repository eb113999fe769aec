/**
 * Global set-up: copies the examples and site/ into one folder, where "toolsift" is the build and the engines are
 * installed.
 */
import { cpSync, existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { resolve } from "node:path";

export const project = resolve("build/engines");

export function setup() {
  const engines = resolve("test/engines/node_modules");
  if (!existsSync(engines)) throw new Error("The engines are not installed. Run: npm run test:engines");
  rmSync(project, { recursive: true, force: true });
  mkdirSync(project, { recursive: true });
  symlinkSync(engines, `${project}/node_modules`, "junction");
  cpSync("examples", `${project}/examples`, { recursive: true });
  cpSync("test/engines/site", `${project}/site`, { recursive: true });
}
