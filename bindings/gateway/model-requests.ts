/** The steps from a conversation to a request for raw text, which are the same for every kind of server. */
/// <reference lib="es2024.string" />
import { spellings } from "../format/patterns.js";
import type { Format } from "../format/types.js";
import type { Variables } from "../prompt/template/jinja/index.js";
import { warnOfUnseen, withImageMarks } from "../protocols/attachments.js";
import type { Conversation } from "../protocols/conversation.js";
import { badSetup } from "../shared/errors.js";
import type { Warning } from "../shared/warnings.js";
import type { Exchange } from "./exchange.js";
import type { Model } from "./model.js";
import { renderPrompt, thinkingVariables } from "./prompt.js";
import type { Completion, ServerPrompt } from "./servers/server.js";
import { encodeWith } from "./token-checks.js";
import { countTokens, limitBeside, roughTokens, type TokenCount } from "./token-count.js";
import type { UpstreamRequest } from "./upstream.js";

/** What a model is asked to write. `prompt` is all that it reads: as rendered, and then any start of its reply. */
export interface Asked
  extends Pick<Completion, "prompt" | "images" | "maxTokens" | "sampling" | "grammar" | "jsonSchema"> {
  /** The start of `prompt` as the server wrote it, with its tokens. */
  written?: ServerPrompt | undefined;
}

export async function promptFor(asked: Conversation, model: Model, { report }: Exchange) {
  const { template, serverTemplate, imageMarker, defaults } = model;
  const marked = imageMarker === undefined ? undefined : withImageMarks(asked, model.usualImagesOnly);
  const conversation = marked?.conversation ?? asked;
  warnOfUnseen(conversation, report.warn);
  if (model.warning) report.warn(model.warning);

  // A request that sets thinking overrides a default for it.
  const overridden = conversation.thinking ? thinkingVariables(conversation, template) : {};
  const kept = Object.entries(defaults.variables).filter(([name]) => !(name in overridden));
  async function render(variables: Variables) {
    const templateVariables = { ...Object.fromEntries(kept), ...conversation.templateVariables, ...variables };
    // A server's template is run several times over, and only the last run counts.
    const warnings: Warning<string>[] = [];
    const warn = (warning: Warning<string>) => void warnings.push(warning);
    const parts = await renderPrompt({ ...conversation, templateVariables }, template, { warn });
    // An agent that shortens a text can leave half a surrogate pair, for which servers refuse the whole request.
    return {
      warnings,
      parts: { ...parts, prompt: parts.prompt.toWellFormed(), prefill: parts.prefill.toWellFormed() },
    };
  }
  const [{ parts, warnings }, answers = []] = serverTemplate ? await serverTemplate.use(render) : [await render({})];
  for (const warning of warnings) report.warn(warning);

  const placed = marked?.place(parts.prompt, (index) => imageMarker?.replace("#", String(index)) ?? "");
  const written = answers.find(({ text }) => text === parts.prompt) ?? (answers[0]?.ids && { text: "", ids: [] });
  return { ...parts, images: [] as readonly string[], ...placed, written };
}

export async function requestFor(asked: Asked, model: Model, exchange: Exchange): Promise<UpstreamRequest> {
  const { upstream, settings } = exchange;
  const { server, name, contextLength } = model;
  const ids = await idsOf(asked, model, exchange);
  const { prompt, needsBos } = ids ? { prompt: asked.prompt, needsBos: false } : withOneBos(asked.prompt, model);
  settings.onPrompt?.(prompt);
  const sampling = { ...model.defaults.sampling, ...asked.sampling };
  const completion = { ...asked, model: name, prompt, ids, needsBos, contextLength, sampling };
  const requestWith = (maxTokens: number | undefined) => {
    const { path, body } = server.complete({ ...completion, maxTokens, specialTokens: specialTokensOf(model.format) });
    return upstream.request(path, body);
  };
  const limitFor = (tokens: number) => limitBeside(tokens, asked.maxTokens, model);
  const countedLimit = async () => limitFor((await countTokens(prompt, needsBos, model, upstream)).tokens);

  if (model.cutsPrompts) return requestWith(uncutLimit(prompt, asked.maxTokens, model));
  if (ids) return requestWith(limitFor(ids.length));
  const estimate = roughTokens(prompt, asked.maxTokens, model);
  if (estimate === undefined) return requestWith(await countedLimit());
  const limit = limitFor(estimate);
  async function refit() {
    const counted = await countedLimit();
    return Number(counted) < Number(limit) ? requestWith(counted) : undefined;
  }
  return { ...requestWith(limit), refit: estimate > 0 ? refit : undefined };
}

/** For a server that neither counts a prompt nor refuses one that is too long. No token is shorter than a byte. */
function uncutLimit(prompt: string, wanted: number | undefined, { contextLength = 0, cutsPrompts }: Model): number {
  const left = contextLength - new TextEncoder().encode(prompt).length - 1;
  if (left > 0) return Math.min(wanted ?? left, left);
  throw badSetup(`The prompt may not fit the context, and the upstream would cut it in silence. ${cutsPrompts}`);
}

/** A prompt that came as tokens goes back as tokens, since their text may not encode to the same. */
async function idsOf({ prompt, written }: Asked, { server, name }: Model, { upstream }: Exchange) {
  if (!written?.ids || !prompt.startsWith(written.text)) return undefined;
  const rest = prompt.slice(written.text.length);
  const more = rest === "" ? [] : await encodeWith(server, upstream, name)(rest, false);
  return more && [...written.ids, ...more];
}

export function countFor(rendered: string, model: Model, { upstream }: Exchange): Promise<TokenCount> {
  const { prompt, needsBos } = withOneBos(rendered, model);
  return countTokens(prompt, needsBos, model, upstream);
}

/** Exactly one of the template and the server must write the BOS token. With two or none, a model writes worse. */
function withOneBos(prompt: string, { server, lacksBos, addedBos }: Model): { prompt: string; needsBos: boolean } {
  if (server.alwaysAddsBos)
    return { prompt: prompt.startsWith(addedBos) ? prompt.slice(addedBos.length) : prompt, needsBos: true };
  return { prompt, needsBos: lacksBos };
}

function specialTokensOf({ specialTokens = [], reasoning = [] }: Format): string[] {
  return [...new Set([...specialTokens, ...reasoning.flatMap(({ open, close }) => [open, close].flatMap(spellings))])];
}
