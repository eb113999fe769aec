/** Answers a conversation: plans its reply for the kind of upstream, and says how that reply goes back. */

import { writeChatMessages } from "../protocols/chat/messages.js";
import type { Conversation } from "../protocols/conversation.js";
import type { Protocol } from "../protocols/wires.js";
import type { ReplyOptions } from "../reply/options.js";
import type { JsonObject } from "../shared/json.js";
import { callCheck } from "./call-check.js";
import { PROVIDER_HEADERS } from "./chat/headers.js";
import { planChat } from "./chat/request.js";
import { countPrompt, planCompletion } from "./completion.js";
import { allowsParallelCalls } from "./constraint.js";
import type { Exchange, Generation } from "./exchange.js";
import { checkConversation } from "./limits.js";
import { planWithImages } from "./refused-images.js";
import { estimateTokens } from "./token-count.js";
import { chatTool } from "./tools.js";

export async function generate(
  protocol: Protocol,
  body: JsonObject,
  conversation: Conversation,
  exchange: Exchange,
): Promise<Generation> {
  const { settings, report } = exchange;
  checkConversation(conversation, settings.limits);
  for (const name of conversation.ignored) report.ignored.add(name);
  const isChat = settings.server === "chat";
  const plan = await planWithImages(conversation, isChat ? planChat : planCompletion, exchange);

  // The tools go as the client declared them, so that a call is answered under its own namespace and kind.
  const parsing = { ...plan.parsing, tools: conversation.declaredTools };
  // A response repeats its request's settings. The history is left out, so that a long stream does not hold it.
  const { input: _, ...echoed } = body;
  const options: ReplyOptions = {
    ...parsing,
    ...report.hooks(),
    protocol,
    model: conversation.model ?? plan.model ?? "",
    stream: conversation.stream,
    includeUsage: conversation.includeUsage,
    request: protocol === "openai-responses" ? echoed : undefined,
    stop: conversation.stop,
    upstreamStop: [],
    parallelCalls: allowsParallelCalls(conversation),
    checkCall: callCheck(conversation, report.warn),
    steering: plan.steering,
    unescape: plan.unescape,
    usedIds: new Set(conversation.messages.flatMap(({ calls }) => calls.map(({ id }) => id))),
    includeReasoning: conversation.includeReasoning,
    secret: settings.upstreamKey,
    passedHeaders: isChat ? PROVIDER_HEADERS : undefined,
    holdCalls: settings.holdCalls,
    keepAlive: settings.keepAlive,
    contentFilter: "ending",
  };
  report.needsCall = conversation.toolChoice.mode === "required";
  report.start(plan.model, parsing);
  return { request: plan.request, options };
}

/** Anthropic's `count_tokens`. Ollama and chat upstreams have no route to their tokenizer, so there it is an estimate. */
export async function countInput(conversation: Conversation, exchange: Exchange): Promise<Response> {
  const { messages, tools } = conversation;
  checkConversation(conversation, exchange.settings.limits);
  const { tokens, estimated } =
    exchange.settings.server === "chat"
      ? estimateTokens(JSON.stringify({ messages: writeChatMessages(messages), tools: tools.map(chatTool) }))
      : await countPrompt(conversation, exchange);
  if (estimated) exchange.report.warn({ code: "estimated-count", message: "The count of tokens is an estimate." });
  return Response.json({ input_tokens: tokens });
}
