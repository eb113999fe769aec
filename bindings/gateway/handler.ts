/** Takes a request through the checks to its route, and turns every failure into an error in the client's protocol. */
import { errorBody } from "../protocols/wires.js";
import { Refusal } from "../shared/errors.js";
import { checkKey, checkOrigin, preflight } from "./access.js";
import { Discovery } from "./discovery.js";
import { publicError } from "./errors.js";
import type { Exchange, Generation, Services } from "./exchange.js";
import { Metrics } from "./metrics.js";
import { type GatewayOptions, settingsOf } from "./options.js";
import { Report } from "./report.js";
import { type Route, routeOf } from "./routes.js";
import { Upstream } from "./upstream.js";

export function createServices(options: GatewayOptions): Services {
  const settings = settingsOf(options);
  const upstream = new Upstream(settings);
  return { settings, upstream, discovery: new Discovery(upstream, settings), metrics: new Metrics() };
}

/** Generates a reply and gives it to the client, with these headers too. */
export type Delivery<Sent> = (generation: Generation, headers: Record<string, string>) => Promise<Sent>;

export async function handle<Sent extends { status: number }>(
  request: Request,
  services: Services,
  deliver: Delivery<Sent>,
): Promise<Response | Sent> {
  const { settings, metrics } = services;
  const route = routeOf(request);
  const name = route?.name ?? "unknown";
  const report = new Report(name, request, settings, metrics);
  let cors: Record<string, string> = {};
  let result: Response | Sent;
  try {
    cors = checkOrigin(request, settings.allowedOrigins);
    // A variable of this function would keep the prompt in memory until the reply had ended.
    result = await answerTo(route, { ...services, request, report }).then<Response | Sent>((answer) => {
      const headers = { ...cors, ...report.headers() };
      return answer instanceof Response ? withHeaders(answer, headers) : deliver(answer, headers);
    });
  } catch (error) {
    const { headers, ...failure } = publicError(error, settings);
    if (failure.status >= 500) report.fail(error);
    report.end({ outcome: "error" });
    const protocol = route?.protocol ?? (request.headers.has("anthropic-version") ? "anthropic" : "openai-chat");
    result = new Response(errorBody(protocol, failure), {
      status: failure.status,
      headers: { "content-type": "application/json", ...cors, ...headers },
    });
  }
  metrics.add("requests_total", { route: name, status: result.status });
  return result;
}

async function answerTo(route: Route | undefined, exchange: Exchange): Promise<Response | Generation> {
  const { request, settings } = exchange;
  if (request.method === "OPTIONS" && request.headers.has("origin")) return preflight(request);
  if (settings.apiKey !== undefined && !route?.isOpen) await checkKey(request, settings.apiKey);
  if (!route)
    throw new Refusal(
      404,
      "There is no such route. The gateway serves /v1/chat/completions, /v1/responses, /v1/messages, " +
        "/v1/messages/count_tokens, /v1/models, /health and /metrics.",
    );
  const allow = route.methods.join(", ");
  if (!route.methods.includes(request.method))
    throw new Refusal(405, `This route takes ${allow}.`, { headers: { allow } });
  return route.answer(exchange);
}

export function withHeaders(response: Response, headers: Record<string, string>): Response {
  for (const [name, value] of Object.entries(headers)) response.headers.set(name, value);
  return response;
}
