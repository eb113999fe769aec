import { getFormat, parse } from "toolsift";
import { describe, expect, it } from "vitest";
import { novelCall, novelTemplate } from "../support/novel-template.js";
import { call, clipboard, copiedLink, field, link, open, paste, press, texts, value } from "./playground-page.js";

describe("a call that was lost", () => {
  it.each(["glm45", "kimi_k2"])("in the output of %s is found, and a button brings it out", async (name) => {
    const page = await paste(getFormat(name).sample);
    expect(await texts(page, ".name, .finding p")).toEqual([expect.stringContaining("a call to get_weather")]);
    await press(page, `Use ${name}`);
    expect(await texts(page, ".name, .finding")).toEqual(["get_weather"]);
    expect(await value(page, "#format")).toBe(name);
  });

  it("to an option is found", async () => {
    const page = await paste(`<think>Hm.${call("{}")}`, link({ format: "granite4", output: "" }));
    await press(page, "Set callsInReasoning: true");
    expect(await texts(page, ".name, #changed-options")).toEqual(["callsInReasoning: true", "f"]);
  });

  it("to a slip that lenient reads is found", async () => {
    const page = await open(link({ output: call('{"a": "say "hi" now"}'), tools: '[{"name": "f"}]' }));
    await press(page, "Set lenient: true");
    expect(await texts(page, ".badge, .repair")).toEqual(["repaired", "complete", "unescaped-quote"]);
  });

  it("to the tools is found", async () => {
    const page = await open(link({ format: "pythonic", output: "[g(a=1)]", tools: '[{"name": "f"}]' }));
    await press(page, "Add it to the tools");
    expect(await texts(page, ".name")).toEqual(["g"]);
    expect(JSON.parse(await value(page, "#tools"))).toEqual([{ name: "f" }, { name: "g" }]);
  });

  it("in a JSON log's escapes is found, and Back undoes the fix", async () => {
    const output = `Done.\n${call('{"a":1}')}`;
    const logged = JSON.stringify(output).slice(1, -1);
    const page = await paste(logged);
    await press(page, "Unescape it");
    expect([await value(page, "#output"), await texts(page, ".name")]).toEqual([output, ["f"]]);
    await page.goBack();
    await expect.poll(() => value(page, "#output")).toBe(logged);
  });

  it("to a cut before its name is told", async () => {
    const page = await paste('<tool_call>{"name": "<img src=x>');
    expect(await texts(page, ".finding")).toEqual([expect.stringMatching(/<img src=x>.*cut before its name/)]);
  });
});

it("a call's card says when no schema applied", async () => {
  const page = await open(link({ output: call("{}") }));
  expect(await texts(page, ".note:visible")).toEqual(["No schema applied to f: no tools were given."]);
  await page.locator("#tools").fill('[{"name": "f", "parameters": {}}]');
  expect(await texts(page, ".note:visible")).toEqual([]);
});

it("a call's card names each repair, and a problem's code", async () => {
  const page = await open(link({ output: call("{'a': 1,}") + call('{"a": @}') }));
  expect(await texts(page, ".repair, .problem")).toEqual(["single-quotes", "trailing-comma", "expected-value"]);
  expect(await page.getByText("A comma stood before a closing bracket").count()).toBe(1);
});

it("the parser's warnings are shown", async () => {
  const page = await open(link({ output: `<tool_call>{"arguments": ${'{"a":'.repeat(600)}` }));
  expect(await texts(page, ".warning")).toEqual([expect.stringContaining("limits.nesting")]);
});

it("prefill and reasoningFormat apply, and stay in a link", async () => {
  const page = await open(link({ output: "b[/THINK]c" }), clipboard);
  await page.getByText("Options").click();
  await field(page, "reasoningFormat").selectOption("mistral");
  await page.locator("#prefill").fill("[THINK]a");
  const copy = await open(await copiedLink(page));
  expect(await texts(copy, ".kind, .body")).toEqual(["reasoning", "b", "text", "c"]);
});

describe("a chat template", () => {
  async function withTemplate(template) {
    const page = await open(link({ output: novelCall }), clipboard);
    await page.locator("summary", { hasText: "Chat template" }).click();
    await field(page, "Chat template").fill(template);
    return page;
  }

  it("gives an inferred format, which is shown, used, and kept in a link", async () => {
    const page = await withTemplate(JSON.stringify({ chat_template: novelTemplate }));
    const shown = JSON.parse(await page.locator("#template-format").textContent());
    expect(parse(novelCall, { format: shown }).toolCalls).toMatchObject([{ name: "f" }]);
    expect(await texts(await open(await copiedLink(page)), ".name, .badge")).toEqual(["f", "complete"]);
  });

  it("gives a built-in format by its name", async () => {
    const markup = "[TOOL_CALLS]{{ call.function.name }}[ARGS]{{ call.function.arguments | tojson }}";
    const page = await withTemplate(novelTemplate.replace(/<\|act.*done\|>/, markup).replaceAll("<|over|>", "</s>"));
    expect([await value(page, "#format"), await texts(page, "#template-verdict")]).toEqual([
      "mistral",
      ["gives mistral"],
    ]);
  });

  it("that gives none says why, and leaves the format as it was", async () => {
    const page = await withTemplate("No Jinja");
    expect(await texts(page, "#template-reason")).toEqual([expect.stringContaining("has no Jinja")]);
    expect(await value(page, "#format")).toBe("hermes");
  });
});

describe("finding the format by model", () => {
  it.each([
    ["glm", ["glm45", "glm47"]],
    ["Qwen/Qwen3-Coder-30B-A3B-Instruct", ["qwen3_coder"]],
    ["devstral", ["mistral"]],
    ["kimi k2", ["kimi_k2"]],
    ["unheard-of", []],
  ])("%s matches %j", async (query, names) => {
    const page = await open();
    await field(page, "Find by model").fill(query);
    expect(await texts(page, "#model-matches code")).toEqual(names);
  });

  it("takes the match that is clicked, or chosen by keyboard", async () => {
    const page = await open();
    await field(page, "Find by model").fill("glm");
    await page.getByRole("listbox").getByText("GLM-4.5").click();
    expect(await value(page, "#format")).toBe("glm45");
    await page.keyboard.type("glm");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    expect([await value(page, "#format"), await page.getByRole("listbox").count()]).toEqual(["glm47", 0]);
  });
});

describe("a sample", () => {
  it("takes its tools with it when other output is pasted", async () => {
    const page = await paste('[read_file(path="src/a.ts")]');
    await field(page, "Format").selectOption("pythonic");
    expect(await texts(page, ".name")).toEqual(["read_file"]);
  });

  it("takes its options with it too, but not the visitor's own, nor their tools", async () => {
    const page = await open();
    await field(page, "Sample").selectOption("Reasoning opened by the prompt");
    await page.getByText("Options").click();
    await field(page, "coerce").selectOption("false");
    await page.locator("#tools").fill("[]");
    await field(page, "Model output").fill("Hello");
    expect(await texts(page, "#changed-options, .kind")).toEqual(["coerce: false", "text"]);
    expect(await value(page, "#tools")).toBe("[]");
  });

  it("keeps both while it is only edited", async () => {
    const page = await open();
    await field(page, "Sample").selectOption("Reasoning opened by the prompt");
    await field(page, "Model output").pressSequentially("Hm. ");
    expect(await texts(page, ".kind")).toEqual(["reasoning", "text"]);
    expect(await value(page, "#tools")).toContain("get_forecast");
  });

  it.each([
    ["its button", (page) => press(page, "Back to yours")],
    ["the list", (page) => field(page, "Sample").selectOption("Your own output")],
    ["the browser's Back", (page) => page.goBack().then(() => page.goBack())],
  ])("gives back what was pasted, by %s", async (_, goBack) => {
    const page = await paste("Mine");
    await field(page, "Format").selectOption("mistral");
    await page.locator("#tools").fill('[{"name": "mine"}]');
    for (const title of ["A malformed call", "openai"]) await field(page, "Sample").selectOption(title);
    expect(await value(page, "#output")).toBe(getFormat("openai").sample);
    await goBack(page);
    const fields = () => Promise.all(["#output", "#format", "#tools"].map((one) => value(page, one)));
    await expect.poll(fields).toEqual(["Mine", "mistral", '[{"name": "mine"}]']);
  });
});
