/**
 * Chat Completions from a client to a chat upstream. Both speak one protocol, so the request goes on whole, with its
 * images, `n` and `logprobs`, and the reply comes back whole but for its leaked markup.
 */

import { readChatRequest, readForwardedChatRequest } from "../../protocols/chat/request.js";
import { callIdsIn } from "../../protocols/ids.js";
import type { ReplyOptions } from "../../reply/options.js";
import { Passthrough } from "../../reply/passthrough/passthrough.js";
import { withOpenedReasoning } from "../../reply/splitter/opened-reasoning.js";
import { Refusal } from "../../shared/errors.js";
import { isObject, type JsonObject } from "../../shared/json.js";
import { checkTools } from "../../tools/definitions.js";
import { type CallCheck, callCheck } from "../call-check.js";
import type { Exchange, Generation } from "../exchange.js";
import { checkStop } from "../limits.js";
import { PROVIDER_HEADERS } from "./headers.js";
import { withoutRefusedParts } from "./refused-parts.js";
import { CHAT_PATH, withDefaultVariables } from "./request.js";

export function forwardChat(body: JsonObject, exchange: Exchange): Generation {
  const { settings, discovery, upstream, report } = exchange;
  const { stream = false, stop = [], tools = [], n = 1, ...given } = readForwardedChatRequest(body);
  checkStop(stop);
  checkTools(tools);
  const model = settings.model ?? given.model;
  const toolCalls = tools.length > 0 && given.tool_choice !== "none";
  const parsing = {
    ...settings.parsing,
    format: discovery.chatFormat(model),
    tools,
    toolCalls,
    onWarning: report.warn,
  };
  // The provider would match a stop string inside leaked markup too.
  const forwarded = {
    ...settings.sampling,
    ...body,
    model,
    stop: undefined,
    chat_template_kwargs: withDefaultVariables(body.chat_template_kwargs, settings),
  };
  const request = upstream.request(CHAT_PATH, forwarded);
  settings.onPrompt?.(JSON.stringify(request.body));

  report.start(model, parsing);
  return {
    request,
    options: {
      ...withOpenedReasoning(parsing, model, body.chat_template_kwargs),
      ...report.hooks(),
      writer: passthrough(n),
      steering: withoutRefusedParts(forwarded, exchange),
      protocol: "openai-chat",
      model: model ?? "",
      stream,
      stop,
      upstreamStop: [],
      parallelCalls: given.parallel_tool_calls,
      checkCall: checkFor(tools, given.tool_choice, exchange),
      includeReasoning: body.include_reasoning !== false,
      usedIds: callIdsIn(given.messages),
      secret: settings.upstreamKey,
      passedHeaders: PROVIDER_HEADERS,
      holdCalls: settings.holdCalls,
      keepAlive: settings.keepAlive,
    },
  };
}

/** A leaked call has passed none of the provider's checks of strict tools and `tool_choice`. */
function checkFor(tools: readonly JsonObject[], choice: unknown, { report }: Exchange): CallCheck | undefined {
  const isStrict = tools.some((tool) => isObject(tool.function) && tool.function.strict === true);
  if (!isStrict && (choice ?? "auto") === "auto") return undefined;
  const read = (tools: readonly JsonObject[], tool_choice: unknown) => {
    try {
      return readChatRequest({ messages: [{ role: "user", content: "" }], tools, tool_choice });
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  };
  // A provider may have kinds of tool or choice of its own, which only it can judge.
  const demands =
    read(tools, choice) ??
    read(
      tools.filter(({ type }) => type === "function"),
      "auto",
    );
  return demands && callCheck(demands, report.warn);
}

/** Made out here, since a closure in `forwardChat` would keep the request in memory until the reply had ended. */
const passthrough = (choices: number) => (options: ReplyOptions) => new Passthrough(options, choices);
