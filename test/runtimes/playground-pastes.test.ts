import { describe, expect, it } from "vitest";
import { captures } from "../diagnose/captures.js";
import { thinkingTemplate, thoughtAndCall } from "../diagnose/thinking-template.js";
import { call, clipboard, copiedLink, field, link, open, paste, press, site, texts, value } from "./playground-page.js";

it.each(["Chat Completions", "Anthropic", "Ollama"])("a stream of %s is joined by a button", async (server) => {
  const page = await paste(captures[server](`One moment.${call('{"a":1}')}`));
  await press(page, "Join it");
  expect(await texts(page, ".body, .name, .finding")).toEqual(["One moment.", "f", '{"a":1}']);
  expect(await texts(page, "#changed-options")).toEqual(["finishReason: stop"]);
});

describe("a log", () => {
  const content = '<tool_call>bash<arg_key>cmd</arg_key><arg_value>echo "hi"\nls</arg_value></tool_call>';
  const user = { role: "user", content: "Thanks" };

  it.each([
    ["one record", JSON.stringify({ content })],
    ["a later user's turn", JSON.stringify({ messages: [{ role: "assistant", content }, user] })],
    ["two lines", `${JSON.stringify({ content })}\n${JSON.stringify(user)}`],
    ["a timestamp", `2026-01-02 03:04:05 INFO ${JSON.stringify({ content })}`],
  ])("with %s is unescaped by a button", async (_, log) => {
    const page = await open();
    await field(page, "Find by model").fill("GLM-4.7");
    await page.keyboard.press("Enter");
    await field(page, "Model output").fill(log);
    await press(page, "Unescape it");
    expect((await texts(page, ".body")).map((json) => JSON.parse(json))).toEqual([{ cmd: 'echo "hi"\nls' }]);
  });
});

describe("reasoning that the prompt opened", () => {
  it("follows from a template, and stays in a link, which holds no template", async () => {
    const page = await open(site, clipboard);
    await page.locator("summary", { hasText: "Chat template" }).click();
    await field(page, "Chat template").fill(thinkingTemplate);
    await field(page, "Model output").fill(thoughtAndCall);
    expect(await texts(page, ".kind")).toEqual(["reasoning", "call"]);
    expect(await texts(page, "#template-start:visible")).toEqual([expect.stringContaining("open the reasoning block")]);
    expect(await texts(await open(await copiedLink(page)), ".kind")).toEqual(["reasoning", "call"]);
    await field(page, "Model output").fill("Thinking was off.");
    expect(await texts(page, ".kind")).toEqual(["text"]);
  });

  it("is offered where there is no template", async () => {
    const page = await paste(thoughtAndCall);
    await press(page, "Set startInReasoning: true");
    expect(await texts(page, ".kind")).toEqual(["reasoning", "call"]);
  });
});

describe("a call that was left as prose", () => {
  it.each([
    ["a draft", `<think>Maybe ${call("{}")} but no.</think>Done.`, /left as reasoning, because/],
    ["a quotation", `Never send:\n~~~\n${call("{}")}\n~~~\nSee?`, /left as text, because a code fence/],
  ])("is said to be %s, once, and why", async (_, output, cause) => {
    const page = await paste(output);
    expect(await texts(page, ".finding, .name")).toEqual([expect.stringMatching(cause)]);
  });

  it("for want of a finish reason is brought out by a button", async () => {
    const page = await paste(`<think>So ${call("{}")} Done.`);
    await press(page, "Set finishReason: stop");
    expect(await texts(page, ".finding, .name")).toEqual(["f"]);
  });
});

it("a Python call after prose is said to need tools", async () => {
  const page = await open(link({ format: "pythonic", output: "One moment.\n[g(a=1)]" }));
  expect(await texts(page, ".finding p")).toEqual([expect.stringMatching(/Python call after prose.*none were given/)]);
  await press(page, "Add it to the tools");
  expect(await texts(page, ".name")).toEqual(["g"]);
});

it("a call's card says what was not understood in its schema", async () => {
  const tools = JSON.stringify([{ name: "f", parameters: { properties: { a: { type: "str" } } } }]);
  const page = await open(link({ output: call('{"a":1}'), tools }));
  expect(await texts(page, ".card .note")).toEqual([expect.stringContaining('"type": "str", which is not understood')]);
});

it("a template's format has a label, and a button that copies it", async () => {
  const page = await open(site, clipboard);
  await page.locator("summary", { hasText: "Chat template" }).click();
  await field(page, "Chat template").fill(thinkingTemplate);
  await press(page.getByRole("region", { name: "The format, as JSON" }), "Copy");
  await page.getByText("Copied").waitFor();
  const copied = JSON.parse(await page.evaluate(() => navigator.clipboard.readText()));
  expect(copied).toMatchObject({ version: 1, name: await value(page, "#format") });
});

it("on a phone, the error for broken tools is in view while they are typed", async () => {
  const page = await open(site, { viewport: { width: 390, height: 500 } });
  await page.locator("#tools").evaluate((tools) => tools.scrollIntoView({ block: "center" }));
  await page.locator("#tools").fill("[{");
  const { y, height } = await page.getByRole("alert").boundingBox();
  expect(y).toBeGreaterThanOrEqual(0);
  expect(y + height).toBeLessThan(500);
});

describe("Back to yours", () => {
  async function pasteAfterSample(pasteNewer) {
    const page = await paste("Older", site, clipboard);
    await field(page, "Sample").selectOption("A malformed call");
    await pasteNewer(page);
    return page;
  }

  it.each([
    ["over a sample", "#output", (page) => field(page, "Model output").fill("Newer")],
    ["as the tools", "#tools", (page) => page.locator("#tools").fill('[{"name": "Newer"}]')],
    [
      "into a sample",
      "#output",
      async (page) => {
        await page.evaluate(() => navigator.clipboard.writeText("Newer"));
        await field(page, "Model output").press("ControlOrMeta+v");
      },
    ],
  ])("never replaces a newer paste %s with an older one", async (_, selector, pasteNewer) => {
    const page = await pasteAfterSample(pasteNewer);
    expect(await page.locator("#back").isVisible()).toBe(false);
    await field(page, "Sample").selectOption("openai");
    await press(page, "Back to yours");
    expect(await value(page, selector)).toContain("Newer");
  });

  it("still returns from a sample that was only typed in", async () => {
    const page = await pasteAfterSample((page) => field(page, "Model output").pressSequentially("Hm"));
    await press(page, "Back to yours");
    expect(await value(page, "#output")).toBe("Older");
  });
});
