/** The fields that say what to parse. */
import { formatNames, getFormat } from "toolsift";
import { byId, element } from "./dom.js";
import { formatSamples, type Sample, situations } from "./samples.js";
import { changedOptions, type Input, optionNames, optionValues } from "./state.js";

const sampleField = byId("sample", HTMLSelectElement);
const formatField = byId("format", HTMLSelectElement);
const outputField = byId("output", HTMLTextAreaElement);
const toolsField = byId("tools", HTMLTextAreaElement);
const optionField = (name: string) => byId(`option-${name}`, HTMLSelectElement);

const samples = [...situations, ...formatSamples];

function sampleGroup(label: string, members: readonly Sample[]): HTMLElement {
  const group = element("optgroup", "", ...members.map(({ title }) => new Option(title)));
  group.label = label;
  return group;
}

function fillChoices(): void {
  const ownOutput = new Option("Your own output", "");
  ownOutput.disabled = true;
  sampleField.append(ownOutput, sampleGroup("Situations", situations), sampleGroup("Formats", formatSamples));
  for (const name of formatNames) {
    const canonical = getFormat(name).name;
    formatField.append(new Option(canonical === name ? name : `${name} (${canonical})`, name));
  }
  for (const name of optionNames) {
    const field = element("select", "", ...optionValues[name].map((value) => new Option(value)));
    const label = element("label", "", name);
    field.id = label.htmlFor = `option-${name}`;
    byId("options", HTMLElement).append(element("div", "field", label, field));
  }
}

export function showInput({ format, output, tools, options }: Input): void {
  formatField.value = format;
  // Setting a field that is being typed in would cost its caret and its undo history.
  if (outputField.value !== output) outputField.value = output;
  if (toolsField.value !== tools) toolsField.value = tools;
  for (const name of optionNames) optionField(name).value = options[name] ?? optionValues[name][0];
  const fitting = samples.filter((sample) => sample.output === output && sample.format === format);
  sampleField.value = fitting[0]?.title ?? "";
  const changed = Object.entries(options).map(([name, value]) => `${name}: ${value}`);
  byId("changed-options", HTMLElement).textContent = changed.join(", ");
}

export function createInputForm(onChange: (change: Partial<Input>) => void): void {
  fillChoices();
  sampleField.addEventListener("change", () =>
    onChange({ ...samples.find(({ title }) => title === sampleField.value) }),
  );
  formatField.addEventListener("change", () => onChange({ format: formatField.value }));
  outputField.addEventListener("input", () => onChange({ output: outputField.value }));
  toolsField.addEventListener("input", () => onChange({ tools: toolsField.value }));
  byId("options", HTMLElement).addEventListener("change", () =>
    onChange({ options: changedOptions((name) => optionField(name).value) }),
  );
}
