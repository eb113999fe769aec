/** Takes a request through the checks to its route, and turns every failure into an error in the client's protocol. */
import { errorBody } from "../protocols/wires.js";
import { publicFailure } from "../reply/failure.js";
import { UpstreamError } from "../reply/upstream/records.js";
import { Refusal } from "../shared/errors.js";
import { checkKey, checkOrigin, preflight } from "./access.js";
import type { ClientRequest, Exchange, Generation, Services } from "./exchange.js";
import { Report } from "./report.js";
import { type Route, routeOf } from "./routes.js";
import { SETUP } from "./upstream-errors.js";

/** Generates a reply and gives it to the client, with these headers too. */
export type Delivery<Sent> = (generation: Generation, headers: Record<string, string>) => Promise<Sent>;

export async function handle<Sent extends { status: number }>(
  request: ClientRequest,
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
    const { headers, ...failure } = publicFailure(error, settings.upstreamKey);
    // The operator hears of a wrong set-up through one hook or the other.
    const isFault =
      failure.status >= 500 || error instanceof UpstreamError || (failure.code === SETUP && !settings.onRefusal);
    if (isFault) report.fail(error);
    else if (!request.signal.aborted) settings.onRefusal?.({ route: name, ...failure });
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
        "/v1/messages/count_tokens, /v1/responses/compact, /v1/responses/input_tokens, /v1/models, /health and /metrics.",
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
