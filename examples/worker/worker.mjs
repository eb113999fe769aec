// A Cloudflare Worker that serves Chat Completions, Responses and Anthropic Messages from an open model's server.
import { createGateway } from "toolsift/gateway";

let gateway;

export default {
  fetch(request, env) {
    // A Worker is public, so it serves nobody until it has a key.
    if (!env.API_KEY) return new Response("The Worker's API_KEY secret is not set.", { status: 500 });
    gateway ??= createGateway({ upstream: env.UPSTREAM, apiKey: env.API_KEY, upstreamKey: env.UPSTREAM_KEY });
    return gateway.fetch(request);
  },
};
