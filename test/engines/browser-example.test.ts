// examples/browser, as a visitor uses it.
import { expect, test } from "vitest";
import { hermesCall } from "../gateway/clients.ts";
import { scriptedModel } from "../live/scripted-model.ts";
import { openTab } from "./tab.ts";

const model = scriptedModel({
  control: true,
  say: {
    "": `<think>\nA tool knows.\n</think>${hermesCall("weekday", { date: "2030-03-01" })}`,
    Friday: "It is a <b>Friday</b>.",
    "@story@": Array.from({ length: 600 }, (_, at) => ` word${at}`.padEnd(12, ".")).join(""),
  },
});
const page = await openTab("examples/browser");
const status = () => expect.poll(() => page.getByRole("status").textContent(), { timeout: 60_000 });
const pick = (file) => page.getByLabel("Or a GGUF file").setInputFiles(file);

async function ask(question) {
  await page.getByLabel("Question").fill(question);
  await page.getByRole("button", { name: "Ask" }).click();
}

async function expectToolLoop() {
  await ask("Which day?");
  await status().toBe("Ready.");
  const lines = await page.locator("#log p").evaluateAll((all) => all.map((p) => [p.className, p.textContent.trim()]));
  expect(lines.slice(-5)).toEqual([
    ["you", "Which day?"],
    ["reasoning", "A tool knows."],
    ["call", expect.stringMatching(/^weekday {"date": ?"2030-03-01"}$/)],
    ["result", "Friday"],
    ["answer", "It is a <b>Friday</b>."],
  ]);
}

test("a file that is no model gives a message", async () => {
  await pick({ name: "notes.gguf", mimeType: "text/plain", buffer: Buffer.from("Hello, this is no model.") });
  await status().toMatch(/^The model did not load: \w/);
  expect(await page.getByRole("button", { name: "Ask" }).isDisabled()).toBe(true);
});

test("runs a tool loop on the visitor's file", async () => {
  await pick(model);
  await status().toBe("Ready.");
  await expectToolLoop();
});

test("Stop ends a reply, and leaves it out of the history", async () => {
  await page.reload();
  await pick(model);
  await status().toBe("Ready.");
  // From inside the page, so that a busy machine cannot click too late.
  await page.evaluate(() => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector(".answer")) return;
      observer.disconnect();
      document.querySelector("#stop").click();
    });
    observer.observe(document.querySelector("#log"), { childList: true });
  });
  await ask("@story@");
  await status().toBe("Stopped.");
  expect(await page.locator(".answer").textContent()).not.toContain("word599");
  await expectToolLoop();
});
