/** Finds all that the gateway needs to know of a model: from the settings where they say, else from its server. */
import type { Format } from "../format/types.js";
import { formatWithReasoning } from "../parser/registry/reasoning.js";
import type { Variables } from "../prompt/template/jinja/index.js";
import { around } from "../prompt/template/markers.js";
import type { Template, TemplateOptions } from "../prompt/template/types.js";
import type { Sampling } from "../protocols/conversation.js";
import type { Warning } from "../shared/warnings.js";
import { findFormat } from "./model-format.js";
import { chooseTemplate, type Origin, type Situation, tryOut } from "./model-template.js";
import type { ServerTemplate } from "./server-template.js";
import { type ModelFacts, QUESTION, type Server } from "./servers/server.js";
import { checkControlTokens, checkMissingTokens, findAddedBos, losesMarkup, tokenizerOf } from "./token-checks.js";

/** A model behind a server that completes raw prompts. */
export interface Model {
  /** The name that selects it in a request to the server. */
  name: string | undefined;
  server: Server;
  template: Template;
  /** Where the template is from. */
  origin: Origin;
  /** Set if the server renders: `template` then works only within its `use`. */
  serverTemplate: ServerTemplate | undefined;
  /** With the tags of `reasoningFormat`, if that was given. */
  format: Format;
  /** In tokens, if it is known. */
  contextLength: number | undefined;
  cutsPrompts: ModelFacts["cutsPrompts"];
  /** For a model that can see: what stands for an image in a prompt. `#` is the image's index. */
  imageMarker: string | undefined;
  usualImagesOnly: ModelFacts["usualImagesOnly"];
  /** What holds where a request does not say. */
  defaults: { sampling: Sampling; variables: Variables };
  /** The BOS token that the server adds whatever it is told, and which a prompt must therefore not start with. */
  addedBos: string;
  /** The template would write a BOS token that is not known, so the server has to add it. */
  lacksBos: boolean;
  /** What the last count of a prompt showed. */
  bytesPerToken?: number;
  /** Set if replies must come through the server's own chat route. */
  chat: Server["chat"];
  details: ModelFacts["details"];
  /** For every reply from this model. */
  warning: Warning<string> | undefined;
}

const CHAT = [QUESTION, { role: "assistant", content: "Gladly" }, QUESTION];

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

  const found = settings.format ?? (await findFormat(facts, probed, serverTemplate));
  const { format } = formatWithReasoning({ ...settings.parsing, format: found });
  const lacksBos = probed.missingTokens.includes("bos_token");
  // A template writes calls with the format, where it has no way of its own.
  const isFinal = found === probed.format && !lacksBos;
  const template = isFinal ? probed : await create({ ...options, format: found, ...(lacksBos && { bosToken: "" }) });

  const sampling = { ...facts.sampling, ...settings.sampling };
  const chat = losesMarkup(format, tokenizer) ? server.chat : undefined;
  const stripped =
    chat &&
    `This version of ${server.name} strips the model's markup from raw output, so its own chat route is used. It writes ` +
      "the prompt and parses the calls, and the gateway can neither force a call nor have a broken one written again.";
  const unsampled = Object.keys(sampling).length === 0 && server.withoutSampling;
  const cautious =
    facts.cutsPrompts && `A prompt of more bytes than the context has tokens is refused. ${facts.cutsPrompts}`;
  for (const message of [warning?.message, misfit, stripped, unsampled, cautious])
    if (message) settings.onWarning?.({ code: "server-caveat", message: `${facts.name ?? "The model"}: ${message}` });

  const variables = { ...serverThinking(template, facts.ownPrompt), ...settings.templateVariables };
  const { name, contextLength, cutsPrompts, imageMarker } = facts;
  const defaults = { sampling, variables };
  return {
    name,
    server,
    template,
    origin,
    serverTemplate,
    format,
    contextLength,
    cutsPrompts,
    imageMarker,
    usualImagesOnly: facts.usualImagesOnly,
    defaults,
    addedBos,
    lacksBos,
    warning,
    chat,
    details: facts.details,
  };
}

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
