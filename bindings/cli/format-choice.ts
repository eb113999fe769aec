/** Turns `--format`, `--chat-template` and `--model` into a format. */
import { detectFormat, type Format, getFormat } from "toolsift";
import { FileError, UsageError } from "./errors.js";
import { labelOf, readJson, readText } from "./files.js";
import type { Flags } from "./flags.js";
import { isRecord } from "./saved-tools.js";

async function readFormat(path: string): Promise<Format> {
  const saved = await readJson(path);
  if (!isRecord(saved)) throw new FileError(path, "expected a format definition, which is a JSON object");
  return saved;
}

async function readChatTemplate(path: string): Promise<string> {
  if (!/\.json$/i.test(path)) return readText(path);
  const config = await readJson(path);
  const saved = isRecord(config) ? config.chat_template : undefined;
  // A config may list several named templates, of which only one writes calls.
  const templates = [saved].flat().map((entry) => (isRecord(entry) ? entry.template : entry));
  if (!templates.some((template) => typeof template === "string")) {
    throw new FileError(path, 'has no "chat_template"; the model may keep it in chat_template.jinja');
  }
  return templates.join("\n");
}

export async function chooseFormat({ format, model, chatTemplate }: Flags): Promise<Format> {
  if (format !== undefined) {
    if (model !== undefined || chatTemplate !== undefined) {
      throw new UsageError("--format names the format, so it cannot be used with --model or --chat-template");
    }
    if (/\.json$/i.test(format)) return readFormat(format);
    if (format.includes("/")) {
      throw new UsageError(`--format takes a name or a .json file, not "${format}"; for a model's id, use --model`);
    }
    return getFormat(format);
  }
  if (model === undefined && chatTemplate === undefined) {
    throw new UsageError("no format given: use --format, --model or --chat-template");
  }
  const template = chatTemplate === undefined ? undefined : await readChatTemplate(chatTemplate);
  const name = detectFormat({ model, chatTemplate: template });
  if (name !== undefined) return getFormat(name);
  const tried = [
    ...(model === undefined ? [] : [`the model "${model}"`]),
    ...(chatTemplate === undefined ? [] : [`the template in ${labelOf(chatTemplate)}`]),
  ];
  throw new UsageError(`no known format fits ${tried.join(" or ")}; pick one from --list and give it as --format`);
}
