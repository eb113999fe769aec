/** What a chat template says of its model's format, and of how its replies start. */
import { byId, showMessage } from "./dom.js";
import { readTemplate, startFromTemplate } from "./settings.js";
import type { Input } from "./state.js";

const definition = byId("template-format", HTMLElement);
const copyStatus = byId("copy-format-status", HTMLElement);

const STARTS = {
  true: "Its prompts open the reasoning block, so the output starts in reasoning.",
  unknown: "Its prompts open the reasoning block when thinking is on, so text before a closing tag is reasoning.",
  false: undefined,
};

byId("copy-format", HTMLButtonElement).addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText(definition.textContent);
    copyStatus.textContent = "Copied";
  } catch {
    getSelection()?.selectAllChildren(definition);
    copyStatus.textContent = "Selected: copy it yourself";
  }
});

export function showTemplate(input: Input): void {
  const reading = readTemplate(input.template);
  const format = reading?.format;
  const verdict = reading && (format ? (format.name ?? "an inferred format") : "no format");
  const start = STARTS[startFromTemplate(input) ?? "false"];
  byId("template-verdict", HTMLElement).textContent = verdict ? `gives ${verdict}` : "to find the format from";
  showMessage(byId("template-reason", HTMLElement), reading?.reason);
  showMessage(byId("template-start", HTMLElement), start);
  byId("format-json", HTMLElement).hidden = !format;
  definition.textContent = format ? JSON.stringify({ version: 1, ...format }, null, 2) : "";
  copyStatus.textContent = "";
}
