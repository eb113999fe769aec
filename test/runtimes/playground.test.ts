import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { formatNames, getFormat } from "toolsift";
import { describe, expect, it, onTestFinished } from "vitest";
import { call, field, link, open, press, site, texts } from "./playground-page.js";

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
      ["A call in another format", ".finding .primary", ["Use glm45"]],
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
    expect(await texts(page, ".badge, #held")).toEqual(["complete", "nothing"]);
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
    expect(await texts(page, ".body")).toEqual(['{"n":20}']);
    await page.getByText("Options").click();
    await field(page, "coerce").selectOption("false");
    expect(await texts(page, ".body")).toEqual(['{"n":"20"}']);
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

  it("keeps its place in the output when the chunk size changes", async () => {
    const page = await open(link({ output: "abcdefghijklmnopqrstuvwxyz", chunk: "4", at: "3" }));
    await field(page, "Chunk size").fill("2");
    expect(await texts(page, ".body, #progress")).toEqual(["abcdefghijkl", "Chunk 6 of 13"]);
    await field(page, "Chunk size").fill("5");
    expect(await texts(page, ".body")).toEqual(["abcdefghij"]);
    await press(page, "End");
    await field(page, "Chunk size").fill("3");
    expect(await texts(page, "#progress")).toEqual(["Finished"]);
  });

  it("shows several lines of what is held back, the last among them", async () => {
    const page = await open(link({ output: '<tool_call>\n{"arguments": {\n"a": 1,\n"b": 2', chunk: "100", at: "1" }));
    const box = await page.locator("#held").boundingBox();
    const lines = await page.locator("#held mark").evaluate((mark) => [...mark.getClientRects()].map(({ y }) => y));
    const inView = new Set(lines.filter((top) => top >= box.y && top < box.y + box.height));
    expect(inView.size).toBe(3);
    expect(inView).toContain(lines.at(-1));
  });

  describe("with 200 KB of HTML, Chinese and emoji in an argument", () => {
    const value = '<p class="a">东京的天气 🌧 is wet</p>'.repeat(6500);

    async function openLong(tab, position) {
      const page = await open(link({ output: "", chunk: "100" }));
      await field(page, "Model output").fill(call(JSON.stringify({ value })));
      await press(page, tab, "tab");
      if (position) await field(page, "Position").fill(position);
      return page;
    }

    it.each(["Result", "Events", "Responses"])("a step in %s redraws little", async (tab) => {
      const page = await openLong(tab, "1900");
      const redrawn = await page.evaluate(() => {
        const observer = new MutationObserver(() => {});
        observer.observe(document.getElementById("view"), { subtree: true, childList: true, characterData: true });
        document.getElementById("step").click();
        const nodes = observer.takeRecords().flatMap((record) => [...record.addedNodes]);
        return nodes.map((node) => node.textContent).join("").length;
      });
      expect(redrawn).toBeGreaterThan(0);
      expect(redrawn).toBeLessThan(5000);
    });

    it.each(["Result", "Responses"])("%s holds it all, and lays out only what is near the view", async (tab) => {
      const page = await openLong(tab);
      const lengths = await page.locator("#view").evaluate(async (view) => {
        await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
        let laidOut = 0;
        for (const walker = document.createTreeWalker(view, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
          const probe = document.createElement("span");
          walker.currentNode.after(probe);
          if (probe.checkVisibility({ contentVisibilityAuto: true })) laidOut += walker.currentNode.length;
          probe.remove();
        }
        return { laidOut, all: view.textContent.length };
      });
      expect(lengths.all).toBeGreaterThan(value.length);
      expect(lengths.laidOut).toBeLessThan(lengths.all / 4);
    });

    it("its card copies as the JSON that it shows", async () => {
      const page = await openLong("Result");
      const selected = await page.locator(".body").evaluate((body) => {
        getSelection().selectAllChildren(body);
        return `${getSelection()}`;
      });
      expect(JSON.parse(selected).value === value).toBe(true);
    });
  });

  it("has the result in view, just below the format, on a phone", async () => {
    const page = await open(site, { viewport: { width: 390, height: 844 } });
    const [format, card] = await Promise.all(
      ["#format", ".card"].map((one) => page.locator(one).first().boundingBox()),
    );
    expect(card.y - format.y).toBeGreaterThan(0);
    expect(card.y - format.y).toBeLessThan(200);
    expect(card.y + card.height).toBeLessThan(844);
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
