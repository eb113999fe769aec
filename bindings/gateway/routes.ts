/** The gateway's routes. Each answers at once, or with a reply that is ready to be generated. */

import { readAnthropicRequest } from "../protocols/anthropic/request.js";
import { readChatRequest } from "../protocols/chat/request.js";
import type { Conversation } from "../protocols/conversation.js";
import { readResponsesRequest } from "../protocols/responses/request.js";
import type { Protocol } from "../protocols/wires.js";
import { Refusal } from "../shared/errors.js";
import type { JsonObject } from "../shared/json.js";
import { pauseIfLong, readBody } from "./body.js";
import { forwardChat } from "./chat/forward.js";
import type { ClientRequest, Exchange, Generation } from "./exchange.js";
import { countInput, generate } from "./generate.js";
import { listModels, showModel } from "./models-route.js";
import { compact, warmCache } from "./whole-replies.js";

export interface Route {
  /** Its label in metrics and logs. */
  name: string;
  path: RegExp;
  methods: readonly string[];
  /** The shape of its errors. Default: that of the client's other requests. */
  protocol?: Protocol;
  /** It needs no key. */
  isOpen?: boolean;
  answer(exchange: Exchange): Response | Promise<Response | Generation>;
}

const GET = ["GET", "HEAD"];
const POST = ["POST"];

const bodyOf = ({ request, settings }: Exchange) => readBody(request, settings.limits);

async function requestOf(exchange: Exchange, read: (body: JsonObject, text: string) => Conversation) {
  const { body, text } = await bodyOf(exchange);
  const conversation = read(body, text);
  await pauseIfLong(text);
  return { body, conversation };
}

const ROUTES: readonly Route[] = [
  {
    name: "chat",
    path: /^\/chat\/completions$/,
    methods: POST,
    protocol: "openai-chat",
    async answer(exchange) {
      if (exchange.settings.server === "chat") return forwardChat((await bodyOf(exchange)).body, exchange);
      const { body, conversation } = await requestOf(exchange, readChatRequest);
      return generate("openai-chat", body, conversation, exchange);
    },
  },
  {
    name: "responses",
    path: /^\/responses$/,
    methods: POST,
    protocol: "openai-responses",
    async answer(exchange) {
      const { body, conversation } = await requestOf(exchange, readResponsesRequest);
      return generate("openai-responses", body, conversation, exchange);
    },
  },
  {
    name: "compact",
    path: /^\/responses\/compact$/,
    methods: POST,
    protocol: "openai-responses",
    async answer(exchange) {
      const { body, conversation } = await requestOf(exchange, readResponsesRequest);
      return compact(body, conversation, exchange);
    },
  },
  {
    name: "input_tokens",
    path: /^\/responses\/input_tokens$/,
    methods: POST,
    protocol: "openai-responses",
    async answer(exchange) {
      const { conversation } = await requestOf(exchange, readResponsesRequest);
      const counted = await countInput(conversation, exchange);
      return Response.json({ object: "response.input_tokens", ...((await counted.json()) as object) });
    },
  },
  {
    name: "messages",
    path: /^\/messages$/,
    methods: POST,
    protocol: "anthropic",
    async answer(exchange) {
      const { body, conversation } = await requestOf(exchange, readAnthropicRequest);
      if (body.max_tokens === 0 && !conversation.stream) return warmCache(body, conversation, exchange);
      return generate("anthropic", body, conversation, exchange);
    },
  },
  {
    name: "count_tokens",
    path: /^\/messages\/count_tokens$/,
    methods: POST,
    protocol: "anthropic",
    async answer(exchange) {
      const { conversation } = await requestOf(exchange, readAnthropicRequest);
      return countInput(conversation, exchange);
    },
  },
  {
    name: "stored_response",
    path: /^\/responses\/resp_/,
    methods: [...GET, ...POST, "DELETE"],
    answer() {
      throw new Refusal(400, "The gateway stores no responses, so none can be read, cancelled or deleted.");
    },
  },
  { name: "models", path: /^\/models$/, methods: GET, answer: listModels },
  { name: "models", path: /^\/models\/./, methods: GET, answer: showModel },
  { name: "metrics", path: /^\/metrics$/, methods: GET, answer: ({ metrics }) => metrics.response() },
  // It asks nothing of the upstream: a balancer must not drop every gateway because the server behind them is slow.
  { name: "health", path: /^(\/health)?$/, methods: GET, isOpen: true, answer: () => Response.json({ status: "ok" }) },
];

/** Clients differ on whether `/v1` is part of their base URL, so a path may have it once, twice or not at all. */
export function routeOf({ url }: ClientRequest): Route | undefined {
  const path = new URL(url).pathname.replace(/^(\/+v1\b)*\/*/, "/").replace(/\/$/, "");
  return ROUTES.find((route) => route.path.test(path));
}
