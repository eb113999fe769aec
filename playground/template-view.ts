/** What a chat template says of its model's format. */
import { byId, showMessage } from "./dom.js";
import { readTemplate } from "./settings.js";

const definition = byId("template-format", HTMLElement);

export function showTemplate(source: string): void {
  const reading = readTemplate(source);
  const format = reading?.format;
  const verdict = reading && (format ? (format.name ?? "an inferred format") : "no format");
  byId("template-verdict", HTMLElement).textContent = verdict ? `gives ${verdict}` : "to find the format from";
  showMessage(byId("template-reason", HTMLElement), reading?.reason);
  showMessage(definition, format && JSON.stringify({ version: 1, ...format }, null, 2));
}
