import { mkdtempSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { inject, onTestFinished } from "vitest";
import { program, run } from "./programs.js";

/** Builds a Worker as `wrangler deploy` would, without deploying. Returns its modules, the main one first. */
export async function buildWorker(cwd: string, args: string[]) {
  const folder = mkdtempSync(join(inject("folders").scratch, "worker-"));
  await run(program("wrangler"), ["deploy", ...args, "--dry-run", "--outdir", folder], cwd);
  const modules = (type: "ESModule" | "CompiledWasm", extension: string) =>
    readdirSync(folder)
      .filter((file) => file.endsWith(extension))
      .map((file) => ({ type, path: join(folder, file) }));
  return { modulesRoot: folder, modules: [...modules("ESModule", ".js"), ...modules("CompiledWasm", ".wasm")] };
}

/** Starts workerd on loopback for the current test, and returns its address. */
export async function startWorker(options: import("miniflare").WorkerOptions): Promise<URL> {
  program("workerd");
  const { Miniflare } = await import("miniflare");
  // Without `cf: false`, Miniflare fetches sample request metadata from Cloudflare.
  const miniflare = new Miniflare({ ...options, host: "127.0.0.1", cf: false });
  onTestFinished(() => miniflare.dispose());
  return miniflare.ready;
}
