/** Finds a model's template, format and defaults: from the settings where they are given, else from the server. */
import { detectFormat } from "../format/detect/index.js";
import type { Format } from "../format/types.js";
import { formatNames, getFormat } from "../parser/registry/formats.js";
import { formatWithReasoning } from "../parser/registry/reasoning.js";
import type { Variables } from "../prompt/template/jinja/index.js";
import { around } from "../prompt/template/markers.js";
import { createTemplate } from "../prompt/template/template.js";
import type { Template, TemplateOptions } from "../prompt/template/types.js";
import type { Sampling } from "../protocols/conversation.js";
import { UpstreamError } from "../reply/upstream/records.js";
import { badSetup, describe, Refusal, ToolsiftError } from "../shared/errors.js";
import type { Warning } from "../shared/warnings.js";
import type { Settings } from "./options.js";
import { ServerTemplate } from "./server-template.js";
import { type Connection, type ModelFacts, QUESTION, type Server, type ServerPrompt } from "./servers/server.js";
import { checkControlTokens, checkMissingTokens, findAddedBos, strippedMarkup, tokenizerOf } from "./token-checks.js";
import { SETUP } from "./upstream-errors.js";

/** A model behind a server that completes raw prompts. */
export interface Model {
  /** The name that selects it in a request to the server. */
  name: string | undefined;
  server: Server;
  template: Template;
  /** Where the template is from. */
  origin: "given" | "server" | "rendered";
  /** Set if the server renders: `template` then works only within its `use`. */
  serverTemplate: ServerTemplate | undefined;
  /** With the tags of `reasoningFormat`, if that was given. */
  format: Format;
  /** In tokens, if it is known. */
  contextLength: number | undefined;
  /** For a model that can see: what stands for an image in a prompt. `#` is the image's index. */
  imageMarker: string | undefined;
  /** What holds where a request does not say. */
  defaults: { sampling: Sampling; variables: Variables };
  /** The BOS token that the server adds whatever it is told, and which a prompt must therefore not start with. */
  addedBos: string;
  /** The template would write a BOS token that is not known, so the server has to add it. */
  lacksBos: boolean;
  /** What the last count of a prompt showed. */
  bytesPerToken?: number;
  /** For every reply from this model. */
  warning: Warning<string> | undefined;
}

export interface Situation {
  server: Server;
  upstream: Connection;
  settings: Settings;
  /** The server has other models too, and nothing says which of them the given template is for. */
  isAmongSeveral: boolean;
}

export const withoutTemplate = (cause: string): Refusal =>
  badSetup(`${cause} Give the model's folder, tokenizer_config.json or Jinja file as chatTemplate (--chat-template).`);

export async function buildModel(facts: ModelFacts, situation: Situation): Promise<Model> {
  const { server, upstream, settings } = situation;
  const tokenizer = await tokenizerOf(server, upstream, facts);
  const { vocabulary } = tokenizer;
  const { origin, serverTemplate, ownPrompt, create, warning } = await chooseTemplate(facts, situation);
  const options: TemplateOptions = {
    bosToken: settings.bosToken ?? facts.bosToken ?? vocabulary?.bosToken,
    eosToken: settings.eosToken ?? facts.eosToken ?? vocabulary?.eosToken,
    controlTokens: [...(vocabulary?.control ?? []), ...(facts.imageMarker?.split("#", 1) ?? [])],
  };
  const probed = await create({ ...options, format: settings.format });
  await checkMissingTokens(probed, tokenizer);
  const checked = { template: probed, origin, ownPrompt, chat: (await tryOut(CHAT, probed, serverTemplate)).prompt };
  const misfit = await checkControlTokens(checked, tokenizer);
  const addedBos = await findAddedBos(checked, tokenizer);

  // A server's copy of a template is often loose, as Ollama's for Qwen is, so what it writes is no proof against markers.
  const marked =
    serverTemplate && !probed.format?.name ? guessFormat({ parser: facts.parser }, probed.source) : undefined;
  const chosen = settings.format ?? (marked === undefined ? undefined : getFormat(marked));
  const found = chosen ?? knownFormat(facts, probed) ?? (await untaughtFormat(facts, probed, serverTemplate));
  const { format } = formatWithReasoning({ ...settings.parsing, format: found });
  const lacksBos = probed.missingTokens.includes("bos_token");
  // A template writes calls with the format, where it has no way of its own.
  const isFinal = found === probed.format && !lacksBos;
  const template = isFinal ? probed : await create({ ...options, format: found, ...(lacksBos && { bosToken: "" }) });

  const sampling = { ...facts.sampling, ...settings.sampling };
  const stripped = strippedMarkup(format, tokenizer);
  const unsampled = Object.keys(sampling).length === 0 && server.withoutSampling;
  for (const message of [warning?.message, misfit, stripped, unsampled])
    if (message) settings.onWarning?.({ code: "server-caveat", message: `${facts.name ?? "The model"}: ${message}` });

  const variables = { ...serverThinking(template, facts.ownPrompt), ...settings.templateVariables };
  const { name, contextLength, imageMarker } = facts;
  const defaults = { sampling, variables };
  return {
    name,
    server,
    template,
    origin,
    serverTemplate,
    format,
    contextLength,
    imageMarker,
    defaults,
    addedBos,
    lacksBos,
    warning: stripped ? { code: "markup-stripped", message: stripped } : warning,
  };
}

interface Choice extends Pick<Model, "origin"> {
  create(options: TemplateOptions): Template | Promise<Template>;
  serverTemplate?: ServerTemplate;
  /** The server's own prompt for a question, as text and as tokens. */
  ownPrompt?: ServerPrompt;
  warning?: Warning<string>;
}

/** A template on the wrong model spoils every reply, so among several models the given one is only a last resort. */
async function chooseTemplate(facts: ModelFacts, situation: Situation): Promise<Choice> {
  const { chatTemplate } = situation.settings;
  if (chatTemplate === undefined) return ownTemplate(facts, situation);
  const given: Choice = { origin: "given", create: (options) => createTemplate(chatTemplate, options) };
  if (!situation.isAmongSeveral) return given;
  const advice = "Name the model that it is for as model (--model).";
  try {
    const message = `The server has several models, so this one keeps its own template, and not the given one. ${advice}`;
    return { ...(await ownTemplate(facts, situation)), warning: { code: "template-not-used", message } };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const message = `The server gives no template for this model, so it gets the given one, which may be another's. ${advice}`;
    return { ...given, warning: { code: "template-shared", message } };
  }
}

async function ownTemplate(facts: ModelFacts, { server, upstream }: Situation): Promise<Choice> {
  if (facts.noTemplate) throw withoutTemplate(facts.noTemplate);
  const source = facts.template;
  let problem = `${server.name} gives none.`;
  try {
    if (source !== undefined) {
      createTemplate(source);
      return { origin: "server", create: (options) => createTemplate(source, options) };
    }
  } catch (error) {
    if (!(error instanceof ToolsiftError)) throw error;
    problem = `${server.name}'s cannot be used: ${error.message}`;
  }
  try {
    if (server.renderer) {
      const serverTemplate = new ServerTemplate(await server.renderer(upstream, facts));
      const ownPrompt = await serverTemplate.sample();
      return { origin: "rendered", serverTemplate, ownPrompt, create: (options) => serverTemplate.create(options) };
    }
  } catch (error) {
    if (!(error instanceof UpstreamError && error.status < 500 && error.upstreamCode !== SETUP)) throw error;
    problem += ` It does not write prompts either. ${error.message}`;
  }
  throw withoutTemplate(`The chat template is not known: ${problem}`);
}

/** The prompt for a conversation, with the codes of its warnings. Both are empty if the template refuses it. */
async function tryOut(messages: object[], template: Template, serverTemplate: ServerTemplate | undefined) {
  const render = (variables: Variables) => {
    const codes: string[] = [];
    return {
      codes,
      prompt: template.render({ ...variables, messages }, { onWarning: ({ code }) => codes.push(code) }),
    };
  };
  try {
    return serverTemplate ? (await serverTemplate.use(render))[0] : render({});
  } catch (error) {
    if (error instanceof ToolsiftError && error.code === "template-refused") return { codes: [], prompt: "" };
    throw error;
  }
}

const CHAT = [QUESTION, { role: "assistant", content: "Gladly" }, QUESTION];
const CALL = { id: "idZq4Lw7a", type: "function", function: { name: "look_up", arguments: "{}" } };
const ROUND = [
  QUESTION,
  { role: "assistant", tool_calls: [CALL] },
  { role: "tool", tool_call_id: CALL.id, content: "x" },
];

/** The variables with which a server that was started with thinking on or off, as by `--reasoning off`, renders. */
function serverThinking(template: Template, ownPrompt: string | undefined): Variables {
  const ending = (prompt: string) => around(prompt, QUESTION.content)[1];
  const fits = (variables: Variables) =>
    ending(template.render({ ...variables, messages: [QUESTION] }, { onWarning() {} })) === ending(ownPrompt ?? "");
  try {
    return (ownPrompt && [{}, ...[false, true].map((on) => template.thinkingVariables(on))].find(fits)) || {};
  } catch {
    return {};
  }
}

type FormatClues = Partial<Pick<ModelFacts, "name" | "otherNames" | "parser">>;

/** The format that the server's parser, or the markers in `source`, or one of the model's names stands for. */
export function guessFormat({ name, otherNames = [], parser }: FormatClues, source?: string): string | undefined {
  if (parser !== undefined && formatNames.includes(parser)) return getFormat(parser).name;
  return [...otherNames, name].map((model) => detectFormat({ model, chatTemplate: source })).find(Boolean);
}

/** The template's format if that has calls, else a guess. */
export function knownFormat(clues: FormatClues, template: Template | undefined): Format | undefined {
  if (template?.format?.calls?.length) return template.format;
  const guess = guessFormat(clues, template?.source);
  return guess === undefined ? undefined : getFormat(guess);
}

/** A model that was taught no calls is shown the tools as text, with the way to call them that most models know. */
async function untaughtFormat(clues: FormatClues, template: Template, serverTemplate: ServerTemplate | undefined) {
  const [own, usual] = [template.format, getFormat("hermes")];
  if (own) return own.messages ? own : { ...own, calls: usual.calls, writes: usual.writes };
  if ((await tryOut(ROUND, template, serverTemplate)).codes.includes("tools-as-text")) return usual;
  throw unknownFormat(clues.name, template);
}

export const unknownFormat = (name: string | undefined, template: Template | undefined): Refusal =>
  badSetup(
    `The format of the model ${describe(name ?? "")} is not known. ${template ? `${template.formatReason} ` : ""}` +
      "Name one as format (--format); toolsift --list shows them.",
  );
