/** Turns a conversation into a request for a raw completion, and into the options that read and steer its output. */
import type { Conversation, Tool } from "../protocols/conversation.js";
import { badRequest } from "../shared/errors.js";
import { toolNamed } from "./call-check.js";
import { startOf } from "./constraint.js";
import type { Exchange, Plan } from "./exchange.js";
import { countFor, promptFor } from "./model-requests.js";
import { thinkingVariables } from "./prompt.js";
import { Attempts } from "./retry/attempts.js";
import { BrokenCalls, type ToolFinder } from "./retry/broken-calls.js";
import { JsonAnswer, RequiredCall } from "./retry/demands.js";
import { endsInReasoning } from "./retry/rewind.js";
import { RetrySteering } from "./retry/steering.js";
import { planServerChat } from "./server-chat.js";
import type { TokenCount } from "./token-count.js";
import { callableTools } from "./tools.js";

/** Only the end of a prompt can open reasoning, and a parser would search all of it for escapes. */
const PROMPT_END = 1024;

export async function planCompletion(conversation: Conversation, exchange: Exchange): Promise<Plan> {
  const { discovery, settings, report } = exchange;
  const { thinking, toolChoice, answerSchema, maxTokens, sampling, declaredTools } = conversation;
  const callable = callableTools(conversation);
  const model = await discovery.model(conversation.model);
  const { server, format, template } = model;
  if (callable.length > 0 && !format.calls?.length)
    throw badRequest(
      "tools",
      "the model's format has no calls. The gateway needs one that does, as format (--format).",
    );
  const lacking = server.lacks?.find((name) => Object.keys(sampling[name] ?? {}).length > 0);
  if (lacking) throw badRequest(lacking, `${server.name} has no such setting.`);

  if (model.chat) return planServerChat(conversation, model, model.chat, exchange);

  const rendered = await promptFor(conversation, model, exchange);
  const { prompt, prefill, unescape: hasEscapes } = rendered;
  const startInReasoning = endsInReasoning("", {
    ...settings.parsing,
    format,
    prompt: prompt.trimEnd().slice(-PROMPT_END),
  });
  const reading = {
    ...settings.parsing,
    format,
    startInReasoning,
    tools: declaredTools,
    toolCalls: callable.length > 0,
  };
  const inReasoning = prefill ? endsInReasoning(prefill, reading) : startInReasoning;
  if (thinking && !inReasoning && Object.keys(thinkingVariables(conversation, template)).length === 0)
    report.ignored.add(thinking.field);

  // A call whose start has been sent cannot be taken back.
  const retriesCalls = settings.retryCalls && settings.holdCalls && callable.length > 0;
  const { first, answerStart } = startOf({ conversation, callable, prompt, prefill, inReasoning, retriesCalls }, model);
  const asked = { ...rendered, maxTokens, sampling };
  const attempts = new Attempts(first, reading, model, exchange);
  const finder = toolFinder(callable, declaredTools);
  const calls = retriesCalls ? new BrokenCalls(attempts, finder, report) : undefined;
  // To watch for a required call is to hold it, so `holdCalls: false` streams one that is sure to come.
  const streamsCall = !settings.holdCalls && (attempts.isConstrained || answerStart !== undefined);
  const demand =
    toolChoice.mode === "required"
      ? streamsCall
        ? undefined
        : new RequiredCall(callable, finder, conversation.stop, attempts, report, answerStart)
      : answerSchema && new JsonAnswer(answerSchema.value, conversation.stream, attempts, report, answerStart);
  const isSteered = Boolean(calls || demand) || attempts.isConstrained;
  if (isSteered) attempts.keep(asked);
  return {
    model: model.name,
    hasImages: rendered.images.length > 0,
    request: await attempts.request(asked),
    parsing: attempts.parsing,
    unescape: hasEscapes,
    steering: isSteered ? new RetrySteering(attempts, calls, demand) : undefined,
  };
}

const toolFinder =
  (callable: readonly Tool[], declared: Conversation["declaredTools"]): ToolFinder =>
  (name) =>
    toolNamed(name, callable, declared);

export async function countPrompt(conversation: Conversation, exchange: Exchange): Promise<TokenCount> {
  const model = await exchange.discovery.model(conversation.model);
  const { prompt, prefill } = await promptFor(conversation, model, exchange);
  return countFor(prompt + prefill, model, exchange);
}
