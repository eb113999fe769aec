/** Reads what `--chat-template` names: a model's folder, or any of its files. */
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { Sampling } from "../../protocols/conversation.js";
import { read, samplingFields, samplingOf } from "../../protocols/reading.js";
import { Refusal } from "../../shared/errors.js";
import { isObject, type JsonObject, tryParse } from "../../shared/json.js";
import { fileError, usageError } from "../errors.js";
import { readJson, readText } from "../files.js";

/** A later file wins, as in transformers. */
const CONFIGS = ["special_tokens_map.json", "tokenizer_config.json", "chat_template.json"];

interface ModelFiles {
  /** A `tokenizer_config.json`, with the template in it. */
  chatTemplate?: JsonObject;
  sampling?: Sampling | undefined;
}

export async function readModelFiles(paths: readonly string[]): Promise<ModelFiles> {
  if (paths.length === 0) return {};
  const files = await Promise.all(paths.map((path) => (isFolder(path) ? readFolder(path) : readFile(path))));
  const [source, second] = files.filter((each) => typeof each === "string");
  const configs = files.filter((each) => typeof each !== "string");
  if (second !== undefined || configs.length > 1)
    throw usageError("--chat-template takes one model's folder or tokenizer_config.json, and one Jinja file");
  const { chatTemplate: config = {}, sampling = {} } = configs[0] ?? {};
  const chatTemplate = source === undefined ? config : { ...config, chat_template: source };
  if (chatTemplate.chat_template) return { chatTemplate, sampling };
  throw fileError(
    String(paths[0]),
    'has no "chat_template"; the model may keep it in chat_template.jinja, so give that too, or its folder',
  );
}

const isFolder = (path: string) => existsSync(path) && statSync(path).isDirectory();

async function readFile(path: string): Promise<string | ModelFiles> {
  if (/\.json$/i.test(path)) return { chatTemplate: await readObject(path) };
  const text = await readText(path);
  const config = tryParse(text);
  return isObject(config) ? { chatTemplate: config } : text;
}

async function readFolder(folder: string): Promise<ModelFiles> {
  const optional = <T>(name: string, reader: (path: string) => Promise<T>) =>
    existsSync(join(folder, name)) ? reader(join(folder, name)) : undefined;
  const config: JsonObject = Object.assign(
    {},
    ...(await Promise.all(CONFIGS.map((name) => optional(name, readObject)))),
  );
  const usual = (await optional("chat_template.jinja", readText)) ?? config.chat_template;
  const forTools = await optional("additional_chat_templates/tool_use.jinja", readText);
  return {
    chatTemplate: {
      ...config,
      chat_template: forTools ? { default: usual, tool_use: forTools } : usual,
      added_tokens: (await optional("tokenizer.json", readObject))?.added_tokens,
    },
    sampling: await optional("generation_config.json", readSampling),
  };
}

async function readSampling(path: string): Promise<Sampling> {
  const config = await readObject(path);
  try {
    return samplingOf(read(v.object(samplingFields), config, ""));
  } catch (error) {
    throw error instanceof Refusal ? fileError(path, error.message) : error;
  }
}

async function readObject(path: string): Promise<JsonObject> {
  const value = await readJson(path).catch(async (error) => {
    const isPointer = (await readText(path)).startsWith("version https://git-lfs.");
    throw isPointer ? fileError(path, "is a Git LFS pointer; fetch the file with git lfs pull") : error;
  });
  if (isObject(value)) return value;
  throw fileError(path, "expected a JSON object");
}
