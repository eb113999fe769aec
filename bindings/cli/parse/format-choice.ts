/** Turns `--format`, `--chat-template` and `--model` into a format. */
import { detectFormat, type Format, getFormat, type ParserOptions, ToolsiftError } from "toolsift";
import { reasoningStartOf } from "toolsift/diagnose";
import type { Template } from "toolsift/template";
import { readSource } from "../../prompt/template/source.js";
import { isObject, type JsonObject } from "../../shared/json.js";
import { fileError, usageError } from "../errors.js";
import { inFile, labelOf, readJson, readText } from "../files.js";
import { report } from "../terminal.js";
import type { Flags } from "./flags.js";

/** The value of `--format`: a built-in format's name, or a JSON file that defines one. */
export async function readFormatFlag(value: string): Promise<Format> {
  if (/\.json$/i.test(value)) {
    const saved = await readJson(value);
    if (!isObject(saved)) throw fileError(value, "expected a format definition, which is a JSON object");
    return saved;
  }
  if (value.includes("/")) {
    throw usageError(`--format takes a name or a .json file, not "${value}"; for a model's id, use --model`);
  }
  return getFormat(value);
}

/** A Jinja file's text, or a parsed `tokenizer_config.json`: what `createTemplate` takes. */
async function readChatTemplate(path: string): Promise<string | JsonObject> {
  if (!/\.json$/i.test(path)) return readText(path);
  const config = await readJson(path);
  if (!isObject(config)) throw fileError(path, "expected a tokenizer's configuration, which is a JSON object");
  inFile(path, () => readSource(config));
  return config;
}

/** The template, if it can be read; the format that reads its own turns back, if any; and how that was found or why not. */
async function inspect(source: string | JsonObject): Promise<{ template?: Template; format?: Format; reason: string }> {
  // Loaded here, because Jinja would slow every other run's start.
  const { createTemplate } = await import("toolsift/template");
  try {
    const template = createTemplate(source);
    return { template, format: template.format, reason: template.formatReason };
  } catch (error) {
    if (error instanceof ToolsiftError) return { reason: error.message.replace(/\.?$/, ".") };
    throw error;
  }
}

type Choice = Pick<ParserOptions<Format>, "format" | "startInReasoning">;

const noFit = (clues: string, reason = "") =>
  usageError(`no known format fits ${clues}; pick one from --list and give it as --format${reason && `. ${reason}`}`);

async function formatOfTemplate(path: string, { model, action }: Flags): Promise<Choice> {
  const source = await readChatTemplate(path);
  const { template, format, reason } = await inspect(source);
  const choose = (format: Format) => ({ format, startInReasoning: template && reasoningStartOf(template, format) });
  if (format) {
    if (action === "print-format" || format.name === undefined) report(`${labelOf(path)}: ${reason}`);
    return choose(format);
  }
  const chatTemplate = typeof source === "string" ? source : readSource(source).withTools;
  const guess = detectFormat({ model, chatTemplate });
  const named = model === undefined ? "" : `the model "${model}" or `;
  if (guess === undefined) throw noFit(`${named}the template in ${labelOf(path)}`, reason);
  report(`${labelOf(path)}: ${reason} Using ${guess}, a guess from ${named}the template's markers.`);
  return choose(getFormat(guess));
}

/** `undefined` if none of the three flags was given. */
export async function chooseFormat(flags: Flags): Promise<Choice | undefined> {
  const { format, model, chatTemplate } = flags;
  if (format !== undefined) {
    if (model === undefined && chatTemplate === undefined) return { format: await readFormatFlag(format) };
    throw usageError("--format names the format, so it cannot be used with --model or --chat-template");
  }
  if (chatTemplate !== undefined) return formatOfTemplate(chatTemplate, flags);
  if (model === undefined) return undefined;
  const name = detectFormat({ model });
  if (name === undefined) throw noFit(`the model "${model}"`);
  return { format: getFormat(name) };
}
