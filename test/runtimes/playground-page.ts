/** Serves the playground to Chromium for the test file that imports this. An error in a page fails its test. */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { launchChromium } from "./chromium.js";

let browser: Browser;
let server: ChildProcess;
export let site: string;
let pages = [];
let faults = [];

beforeAll(async () => {
  browser = await launchChromium();
  server = spawn(process.execPath, ["playground/serve.mjs", "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  const lines = createInterface(server.stdout);
  const [line = "The server ended."] = await Promise.race([once(lines, "line"), once(lines, "close")]);
  expect(line).toMatch(/http:\/\/127\.0\.0\.1:\d+\/$/);
  site = line.split(" ").at(-1);
}, 60_000);

afterAll(async () => {
  server?.kill();
  await browser?.close();
});

afterEach(async () => {
  await Promise.all(pages.map((page) => page.close()));
  const seen = faults;
  pages = [];
  faults = [];
  expect(seen).toEqual([]);
});

export async function open(address = site, settings = {}) {
  const page = await browser.newPage(settings);
  pages.push(page);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  await page.goto(address);
  return page;
}

export const link = (fields) => `${site}#${new URLSearchParams({ v: "2", format: "hermes", ...fields })}`;
export const call = (args) => `<tool_call>{"name":"f","arguments":${args}}</tool_call>`;
export const press = (page, name, role = "button") => page.getByRole(role, { name, exact: true }).click();
export const texts = (page, selector) => page.locator(selector).allTextContents();
export const field = (page, label) => page.getByLabel(label, { exact: true });

export const value = (page, selector) => page.locator(selector).inputValue();

export async function paste(output, address = site, settings = {}) {
  const page = await open(address, settings);
  await field(page, "Model output").fill(output);
  return page;
}

/** The settings of a page on which `copiedLink` works. */
export const clipboard = { permissions: ["clipboard-read", "clipboard-write"] };

export async function copiedLink(page) {
  await press(page, "Copy link");
  await page.getByText("Copied").waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}
