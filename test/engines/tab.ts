/** Pages in Chromium, built by Vite and served on loopback. */
import { build, preview } from "vite";
import { afterAll, afterEach, expect } from "vitest";
import { launchChromium } from "../runtimes/chromium.ts";
import { project } from "./project.ts";

/** Opens the index.html in a folder of the project. An uncaught error, or a request to another host, fails the test. */
export async function openTab(folder) {
  const site = { root: `${project}/${folder}`, configFile: false, logLevel: "error", build: { minify: false } };
  await build(site);
  const server = await preview({ ...site, preview: { host: "127.0.0.1", port: 0 } });
  const [url] = server.resolvedUrls.local;
  const browser = await launchChromium();
  afterAll(() => Promise.all([browser.close(), server.close()]));

  const page = await browser.newPage();
  const faults = [];
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  page.on("pageerror", (error) => faults.push(error.message));
  await page.context().route(
    ({ href }) => href.startsWith("http") && !href.startsWith(url),
    (route) => faults.push(route.request().url()) && route.abort(),
  );
  await page.goto(url);
  return page;
}

/** The page's `engine`, for a test outside it. A reply comes back whole. */
export const engineIn = (page) => ({
  written: () => page.evaluate(async () => (await globalThis.engine).written()),
  async fetch(url, { body }) {
    const { text, ...init } = await page.evaluate(
      async ([url, body]) => {
        const reply = await (await globalThis.engine).fetch(url, { method: "POST", body });
        return { text: await reply.text(), status: reply.status, headers: [...reply.headers] };
      },
      [String(url), body],
    );
    return new Response(text, init);
  },
});
