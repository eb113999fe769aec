/** The steps from a conversation to a request for raw text, which are the same for every kind of server. */
import { spellings } from "../format/patterns.js";
import type { Format } from "../format/types.js";
import type { Conversation } from "../protocols/conversation.js";
import type { Exchange } from "./exchange.js";
import type { Model } from "./model.js";
import { renderPrompt } from "./prompt.js";
import type { Completion } from "./servers/server.js";
import { countTokens, fitLimit, type TokenCount } from "./token-count.js";
import type { UpstreamRequest } from "./upstream.js";

/** What a model is asked to write. `prompt` is all that it reads: as rendered, and then any start of its reply. */
export type Asked = Pick<Completion, "prompt" | "images" | "maxTokens" | "sampling" | "grammar" | "jsonSchema">;

export async function promptFor(conversation: Conversation, model: Model, { report }: Exchange) {
  const images: readonly string[] = [];
  return { ...(await renderPrompt(conversation, model.template, report)), images };
}

export async function requestFor(asked: Asked, model: Model, exchange: Exchange): Promise<UpstreamRequest> {
  const { upstream, settings } = exchange;
  const { prompt, needsBos } = withOneBos(asked.prompt, model);
  settings.onPrompt?.(prompt);
  const { path, body } = model.server.complete({
    ...asked,
    model: model.name,
    prompt,
    needsBos,
    maxTokens: await fitLimit(asked.maxTokens, prompt, model, () => countFor(asked.prompt, model, exchange)),
    specialTokens: specialTokensOf(model.format),
  });
  return upstream.request(path, body);
}

export function countFor(rendered: string, model: Model, { upstream }: Exchange): Promise<TokenCount> {
  const { prompt, needsBos } = withOneBos(rendered, model);
  return countTokens(prompt, needsBos, model, upstream);
}

/** Exactly one of the template and the server must write the BOS token. With two or none, a model writes worse. */
function withOneBos(prompt: string, { server, template, addedBos }: Model): { prompt: string; needsBos: boolean } {
  if (server.alwaysAddsBos)
    return { prompt: prompt.startsWith(addedBos) ? prompt.slice(addedBos.length) : prompt, needsBos: true };
  // A bare Jinja file says `bos_token`, but not what that is.
  return { prompt, needsBos: template.bosToken === "" && template.source.includes("bos_token") };
}

function specialTokensOf({ specialTokens = [], reasoning = [] }: Format): string[] {
  return [...new Set([...specialTokens, ...reasoning.flatMap(({ open, close }) => [open, close].flatMap(spellings))])];
}
