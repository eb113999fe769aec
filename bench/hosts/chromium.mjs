// Runs each portable section in a fresh page of headless Chromium.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { bundle, saveModule } from "../bundle.mjs";
import { tokenize } from "../workloads/tokenize.mjs";

/** An isolated page's clock ticks in 5 µs, and not 100. */
const ISOLATION = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };

const pageScript = (section) => `
  import { contextFor } from "./sections.mjs";
  import section from "./sections/${section}.mjs";
  const tokenize = async (texts) => (await fetch("/tokens", { method: "POST", body: JSON.stringify(texts) })).json();
  globalThis.runSection = async (job) => {
    for await (const row of section(contextFor(job, () => performance.now(), tokenize))) await onRow(row);
  };`;

async function serve(request, response) {
  if (request.url === "/tokens") response.end(JSON.stringify(tokenize(await json(request))));
  else response.writeHead(200, { "content-type": "text/html", ...ISOLATION }).end("<!doctype html>");
}

export async function openChromium() {
  const launcher = await bundle('export * from "../test/runtimes/chromium.ts";', {
    platform: "node",
    packages: "external",
  });
  const { launchChromium } = await import(saveModule("launch-chromium", launcher));
  const browser = await launchChromium();
  const server = createServer(serve).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    runtime: `Chromium ${browser.version()}`,
    async run(job, onRow) {
      const page = await browser.newPage();
      try {
        await page.exposeFunction("onRow", onRow);
        await page.goto(`http://127.0.0.1:${server.address().port}/`);
        await page.addScriptTag({
          content: await bundle(pageScript(job.section), { format: "iife", minifySyntax: true }),
        });
        await page.evaluate((settings) => globalThis.runSection(settings), job);
      } finally {
        await page.close();
      }
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}
