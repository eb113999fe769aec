import { join } from "node:path";
import { build, preview } from "vite";
import { afterAll, expect, inject, onTestFinished, test } from "vitest";
import { launchChromium } from "./chromium.js";
import { expectCorrect } from "./report.js";

const { consumer, scratch } = inject("folders");
const site = {
  root: consumer,
  configFile: false,
  logLevel: "error",
  build: { outDir: join(scratch, "site") },
} as const;

await build(site);
const browser = await launchChromium();
afterAll(() => browser.close());

/** Serves the Vite build with these headers, and returns the outcomes of its page and its worker. */
async function visit(headers) {
  const server = await preview({ ...site, preview: { host: "127.0.0.1", port: 0, headers } });
  const page = await browser.newPage();
  onTestFinished(async () => {
    await page.close();
    await server.close();
  });
  await page.goto(server.resolvedUrls.local[0]);
  return page.evaluate(() => Promise.all([globalThis.outcomes.page, globalThis.outcomes.worker]));
}

test.each([
  ["no content security policy", {}],
  ["'wasm-unsafe-eval'", { "content-security-policy": "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'" }],
])("runs in a page and a worker under %s", async (_, headers) => {
  for (const { report, error } of await visit(headers)) {
    expect(error).toBeUndefined();
    expectCorrect(report);
  }
});

test("a policy that forbids WebAssembly gives an error that says what to add", async () => {
  const error = {
    name: "ToolsiftError",
    code: "wasm-unavailable",
    message: expect.stringMatching(/content security policy.* Add 'wasm-unsafe-eval'/),
  };
  expect(await visit({ "content-security-policy": "script-src 'self'" })).toEqual([{ error }, { error }]);
});
