/** The gateway's routes. Each answers at once, or with a reply that is ready to be generated. */

import { readAnthropicRequest } from "../protocols/anthropic/request.js";
import { readChatRequest } from "../protocols/chat/request.js";
import { readResponsesRequest } from "../protocols/responses/request.js";
import type { Protocol } from "../protocols/wires.js";
import { Refusal } from "../shared/errors.js";
import { readBody } from "./body.js";
import { forwardChat } from "./chat/forward.js";
import type { Exchange, Generation } from "./exchange.js";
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

const ROUTES: readonly Route[] = [
  {
    name: "chat",
    path: /^\/chat\/completions$/,
    methods: POST,
    protocol: "openai-chat",
    async answer(exchange) {
      const { body, text } = await bodyOf(exchange);
      if (exchange.settings.server === "chat") return forwardChat(body, exchange);
      return generate("openai-chat", body, readChatRequest(body, text), exchange);
    },
  },
  {
    name: "responses",
    path: /^\/responses$/,
    methods: POST,
    protocol: "openai-responses",
    async answer(exchange) {
      const { body } = await bodyOf(exchange);
      return generate("openai-responses", body, readResponsesRequest(body), exchange);
    },
  },
  {
    name: "compact",
    path: /^\/responses\/compact$/,
    methods: POST,
    protocol: "openai-responses",
    async answer(exchange) {
      const { body } = await bodyOf(exchange);
      return compact(body, readResponsesRequest(body), exchange);
    },
  },
  {
    name: "input_tokens",
    path: /^\/responses\/input_tokens$/,
    methods: POST,
    protocol: "openai-responses",
    async answer(exchange) {
      const counted = await countInput(readResponsesRequest((await bodyOf(exchange)).body), exchange);
      return Response.json({ object: "response.input_tokens", ...((await counted.json()) as object) });
    },
  },
  {
    name: "messages",
    path: /^\/messages$/,
    methods: POST,
    protocol: "anthropic",
    async answer(exchange) {
      const { body, text } = await bodyOf(exchange);
      const conversation = readAnthropicRequest(body, text);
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
      const { body, text } = await bodyOf(exchange);
      return countInput(readAnthropicRequest(body, text), exchange);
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
export function routeOf({ url }: Request): Route | undefined {
  const path = new URL(url).pathname.replace(/^(\/+v1\b)*\/*/, "/").replace(/\/$/, "");
  return ROUTES.find((route) => route.path.test(path));
}
