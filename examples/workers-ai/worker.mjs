// A Cloudflare Worker that serves Chat Completions, Responses and Anthropic Messages from a model on Workers AI.
import { workersAiGateway } from "../engines/workers-ai.mjs";
// Download this from the model's page on Hugging Face. The examples' README has the command.
import chatTemplate from "./tokenizer_config.json" with { type: "json" };

let gateway;

export default {
  fetch(request, env) {
    // A Worker is public, so it serves nobody until it has a key.
    if (!env.API_KEY) return new Response("The Worker's API_KEY secret is not set.", { status: 500 });
    gateway ??= workersAiGateway(env.AI, { model: env.MODEL, chatTemplate, apiKey: env.API_KEY });
    return gateway.fetch(request);
  },
};
