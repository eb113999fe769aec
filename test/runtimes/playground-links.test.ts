import { describe, expect, it } from "vitest";
import { call, clipboard, copiedLink, field, link, open, press, site, texts } from "./playground-page.js";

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

  it("keeps a link's tools and options, whatever its output", async () => {
    const tools = '[{"name": "f", "parameters": {"properties": {"n": {"type": "integer"}}}}]';
    const page = await open(link({ output: call('{"n":"20"}'), tools, coerce: "true" }));
    expect(await page.locator("#tools").inputValue()).toBe(tools);
    expect(await texts(page, ".body")).toEqual(['{"n":20}']);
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
    await page.waitForURL(/at=[1-9]\d/, { timeout: 20_000 });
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
