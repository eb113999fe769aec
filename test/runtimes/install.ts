/** Global set-up: packs the package and installs the tarball outside the checkout, as a user would have it. */
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { TestProject } from "vitest/node";
import { cases } from "./cases.js";
import { run } from "./programs.js";

declare module "vitest" {
  interface ProvidedContext {
    /** `source` is a git repository of the working tree, and `consumer` a project with the tarball installed. */
    folders: { scratch: string; source: string; tarball: string; consumer: string };
  }
}

const checkout = fileURLToPath(new URL("../..", import.meta.url));

/** Packing rebuilds dist/, which other tests may be reading, so it happens in a copy. */
async function copyCheckout(source: string): Promise<void> {
  const listed = await run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], checkout);
  for (const file of listed.split("\0"))
    if (file && existsSync(join(checkout, file))) cpSync(join(checkout, file), join(source, file));
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
  await run("git", ["init"], source);
  await run("git", ["add", "."], source);
  await run("git", [...author, "commit", "--no-verify", "--message", "Working tree"], source);

  symlinkSync(join(checkout, "node_modules"), join(source, "node_modules"), "junction");
  // The build reuses a core that was compiled from the same sources.
  if (existsSync(join(checkout, "build"))) cpSync(join(checkout, "build"), join(source, "build"), { recursive: true });
}

/** Makes a project in `folder` that holds the files of consumer/, and installs these packages, toolsift among them. */
export async function installConsumer(folder: string, ...specifiers: string[]): Promise<void> {
  cpSync(new URL("consumer", import.meta.url), folder, { recursive: true });
  const inputs = cases.map(({ input, options, finish }) => ({ input, options, finish }));
  // As an object literal, a `__proto__` key would be lost.
  writeFileSync(
    join(folder, "cases.mjs"),
    `export const cases = JSON.parse(${JSON.stringify(JSON.stringify(inputs))});`,
  );
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  await run("npm", ["install", "--prefer-offline", "--no-audit", ...specifiers], folder);
}

export async function setup(project: TestProject): Promise<() => void> {
  const scratch = mkdtempSync(join(tmpdir(), "toolsift-"));
  const remove = () => rmSync(scratch, { recursive: true, force: true });
  const source = join(scratch, "source");
  const consumer = join(scratch, "consumer");
  try {
    mkdirSync(source);
    await copyCheckout(source);
    const packed = await run("npm", ["pack", "--silent", "--pack-destination", scratch], source);
    const tarball = join(scratch, packed.trim().split("\n").at(-1) as string);
    await installConsumer(consumer, tarball);
    project.provide("folders", { scratch, source, tarball, consumer });
  } catch (error) {
    remove();
    throw error;
  }
  return remove;
}
