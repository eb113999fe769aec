/** Turns a conversation into a request for a raw completion, and into the options that read its output. */
import { spellings } from "../format/patterns.js";
import type { Format } from "../format/types.js";
import { parseWith } from "../parser/fold.js";
import type { ParserOptions } from "../parser/options.js";
import { createParser } from "../parser/registry/create-parser.js";
import type { Conversation } from "../protocols/conversation.js";
import { badRequest } from "../shared/errors.js";
import { constrain } from "./constraint.js";
import type { Exchange, Plan } from "./exchange.js";
import type { Model } from "./model.js";
import { renderPrompt, thinkingVariables } from "./prompt.js";
import { countTokens, fitLimit, type TokenCount } from "./token-count.js";
import { callableTools } from "./tools.js";

export async function planCompletion(conversation: Conversation, exchange: Exchange): Promise<Plan> {
  const { discovery, upstream, settings, report } = exchange;
  const callable = callableTools(conversation);
  const model = await discovery.model(conversation.model);
  const { server, format, template } = model;
  if (callable.length > 0 && !format.calls?.length)
    throw badRequest(
      "tools",
      "the model's format has no calls. The gateway needs one that does, as format (--format).",
    );
  const lacking = server.lacks?.find((name) => Object.keys(conversation.sampling[name] ?? {}).length > 0);
  if (lacking) throw badRequest(lacking, `${server.name} has no such setting.`);

  const rendered = await renderPrompt(conversation, template, report);
  // The parser is told this and not given the prompt, which it would keep in memory for as long as the reply lasts.
  const startInReasoning = goesOnInReasoning({ ...settings.parsing, format, prompt: rendered.prompt });
  const start = { ...settings.parsing, format, startInReasoning };
  const inReasoning = rendered.prefill ? goesOnInReasoning({ ...start, prefill: rendered.prefill }) : startInReasoning;
  const { fields, opening } = constrain({ conversation, callable, inReasoning }, model, report);
  const { thinking } = conversation;
  if (thinking && !inReasoning && Object.keys(thinkingVariables(conversation, template)).length === 0)
    report.ignored.add(thinking.field);

  const prefill = rendered.prefill + opening;
  const { prompt, needsBos } = withOneBos(rendered.prompt + prefill, model);
  settings.onPrompt?.(prompt);
  const count = () => countTokens(prompt, needsBos, model, upstream);
  const { path, body } = server.complete({
    model: model.name,
    prompt,
    needsBos,
    maxTokens: await fitLimit(conversation.maxTokens, prompt, model, count),
    sampling: conversation.sampling,
    specialTokens: specialTokensOf(format),
  });
  return {
    model: model.name,
    request: upstream.request(path, { ...body, ...fields }),
    parsing: { ...start, prefill: prefill || undefined, toolCalls: callable.length > 0 },
  };
}

export async function countPrompt(conversation: Conversation, exchange: Exchange): Promise<TokenCount> {
  const model = await exchange.discovery.model(conversation.model);
  const rendered = await renderPrompt(conversation, model.template, exchange.report);
  const { prompt, needsBos } = withOneBos(rendered.prompt + rendered.prefill, model);
  return countTokens(prompt, needsBos, model, exchange.upstream);
}

/** Asks the parser itself what it would make of the reply's first character. */
const goesOnInReasoning = (options: ParserOptions): boolean =>
  parseWith(createParser(options), "?", undefined).reasoning.endsWith("?");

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
