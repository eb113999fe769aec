/** The field that finds a format from a model's name, as a combobox with the keys that one is expected to have. */
import { detectFormat, formatNames, getFormat } from "toolsift";
import { byId, element } from "./dom.js";

/** Each format's models, which serve.mjs takes from the manual's table. */
declare const MODELS: Readonly<Record<string, string>>;

export const modelsOf = (format: string): string => MODELS[format] ?? "";

const field = byId("model", HTMLInputElement);
const list = byId("model-matches", HTMLElement);

/** `GLM-4.7`, `glm 4.7` and `glm47` are all alike. */
const squeezed = (text: string) => text.toLowerCase().replace(/[^a-z\d]/g, "");

const formats = formatNames
  .filter((name) => getFormat(name).name === name)
  .map((name) => ({ name, words: [name, ...(getFormat(name).aliases ?? []), modelsOf(name)].map(squeezed).join() }));

/** The format of a whole id such as `Qwen/Qwen3-8B` comes first, then those with every word in their names or models. */
function search(query: string): string[] {
  const words = query.split(/[\s/-]+/).map(squeezed);
  const found = formats.filter((format) => words.every((word) => format.words.includes(word))).map(({ name }) => name);
  const detected = detectFormat({ model: query.trim().replaceAll(" ", "-") });
  return [...new Set([...(detected ? [detected] : []), ...found])];
}

let matches: string[] = [];
let active = 0;

function markActive(index: number): void {
  active = index;
  const options = [...list.querySelectorAll('[role="option"]')];
  for (const [at, option] of options.entries()) option.setAttribute("aria-selected", `${at === active}`);
  field.setAttribute("aria-activedescendant", options[active]?.id ?? "");
  options[active]?.scrollIntoView({ block: "nearest" });
}

function setOpen(open: boolean): void {
  list.hidden = !open;
  field.setAttribute("aria-expanded", `${open}`);
  if (!open) field.removeAttribute("aria-activedescendant");
}

export function createModelSearch(onChoose: (format: string) => void): void {
  function choose(name: string | undefined): void {
    if (name === undefined) return;
    setOpen(false);
    field.value = "";
    onChoose(name);
  }

  function open(): void {
    matches = search(field.value);
    const options = matches.map((name) => {
      const option = element("div", "", element("code", "", name), element("small", "", modelsOf(name)));
      option.id = `match-${name}`;
      option.setAttribute("role", "option");
      option.addEventListener("click", () => choose(name));
      return option;
    });
    const none = element("p", "hint", "No known model has that name. Its chat template may tell the format.");
    list.replaceChildren(...(options.length > 0 ? options : [none]));
    setOpen(true);
    markActive(0);
  }

  field.addEventListener("input", open);
  field.addEventListener("click", open);
  field.addEventListener("blur", () => setOpen(false));
  // A press in the list must not take the focus, which would close it before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  field.addEventListener("keydown", (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move && list.hidden) open();
    else if (move) markActive((active + move + matches.length) % matches.length);
    else if (event.key === "Enter" && !list.hidden && !event.isComposing) choose(matches[active]);
    else if (event.key === "Escape") setOpen(false);
    else return;
    event.preventDefault();
  });
}
