import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, inject, test } from "vitest";
import { program, run } from "./programs.js";
import { expectChatStream, expectCorrect } from "./report.js";

const { consumer, scratch } = inject("folders");
const node = process.execPath;

describe("Node", () => {
  test.each(["import.mjs", "require.cjs"])("runs %s", async (file) => {
    expectCorrect(await run(node, [file], consumer));
  });

  test.each([
    ["esm", "bundle.mjs"],
    ["cjs", "bundle.cjs"],
  ] as const)("runs an esbuild %s bundle, away from node_modules", async (format, file) => {
    const folder = mkdtempSync(join(scratch, "bundle-"));
    const { warnings } = await build({
      entryPoints: [join(consumer, "import.mjs")],
      outfile: join(folder, file),
      bundle: true,
      minify: true,
      platform: "node",
      format,
    });
    expect(warnings).toEqual([]);
    expectCorrect(await run(node, [file], folder));
  });

  test.each([
    ["WebAssembly", "--jitless", /has no WebAssembly/],
    // V8 needs these instructions for SIMD. It has no switch that works on other processors.
    ["SIMD (this test needs an x64 machine)", "--no-enable-sse4-1", /needs WebAssembly with SIMD/],
  ])("imports, and the first parser names the cause, without %s", async (_, flag, cause) => {
    expect(JSON.parse(await run(node, [flag, "first-parser.mjs"], consumer))).toEqual({
      name: "ToolsiftError",
      code: "wasm-unavailable",
      message: expect.stringMatching(cause),
    });
  });

  test.each([
    [
      "gives the core's address, and no module",
      { conditions: ["workerd"], loader: { ".wasm": "file" } },
      /importing core\.wasm gave ".*\.wasm"/,
    ],
    ["has damaged the core", {}, /core: CompileError: .*expected magic word/],
  ])("names the cause, and not SIMD, when a bundler %s", async (_, options, cause) => {
    const outfile = join(mkdtempSync(join(scratch, "bundle-")), "main.mjs");
    const entryPoints = [join(consumer, "first-parser.mjs")];
    await build({ entryPoints, outfile, bundle: true, platform: "node", format: "esm", ...options });
    writeFileSync(outfile, readFileSync(outfile, "utf8").replace("#{,{>{8", "####"));
    const { code, message } = JSON.parse(await run(node, [outfile], scratch));
    expect([code, message]).toEqual(["wasm-unavailable", expect.stringMatching(cause)]);
    expect(message).not.toContain("SIMD");
  });
});

test("Deno runs it with no permissions", async () => {
  expectCorrect(await run(program("deno"), ["run", "--no-prompt", "import.mjs"], consumer));
});

test.each(["import.mjs", "require.cjs"])("Bun runs %s", async (file) => {
  expectCorrect(await run(program("bun"), ["--no-install", file], consumer));
});

test.each([
  ["Node", () => node, []],
  ["Deno", () => program("deno"), ["run", "--no-prompt", "--allow-net=127.0.0.1"]],
  ["Bun", () => program("bun"), ["--no-install"]],
])("%s relays between node:http's objects", async (_, runtime, flags) => {
  expectChatStream(await run(runtime(), [...flags, "relay.mjs"], consumer));
});
