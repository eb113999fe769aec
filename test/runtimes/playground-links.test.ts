import { writeCalls } from "toolsift/grammar";
import { describe, expect, it } from "vitest";
import { thinkingTemplate } from "../diagnose/thinking-template.js";
import { call, clipboard, copiedLink, field, link, open, paste, press, site, texts, value } from "./playground-page.js";

describe("the playground's address", () => {
  it("copies a link that opens on the same moment", async () => {
    const page = await open(site, clipboard);
    await field(page, "Sample").selectOption("Cut by the token limit");
    await field(page, "Model output").fill("a+b & c=d #100% 😀\n東京");
    await field(page, "Format").selectOption("qwen3_coder");
    await field(page, "Chunk size").fill("2");
    await field(page, "Chunks a second").fill("3");
    await field(page, "Position").fill("5");
    await press(page, "Events", "tab");
    const copy = await open(await copiedLink(page));
    const values = (shown) =>
      shown.locator("input, select, textarea").evaluateAll((all) => all.map((one) => one.value));
    expect(await values(copy)).toEqual(await values(page));
    expect(await texts(copy, ".cause")).toEqual(["a+", "b ", "& ", "c=", "d "]);
  });

  it("holds pasted text only while a link was asked for", async () => {
    const page = await open(site, clipboard);
    await page.clock.install();
    const visited = [];
    page.on("framenavigated", (frame) => visited.push(frame.url()));
    await field(page, "Model output").fill("Mine");
    await press(page, "Play");
    await field(page, "Sample").selectOption("openai");
    await press(page, "Back to yours");
    await page.clock.runFor(2000);
    await page.reload();
    expect(new Set(visited)).toEqual(new Set([site]));
    expect(await copiedLink(page)).toBe(page.url());
    expect(page.url()).toContain("output=Mine");
    await field(page, "Model output").fill("Newer");
    await page.waitForURL(site);
  });

  it("keeps a paste across a reload that follows at once", async () => {
    const page = await open();
    const reloaded = page.waitForEvent("load");
    await field(page, "Model output").evaluate((output) => {
      output.value = "Kept";
      output.dispatchEvent(new Event("input"));
      location.reload();
    });
    await reloaded;
    expect(await texts(page, ".body")).toEqual(["Kept"]);
  });

  it("keeps every field when a slow server is reloaded during Play", async () => {
    const page = await paste("x".repeat(5000));
    await page.locator("summary", { hasText: "Chat template" }).click();
    await field(page, "Chat template").fill(thinkingTemplate);
    await page.locator("#tools").fill(JSON.stringify(request));
    const fields = () => Promise.all(["#output", "#template", "#tools", "#format"].map((one) => value(page, one)));
    const before = await fields();
    await page.route(site, (route) => setTimeout(() => route.continue(), 400));
    await press(page, "Play");
    await page.reload();
    expect(await fields()).toEqual(before);
  });

  it("asks before a reload loses what storage cannot hold", async () => {
    const page = await paste("Mine");
    await press(page, "Step");
    await page.evaluate(() => {
      Storage.prototype.setItem = () => {
        throw new DOMException("Full", "QuotaExceededError");
      };
      setTimeout(() => location.reload(), 500);
    });
    const dialog = await page.waitForEvent("dialog");
    expect(dialog.type()).toBe("beforeunload");
    await dialog.dismiss();
  });

  it.each([
    [{}, ["text", "call"], '{"n":"20"}'],
    [{ coerce: "true" }, ["text", "call"], '{"n":20}'],
    [{ reasoningFormat: "deepseek_r1", startInReasoning: "false" }, ["reasoning", "call"], '{"n":"20"}'],
  ])(
    "gives a link of version 1 with %j the defaults that it had, also once copied again",
    async (fields, kinds, json) => {
      const tools = '[{"name": "f", "parameters": {"properties": {"n": {"type": "integer"}}}}]';
      const output = `a</think>${writeCalls([{ name: "f", arguments: { n: "20" } }], { format: "deepseek_r1" })}`;
      const page = await open(link({ v: "1", format: "deepseek_r1", output, tools, ...fields }), clipboard);
      for (const shown of [page, await open(await copiedLink(page))])
        expect(await texts(shown, ".kind, .call .body")).toEqual([...kinds, json]);
    },
  );

  it("gives a new link the parser's own defaults", async () => {
    const page = await open(link({ format: "deepseek_r1", output: "a</think>b" }));
    expect(await texts(page, "#changed-options, .kind")).toEqual(["", "reasoning", "text"]);
    await page.goto(link({ output: "a</think>c", startInReasoning: "unknown" }));
    await expect.poll(() => texts(page, ".body")).toEqual(["a", "c"]);
  });

  it("reads a link of version 1", async () => {
    const fields = "v=1&format=hermes&chunk=2&pace=5&view=result&startInReasoning=true&at=2&output=a+bcde";
    const page = await open(`${site}#${fields}`);
    expect(await texts(page, ".kind, .body")).toEqual(["reasoning", "a bc"]);
  });

  it("says why it cannot open a link", async () => {
    const page = await open();
    for (const [fields, cause] of [
      [{ v: "3", output: "a" }, "version 3"],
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

  it("keeps a link's tools and options, whatever its output", async () => {
    const tools = '[{"name": "f", "parameters": {"properties": {"n": {"type": "integer"}}}}]';
    const page = await open(link({ output: call('{"n":"20"}'), tools, coerce: "false" }));
    expect(await page.locator("#tools").inputValue()).toBe(tools);
    expect(await texts(page, ".body")).toEqual(['{"n":"20"}']);
  });

  it("goes back from a link to the page as it opened", async () => {
    const page = await open();
    await page.goto(link({ output: "Linked", format: "pythonic", chunk: "9" }));
    await expect.poll(() => texts(page, ".body")).toEqual(["Linked"]);
    await page.goBack();
    await expect.poll(() => texts(page, ".kind")).toEqual(["reasoning", "text", "call", "call"]);
    expect([page.url(), await field(page, "Chunk size").inputValue()]).toEqual([site, "4"]);
  });

  it("follows Play, so that a reload keeps the place", async () => {
    const page = await open(link({ output: "x".repeat(5000), chunk: "1", pace: "30" }));
    await press(page, "Play");
    await page.getByText(/^Chunk [1-9]\d+ of/).waitFor();
    await page.reload();
    expect(await texts(page, "#progress")).toEqual([expect.stringMatching(/^Chunk [1-9]\d+ of 5000$/)]);
  });

  const tools = [{ type: "function", function: { name: "f", parameters: { type: "object" } } }];
  const request = { model: "m", system: "SECRET", messages: [{ role: "user", content: "SECRET" }], tools };

  it.each([
    ["a whole request", JSON.stringify(request), tools],
    ["a logged request", JSON.stringify({ request }), tools],
    ["a request that is cut short", JSON.stringify(request).slice(0, -9), null],
    ["a list of messages", JSON.stringify(request.messages), null],
  ])("holds only the tools of %s, which a reload still shows whole", async (_, text, expected) => {
    const page = await open(link({ output: "Hi" }), clipboard);
    await page.locator("#tools").fill(text);
    const copied = await copiedLink(page);
    expect(copied + page.url()).not.toContain("SECRET");
    expect(JSON.parse(new URLSearchParams(new URL(copied).hash).get("tools"))).toEqual(expected);
    await page.reload();
    expect(await page.locator("#tools").inputValue()).toBe(text);
  });
});
