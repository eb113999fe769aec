/** Finds a model's template, format and BOS token: from the settings where they are given, else from the server. */
import { detectFormat } from "../format/detect/index.js";
import type { Format } from "../format/types.js";
import { getFormat } from "../parser/registry/formats.js";
import { formatWithReasoning } from "../parser/registry/reasoning.js";
import { createTemplate } from "../prompt/template/template.js";
import type { Template } from "../prompt/template/types.js";
import { badSetup, describe, ToolsiftError } from "../shared/errors.js";
import type { ListedModel } from "./catalogue.js";
import type { Settings } from "./options.js";
import { type ModelFacts, type Server, stringOr } from "./servers/server.js";
import type { Upstream } from "./upstream.js";

/** A model behind a server that completes raw prompts. */
export interface Model {
  name: string | undefined;
  server: Server;
  template: Template;
  /** With the tags of `reasoningFormat`, if that was given. */
  format: Format;
  /** In tokens, if the server says. */
  contextLength: number | undefined;
  /** The BOS token that the server adds whatever it is told, and which a prompt must therefore not start with. */
  addedBos: string;
}

/** What is found by asking, as plain data, so that a change in it can be seen. */
export interface ModelClues extends ModelFacts {
  name: string | undefined;
  /** The model's id on its hub, which `--served-model-name` hides. */
  root: string | undefined;
  contextLength: number | undefined;
}

export const cluesOf = (name: string | undefined, listed: ListedModel | undefined, facts: ModelFacts): ModelClues => ({
  ...facts,
  name,
  root: stringOr(listed?.root),
  contextLength: typeof listed?.max_model_len === "number" ? listed.max_model_len : undefined,
});

export async function buildModel(clues: ModelClues, server: Server, upstream: Upstream, settings: Settings) {
  const { name, contextLength } = clues;
  const template = templateOf(clues, server, settings);
  const found = formatOf([clues.root, name], template, settings);
  const { format } = formatWithReasoning({ ...settings.parsing, format: found });
  if (server.caveat) settings.onWarning?.({ code: "server-caveat", message: server.caveat });
  const model: Model = { name, server, template, format, contextLength, addedBos: "" };
  return { ...model, addedBos: await findAddedBos(model, upstream) };
}

function templateOf({ template, bosToken, eosToken }: ModelClues, server: Server, settings: Settings): Template {
  const advice = "Give the model's tokenizer_config.json or chat_template.jinja as chatTemplate (--chat-template).";
  const source = settings.chatTemplate ?? template;
  if (source === undefined) throw badSetup(`The chat template is not known: ${server.noTemplate}. ${advice}`);
  try {
    return createTemplate(source, { bosToken, eosToken, format: settings.format });
  } catch (error) {
    if (!(error instanceof ToolsiftError)) throw error;
    throw badSetup(`The upstream's chat template cannot be used: ${error.message} ${advice}`);
  }
}

/** The format that was given, else the template's, else that of the first name that is known. */
export function formatOf(names: (string | undefined)[], template: Template | undefined, settings: Settings): Format {
  const known = settings.format ?? template?.format;
  if (known) return known;
  const detected = names.map((model) => detectFormat({ model })).find(Boolean);
  if (detected) return getFormat(detected);
  throw badSetup(
    `The format of the model ${describe(names.at(-1) ?? "")} is not known. ${template ? `${template.formatReason} ` : ""}` +
      "Name one as format (--format); toolsift --list shows them.",
  );
}

/** Spellings that templates write out in full, for when the model's BOS token is not known. */
const USUAL_BOS = /^(<s>|<bos>|<BOS_TOKEN>|<\|begin_of_text\|>|<\|startoftext\|>|<｜begin▁of▁sentence｜>)/;

async function findAddedBos({ name, server, template }: Model, upstream: Upstream): Promise<string> {
  if (!server.alwaysAddsBos) return "";
  const bos = template.bosToken || USUAL_BOS.exec(samplePrompt(template))?.[0];
  if (!bos || !samplePrompt(template).startsWith(bos)) return "";
  // Some tokenizers add none. SmolLM's BOS token is `<|im_start|>`, which opens its first turn and has to stay.
  const ids = await server.tokenize?.(upstream, bos + bos, true, name).catch(() => undefined);
  return Array.isArray(ids) && ids.length === 2 && ids[0] === ids[1] ? "" : bos;
}

function samplePrompt(template: Template): string {
  try {
    return template.render({ messages: [{ role: "user", content: "Hello" }] });
  } catch {
    // A template that takes no plain question will say why to each request that it refuses.
    return template.bosToken;
  }
}
