/** The fields that say what to parse. */
import { formatNames, getFormat } from "toolsift";
import { byId, element } from "./dom.js";
import { createModelSearch } from "./model-search.js";
import { optionHints } from "./option-hints.js";
import { inputSetAside, noteEdit, pickSample, sampleShown, takeBack, withOutput } from "./own-input.js";
import { formatSamples, type Sample, samples, situations } from "./samples.js";
import { readTemplate } from "./settings.js";
import { changedOptions, FROM_TEMPLATE, type Input, optionNames, optionValues } from "./state.js";
import { showTemplate } from "./template-view.js";

const sampleField = byId("sample", HTMLSelectElement);
const backButton = byId("back", HTMLButtonElement);
const formatField = byId("format", HTMLSelectElement);
const outputField = byId("output", HTMLTextAreaElement);
const toolsField = byId("tools", HTMLTextAreaElement);
const templateField = byId("template", HTMLTextAreaElement);
const prefillField = byId("prefill", HTMLTextAreaElement);
const optionField = (name: string) => byId(`option-${name}`, HTMLSelectElement);

const ownOutput = new Option("Your own output", "");
const inferredFormat = new Option("From the chat template", FROM_TEMPLATE);

function sampleGroup(label: string, members: readonly Sample[]): HTMLElement {
  const group = element("optgroup", "", ...members.map(({ title }) => new Option(title)));
  group.label = label;
  return group;
}

function fillChoices(): void {
  sampleField.append(ownOutput, sampleGroup("Situations", situations), sampleGroup("Formats", formatSamples));
  formatField.append(inferredFormat);
  for (const name of formatNames) {
    const canonical = getFormat(name).name;
    formatField.append(new Option(canonical === name ? name : `${name} (${canonical})`, name));
  }
  for (const name of optionNames) {
    const field = element("select", "", ...optionValues[name].map((value) => new Option(value)));
    const label = element("label", "", name);
    const hint = element("small", "", optionHints[name]);
    field.id = label.htmlFor = `option-${name}`;
    hint.id = `hint-${name}`;
    field.setAttribute("aria-describedby", hint.id);
    byId("options", HTMLElement).append(element("div", "field", label, field, hint));
  }
}

/** Setting a field that is being typed in would cost its caret and its undo history. */
function fill(field: HTMLTextAreaElement, text: string): void {
  if (field.value !== text) field.value = text;
}

export function showInput(input: Input): void {
  const { format, template, prefill, options } = input;
  inferredFormat.hidden = !readTemplate(template)?.format;
  formatField.value = format;
  fill(outputField, input.output);
  fill(toolsField, input.tools);
  fill(templateField, template);
  fill(prefillField, prefill);
  showTemplate(input);
  for (const name of optionNames) optionField(name).value = options[name] ?? optionValues[name][0];
  sampleField.value = sampleShown(input)?.title ?? "";
  backButton.hidden = ownOutput.disabled = !inputSetAside();
  const changed = Object.entries(options).map(([name, value]) => `${name}: ${value}`);
  if (prefill) changed.push("prefill");
  byId("changed-options", HTMLElement).textContent = changed.join(", ");
}

function withTemplate(current: Input, template: string): Input {
  const format = readTemplate(template)?.format;
  return { ...current, template, format: format ? (format.name ?? FROM_TEMPLATE) : current.format };
}

export interface InputOwner {
  current(): Input;
  /** A field was changed. */
  edit(input: Input): void;
  /** The fields are replaced, which the visitor may want to undo. */
  replace(input: Input): void;
}

export function createInputForm({ current, edit, replace }: InputOwner): void {
  fillChoices();
  const goBack = () => replace(takeBack() ?? current());
  backButton.addEventListener("click", () => {
    goBack();
    sampleField.focus();
  });
  sampleField.addEventListener("change", () => {
    const sample = samples.find(({ title }) => title === sampleField.value);
    if (sample) replace(pickSample(current(), sample));
    else goBack();
  });

  for (const [name, field] of [
    ["output", outputField],
    ["tools", toolsField],
    ["template", templateField],
    ["prefill", prefillField],
  ] as const) {
    field.addEventListener("input", (event) => {
      const pasted = event instanceof InputEvent && event.inputType.startsWith("insertFrom");
      noteEdit(current()[name], field.value, pasted);
    });
  }

  let allSelected = false;
  outputField.addEventListener("beforeinput", () => {
    allSelected = outputField.selectionEnd - outputField.selectionStart === outputField.value.length;
  });
  outputField.addEventListener("input", () => edit(withOutput(current(), outputField.value, allSelected)));

  formatField.addEventListener("change", () => edit({ ...current(), format: formatField.value }));
  createModelSearch((format) => edit({ ...current(), format }));
  toolsField.addEventListener("input", () => edit({ ...current(), tools: toolsField.value }));
  prefillField.addEventListener("input", () => edit({ ...current(), prefill: prefillField.value }));
  templateField.addEventListener("input", () => edit(withTemplate(current(), templateField.value)));
  byId("options", HTMLElement).addEventListener("change", () =>
    edit({ ...current(), options: changedOptions((name) => optionField(name).value) }),
  );
}
