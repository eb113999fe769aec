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
  },
});
const page = await openTab("examples/browser");
const status = () => expect.poll(() => page.getByRole("status").textContent(), { timeout: 60_000 });
const pick = (file) => page.getByLabel("Or a GGUF file").setInputFiles(file);

async function expectToolLoop() {
  await status().toBe("Ready.");
  await page.getByLabel("Question").fill("Which day?");
  await page.getByRole("button", { name: "Ask" }).click();
  await status().toBe("Ready.");
  const lines = await page.locator("#log p").evaluateAll((all) => all.map((p) => [p.className, p.textContent.trim()]));
  expect(lines).toEqual([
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
  await expectToolLoop();
});
