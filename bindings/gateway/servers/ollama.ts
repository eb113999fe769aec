/** Ollama, through `/api/generate` in raw mode. It takes no grammar, and has no route to its tokenizer. */
import { badSetup, describe, Refusal } from "../../shared/errors.js";
import { isObject, listOr } from "../../shared/json.js";
import { chatFields, ollamaRenderer, runnerFields } from "./ollama-renderer.js";
import {
  type Connection,
  countOr,
  type ModelFacts,
  type ReplySettings,
  type Server,
  type Subject,
  stringOr,
} from "./server.js";

/** Ollama's default context is often 4,096 tokens, which an agent's instructions alone overflow. */
const USUAL_CONTEXT = 65_536;
const LEAST_CONTEXT = 32_768;

/** GGUF's kinds of token. */
const [CONTROL, USER_DEFINED] = [3, 4];

const withTag = (name: string) => (/:[^/]*$/.test(name) ? name : `${name}:latest`).toLowerCase();

/** Builds from source give 0.0.0, and are taken to be new. */
const isBefore = (version: unknown, release: string) =>
  typeof version === "string" && version !== "0.0.0" && version.localeCompare(release, "en", { numeric: true }) < 0;

async function describeModel(server: Connection, { name, context, lastContext }: Subject): Promise<ModelFacts> {
  const [shown, running, about] = await Promise.all([
    server.ask("/api/show", { model: name }),
    server.ask("/api/ps"),
    server.ask("/api/version"),
  ]);
  if (!shown)
    throw new Refusal(404, `Ollama has no model ${describe(name ?? "")}. /v1/models lists those that it has.`);
  const capabilities = listOr(shown.capabilities ?? ["completion"]);
  if (shown.remote_host)
    throw badSetup(
      `${describe(name)} is a cloud model, which takes no raw prompt. Use server: "chat" (--server chat).`,
    );
  if (!capabilities.includes("completion")) throw badSetup(`${describe(name)} does not write text.`);

  const info = isObject(shown.model_info) ? shown.model_info : {};
  const modelfile = stringOr(shown.modelfile) ?? "";
  const setting = (word: string) => new RegExp(`^${word} +(\\S+)`, "m").exec(modelfile)?.[1];
  const loaded = listOr(running?.models).find((model) => isObject(model) && model.name === name);
  // Another length makes Ollama load the model again, and an agent counts on the length that it was told.
  const set = Number(/^num_ctx +(\d+)/m.exec(String(shown.parameters))?.[1]);
  const own =
    set >= LEAST_CONTEXT ? set : Math.max(Number(isObject(loaded) && loaded.context_length) || 0, USUAL_CONTEXT);
  const trained = countOr(info[`${info["general.architecture"]}.context_length`]) ?? Number.POSITIVE_INFINITY;
  const template = stringOr(shown.template);
  const [renderer, parser] = [setting("RENDERER"), setting("PARSER")];
  const isEmpty = !renderer && /^\s*(\{\{-? ?\.Prompt ?-?\}\}\s*)?$/.test(template ?? "");
  return {
    name,
    noTemplate: isEmpty ? "Ollama has no chat template for this model." : undefined,
    // Go templates have no `{% … %}` statements.
    template: !renderer && template?.includes("{%") ? template : undefined,
    contextLength: Math.min(context ?? lastContext ?? own, trained),
    cutsPrompts: isBefore(about?.version, "0.12.4") ? "Upgrade Ollama to 0.12.4 or later." : undefined,
    parser,
    imageMarker: capabilities.includes("vision") ? "[img-#]" : undefined,
    usualImagesOnly: isBefore(about?.version, "0.30"),
    details: { modelfile, template, thinks: capabilities.includes("thinking"), version: about?.version },
  };
}

export const ollama: Server = {
  name: "ollama",
  owner: "library",
  signs: { "/api/version": "version", "/api/tags": "models" },
  grammars: "json",
  alwaysAddsBos: true,
  lacks: ["logit_bias"],

  answersTo: ({ id }, name) => withTag(id) === withTag(name),
  describe: describeModel,
  glance: describeModel,
  async vocabulary(server, { name, details }) {
    if (!details) return undefined;
    const info = (await server.call("/api/show", { model: name, verbose: true })).model_info;
    const field = (key: string) => (isObject(info) ? info[`tokenizer.ggml.${key}`] : undefined);
    const [tokens, kinds] = [listOr(field("tokens")).map(String), listOr(field("token_type"))];
    if (tokens.length === 0) return undefined;
    return {
      bosToken: tokens[Number(field("bos_token_id"))],
      eosToken: tokens[Number(field("eos_token_id"))],
      addsBos: field("add_bos_token") !== false,
      control: tokens.filter((_, id) => kinds[id] === CONTROL),
      added:
        kinds.length === 0 ? tokens : tokens.filter((_, id) => kinds[id] === CONTROL || kinds[id] === USER_DEFINED),
      // From this release, models run on llama.cpp's server, and raw mode names no tokens for it to keep.
      stripsControl: !isBefore(details?.version, "0.30"),
    };
  },
  renderer: ollamaRenderer,
  complete: ({ prompt, images, ...settings }) => ({
    path: "/api/generate",
    body: { ...replyFields(settings), prompt, images: images?.length ? images : undefined, raw: true, think: false },
  }),
  chat: (request, settings, details) => ({
    path: "/api/chat",
    body: { ...replyFields(settings), ...chatFields(request, details) },
  }),
};

function replyFields({ model, contextLength = USUAL_CONTEXT, maxTokens, sampling, jsonSchema }: ReplySettings) {
  const { repetition_penalty, ...rest } = sampling;
  const options = { num_predict: maxTokens, ...rest, repeat_penalty: repetition_penalty };
  return { ...runnerFields(model, contextLength, options), format: jsonSchema, stream: true };
}
