/** Turns `--format`, `--chat-template` and `--model` into a format. */
import { detectFormat, type Format, getFormat, ToolsiftError } from "toolsift";
import { isObject, type JsonObject } from "../../shared/json.js";
import { FileError, UsageError } from "../errors.js";
import { labelOf, readJson, readText } from "../files.js";
import { report } from "../terminal.js";
import type { Flags } from "./flags.js";

/** The value of `--format`: a built-in format's name, or a JSON file that defines one. */
export async function readFormatFlag(value: string): Promise<Format> {
  if (/\.json$/i.test(value)) {
    const saved = await readJson(value);
    if (!isObject(saved)) throw new FileError(value, "expected a format definition, which is a JSON object");
    return saved;
  }
  if (value.includes("/")) {
    throw new UsageError(`--format takes a name or a .json file, not "${value}"; for a model's id, use --model`);
  }
  return getFormat(value);
}

/** A Jinja file's text, or a parsed `tokenizer_config.json`: what `createTemplate` takes. */
export async function readChatTemplate(path: string): Promise<string | JsonObject> {
  if (!/\.json$/i.test(path)) return readText(path);
  const config = await readJson(path);
  if (isObject(config) && sourcesIn(config)) return config;
  throw new FileError(path, 'has no "chat_template"; the model may keep it in chat_template.jinja');
}

/** A config may list several named templates, of which only one writes calls. */
function sourcesIn(template: string | JsonObject): string {
  if (typeof template === "string") return template;
  const saved = template.chat_template;
  const entries = isObject(saved) ? Object.values(saved) : [saved].flat();
  const sources = entries.map((entry) => (isObject(entry) ? entry.template : entry));
  return sources.filter((source) => typeof source === "string").join("\n");
}

/** The format that reads the template's own turns back, if any, and how it was found or why there is none. */
async function provenFormat(template: string | JsonObject): Promise<{ format: Format | undefined; reason: string }> {
  // Loaded here, because Jinja would slow every other run's start.
  const { createTemplate } = await import("toolsift/template");
  try {
    const { format, formatReason } = createTemplate(template);
    return { format, reason: formatReason };
  } catch (error) {
    if (error instanceof ToolsiftError) return { format: undefined, reason: error.message.replace(/\.?$/, ".") };
    throw error;
  }
}

const noFit = (clues: string, reason = "") =>
  new UsageError(
    `no known format fits ${clues}; pick one from --list and give it as --format${reason && `. ${reason}`}`,
  );

async function formatOfTemplate(path: string, { model, action }: Flags): Promise<Format> {
  const template = await readChatTemplate(path);
  const { format, reason } = await provenFormat(template);
  if (format) {
    if (action === "print-format" || format.name === undefined) report(`${labelOf(path)}: ${reason}`);
    return format;
  }
  const guess = detectFormat({ model, chatTemplate: sourcesIn(template) });
  const named = model === undefined ? "" : `the model "${model}" or `;
  if (guess === undefined) throw noFit(`${named}the template in ${labelOf(path)}`, reason);
  report(`${labelOf(path)}: ${reason} Using ${guess}, a guess from ${named}the template's markers.`);
  return getFormat(guess);
}

/** `undefined` if none of the three flags was given. */
export async function chooseFormat(flags: Flags): Promise<Format | undefined> {
  const { format, model, chatTemplate } = flags;
  if (format !== undefined) {
    if (model === undefined && chatTemplate === undefined) return readFormatFlag(format);
    throw new UsageError("--format names the format, so it cannot be used with --model or --chat-template");
  }
  if (chatTemplate !== undefined) return formatOfTemplate(chatTemplate, flags);
  if (model === undefined) return undefined;
  const name = detectFormat({ model });
  if (name === undefined) throw noFit(`the model "${model}"`);
  return getFormat(name);
}
