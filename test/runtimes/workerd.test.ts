import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, inject, test } from "vitest";
import { expectCorrect } from "./report.js";
import { buildWorker, startWorker } from "./workerd.js";

const { consumer, scratch } = inject("folders");
// The old date has no FinalizationRegistry or WeakRef, and cannot compile WASM from bytes even at start-up.
const [oldDate, newDate] = ["2023-01-01", "2026-04-26"];

const answerOf = async (options) => (await fetch(await startWorker(options))).text();

describe("built by Wrangler", async () => {
  const worker = await buildWorker(consumer, ["edge-worker.mjs", "--name", "probe", "--compatibility-date", newDate]);

  test.each([oldDate, newDate])("runs on compatibility date %s, without nodejs_compat", async (compatibilityDate) => {
    expectCorrect(await answerOf({ ...worker, compatibilityDate }));
  });
});

describe("built by esbuild", () => {
  async function bundle(options) {
    const outdir = mkdtempSync(join(scratch, "worker-"));
    const common = { bundle: true, format: "esm", outdir, absWorkingDir: consumer } as const;
    await build({ ...common, entryPoints: { main: "edge-worker.mjs" }, ...options });
    return {
      modules: true,
      modulesRoot: outdir,
      scriptPath: join(outdir, "main.js"),
      modulesRules: [{ type: "CompiledWasm", include: ["**/*.wasm"] }],
      compatibilityDate: newDate,
    };
  }

  test("runs with the workerd condition", async () => {
    expectCorrect(await answerOf(await bundle({ conditions: ["workerd"], loader: { ".wasm": "copy" } })));
  });

  test("without that condition, the error names it", async () => {
    expect(await answerOf(await bundle({}))).toMatch(/ToolsiftError: .* Bundle with the workerd /);
  });
});
