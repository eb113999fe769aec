import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { formatNames, getFormat } from "toolsift";
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { launchChromium } from "./chromium.js";

let browser: Browser;
let server: ChildProcess;
let site: string;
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

async function open(address = site, settings = {}) {
  const page = await browser.newPage(settings);
  pages.push(page);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  await page.goto(address);
  return page;
}

const link = (fields) => `${site}#${new URLSearchParams({ v: "1", format: "hermes", ...fields })}`;
const call = (args) => `<tool_call>{"name":"f","arguments":${args}}</tool_call>`;
const press = (page, name, role = "button") => page.getByRole(role, { name, exact: true }).click();
const texts = (page, selector) => page.locator(selector).allTextContents();
const field = (page, label) => page.getByLabel(label, { exact: true });
const frames = async (page) =>
  [...(await texts(page, ".effect")).join("\n").matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data));

describe("the playground", { timeout: 60_000 }, () => {
  it("opens on a parsed sample", async () => {
    const page = await open();
    expect(await texts(page, ".kind")).toEqual(["reasoning", "text", "call", "call"]);
    expect(await texts(page, ".badge")).toEqual(["repaired", "complete", "complete"]);
  });

  it("has a sample of every format", async () => {
    const page = await open();
    const names = await texts(page, 'optgroup[label="Formats"] option');
    expect(new Set(names)).toEqual(new Set(formatNames.map((name) => getFormat(name).name)));
    await field(page, "Sample").selectOption("openai");
    expect(await field(page, "Format").inputValue()).toBe("openai");
    expect(await field(page, "Model output").inputValue()).toBe(getFormat("openai").sample);
    expect(await texts(page, ".badge")).toContain("complete");
  });

  it("has samples that show what their titles say", async () => {
    const page = await open();
    for (const [title, selector, expected] of [
      ["Types from the schema", ".body", [expect.stringMatching(/"postcode": ?"10115", ?"days": ?3/)]],
      ["A missing closing tag", ".badge", ["repaired", "complete"]],
      ["Cut by the token limit", ".badge", ["truncated"]],
      ["A malformed call", ".raw", [expect.stringContaining("+ 2")]],
      ["Markup that is only quoted", ".kind", ["text", "call"]],
      ["Reasoning opened by the prompt", ".kind", ["reasoning", "text"]],
    ]) {
      await field(page, "Sample").selectOption(title);
      expect(await texts(page, selector), title).toEqual(expected);
    }
  });

  it("steps through pasted output, showing what is held and a call as it forms", async () => {
    const page = await open();
    await field(page, "Model output").fill(`Hi${call('{"n":"abcdefghijklmnop"}')}`);
    await field(page, "Chunk size").fill("7");
    await press(page, "Restart");
    expect(await texts(page, ".card")).toEqual([]);
    await press(page, "Step");
    expect(await texts(page, ".body")).toEqual(["Hi"]);
    expect(await texts(page, "#tape mark, #held")).toEqual(["<tool", "<tool"]);
    await field(page, "Position").fill("7");
    expect(await texts(page, ".name, .badge, .call .body")).toEqual(["f", "streaming", '{"n":"abcdef']);
    await press(page, "End");
    expect(await texts(page, "#held, .badge")).toEqual(["nothing", "complete"]);
  });

  it("plays at the chosen pace, pauses, and stops at the end", async () => {
    const page = await open(link({ output: "x".repeat(100), chunk: "1" }));
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(60_000);
    const shown = async () => (await texts(page, ".body")).join("").length;
    await field(page, "Chunks a second").fill("10");
    await press(page, "Play");
    await page.clock.runFor(1070);
    expect(await shown()).toBe(10);
    await press(page, "Pause");
    await page.clock.runFor(1000);
    expect(await shown()).toBe(10);
    await field(page, "Chunks a second").fill("200");
    await press(page, "Play");
    await page.clock.runFor(1000);
    expect(await shown()).toBe(100);
    expect(await texts(page, "#play, #progress")).toEqual(["Play", "Finished"]);
  });

  it("applies tools and options, and says what is wrong with the tools", async () => {
    const page = await open(link({ output: call('{"n":"20"}') }));
    const tools = page.locator("#tools");
    await tools.fill("[{");
    expect(await page.getByRole("alert").textContent()).toContain("tools are not valid JSON");
    expect(await texts(page, ".card")).toEqual([]);
    const parameters = { type: "object", properties: { n: { type: "integer" } } };
    await tools.fill(JSON.stringify({ model: "m", tools: [{ name: "f", parameters }] }));
    expect(await page.getByRole("alert").count()).toBe(0);
    expect(await texts(page, ".body")).toEqual(['{"n":"20"}']);
    await page.locator("summary").click();
    await field(page, "coerce").selectOption("true");
    expect(await texts(page, ".body")).toEqual(['{"n":20}']);
    await field(page, "toolCalls").selectOption("false");
    expect(await texts(page, ".kind")).toEqual(["text"]);
  });

  it("shows the events, and the frames of each protocol", async () => {
    const page = await open(link({ output: call('{"n":1}') }));
    await press(page, "Events", "tab");
    expect((await texts(page, ".effect")).join()).toMatch(/tool-call-start.*tool-call-delta.*tool-call-end/s);
    for (const [tab, argumentsOf, ending] of [
      ["Chat", (frame) => frame.choices[0].delta.tool_calls?.[0].function.arguments, '"finish_reason":"tool_calls"'],
      ["Responses", (frame) => frame.delta, '"type":"response.completed"'],
      ["Anthropic", (frame) => frame.delta?.partial_json, '"stop_reason":"tool_use"'],
    ]) {
      await press(page, tab, "tab");
      const sent = await frames(page);
      expect(sent.map(argumentsOf).join(""), tab).toBe('{"n":1}');
      expect(JSON.stringify(sent)).toContain(ending);
    }
  });

  it("says so when a long log is shown in part", async () => {
    const page = await open(link({ output: `y${"x".repeat(400)}`, chunk: "1", view: "events" }));
    expect(await texts(page, ".hint")).toEqual([expect.stringContaining("Showing from chunk 103")]);
    await field(page, "Position").fill("2");
    expect(await texts(page, ".cause")).toEqual(["y", "x"]);
  });

  it("replays a long run of held input", async () => {
    const page = await open(link({ output: "", chunk: "1" }));
    await field(page, "Model output").fill(`<tool_call>{"arguments":{"n":"${"word ".repeat(40_000)}"},"name":"f"}`);
    expect(await texts(page, ".name, .badge")).toEqual(["f", "complete"]);
    await field(page, "Position").fill("150000");
    expect(await texts(page, "#held")).toEqual([expect.stringMatching(/^….*word $/)]);
  });

  it("copies a link that opens on the same moment", async () => {
    const page = await open(site, { permissions: ["clipboard-read", "clipboard-write"] });
    await field(page, "Sample").selectOption("Cut by the token limit");
    await field(page, "Model output").fill("a+b & c=d #100% 😀\n東京");
    await field(page, "Format").selectOption("qwen3_coder");
    await field(page, "Chunk size").fill("2");
    await field(page, "Chunks a second").fill("3");
    await field(page, "Position").fill("5");
    await press(page, "Events", "tab");
    await press(page, "Copy link");
    await page.getByText("Copied").waitFor();
    const copy = await open(await page.evaluate(() => navigator.clipboard.readText()));
    const values = (shown) =>
      shown.locator("input, select, textarea").evaluateAll((all) => all.map((one) => one.value));
    expect(await values(copy)).toEqual(await values(page));
    expect(await texts(copy, ".cause")).toEqual(["a+", "b ", "& ", "c=", "d "]);
  });

  it("keeps an edit across a reload", async () => {
    const page = await open();
    await field(page, "Model output").fill("Kept");
    await page.waitForURL(/output=Kept/);
    await page.reload();
    expect(await texts(page, ".body")).toEqual(["Kept"]);
  });

  it("reads a link of version 1", async () => {
    const fields = "v=1&format=hermes&chunk=2&pace=5&view=result&startInReasoning=true&at=2&output=a+bcde";
    const page = await open(`${site}#${fields}`);
    expect(await texts(page, ".kind, .body")).toEqual(["reasoning", "a bc"]);
  });

  it("says why it cannot open a link", async () => {
    const page = await open();
    for (const [fields, cause] of [
      [{ v: "2", output: "a" }, "version 2"],
      [{ format: "nope", output: "a" }, 'format cannot be "nope"'],
      [{ chunk: "0", output: "a" }, 'chunk cannot be "0"'],
      [{ coerce: "maybe", output: "a" }, 'coerce cannot be "maybe"'],
      [{}, "no output"],
    ]) {
      await page.goto(link(fields));
      await expect
        .poll(() => texts(page, "#link-problem"), { timeout: 10_000 })
        .toEqual([expect.stringContaining(cause)]);
    }
  });

  it("never treats pasted text as HTML", async () => {
    const html = "<img/src=x><i>&amp;</i>";
    const output = `<think>${html}</think>${html}<tool_call>{"name":"${html}","arguments":{"n":"${html}"${html}`;
    const page = await open(link({ output, chunk: "1000" }));
    expect(await texts(page, ".body, .name, .raw")).toEqual(Array(5).fill(expect.stringContaining(html)));
    for (const tab of ["Result", "Events", "Chat", "Responses", "Anthropic"]) {
      await press(page, tab, "tab");
      expect(await page.getByRole("tabpanel").textContent()).toContain(html);
      expect(await page.locator("img, i").count()).toBe(0);
    }
    await page.goto(link({ output, format: html }));
    await page.getByRole("alert").getByText(html).waitFor();
  });

  it("works by keyboard alone", async () => {
    const page = await open();
    async function tabTo(id) {
      for (let presses = 0; presses < 30; presses++) {
        await page.keyboard.press("Tab");
        if ((await page.evaluate(() => document.activeElement.id)) === id) return;
      }
      throw new Error(`Tab never reaches #${id}.`);
    }
    await tabTo("output");
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type("abcdefghijkl");
    await tabTo("step");
    await page.keyboard.press("Enter");
    await tabTo("position");
    await page.keyboard.press("ArrowRight");
    await tabTo("tab-result");
    await page.keyboard.press("ArrowRight");
    expect(await texts(page, '[aria-selected="true"]:focus, .cause')).toEqual(["Events", "abcd", "efgh"]);
  });

  it("fits a phone, whatever the output", async () => {
    const word = "w".repeat(200);
    const output = `${word}<tool_call>{"name":"${word}","arguments":{"n":${word}`;
    const page = await open(link({ output, chunk: "100" }), { viewport: { width: 340, height: 700 } });
    for (const tab of ["Result", "Responses"]) {
      await press(page, tab, "tab");
      const overflows = (all) => all.map((one) => one.scrollWidth - one.clientWidth);
      expect(await page.locator("html, #tape, #tabs, #view").evaluateAll(overflows)).toEqual([0, 0, 0, 0]);
    }
  });

  it("follows the light or dark setting", async () => {
    const page = await open();
    const shades = () =>
      page.evaluate(() => {
        const { backgroundColor, color } = getComputedStyle(document.body);
        return [backgroundColor, color].map((value) => (Number(/\d+/.exec(value)) > 128 ? "light" : "dark"));
      });
    expect(await shades()).toEqual(["light", "dark"]);
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await shades()).toEqual(["dark", "light"]);
  });

  it("is written to a folder as a site that opens from disk", async () => {
    const folder = mkdtempSync(join(tmpdir(), "toolsift-playground-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    execFileSync(process.execPath, ["playground/serve.mjs", "--out", folder]);
    const page = await open(pathToFileURL(join(folder, "index.html")).href);
    expect(await texts(page, ".name")).toEqual(["get_forecast", "get_forecast"]);
  });
});
