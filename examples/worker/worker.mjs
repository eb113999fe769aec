// A Cloudflare Worker that serves Chat Completions from llama.cpp's raw completion endpoint.
import { getFormat } from "toolsift";
import { respond } from "toolsift/http";

const refuse = (status, message) => Response.json({ error: { message, type: "invalid_request_error" } }, { status });

async function isAuthorised(request, key) {
  // Digests have one length, which the comparison needs.
  const digest = (text) => crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  const given = await digest(request.headers.get("authorization") ?? "");
  return crypto.subtle.timingSafeEqual(given, await digest(`Bearer ${key}`));
}

export default {
  async fetch(request, env) {
    if (!env.API_KEY) return refuse(500, "The Worker's API_KEY secret is not set.");
    if (!(await isAuthorised(request, env.API_KEY))) return refuse(401, "The API key is wrong.");
    if (request.method !== "POST" || new URL(request.url).pathname !== "/v1/chat/completions")
      return refuse(404, "Only POST /v1/chat/completions is served.");

    const chat = await request.json().catch(() => null);
    if (typeof chat?.model !== "string" || !Array.isArray(chat.messages))
      return refuse(400, "The body must be JSON with a model and messages.");
    const { model, messages, tools, stream } = chat;

    const post = (path, body) =>
      fetch(`${env.UPSTREAM}${path}`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(body),
        signal: request.signal,
      });
    const options = { protocol: "openai-chat", model, stream: stream === true, format: env.FORMAT, tools };

    try {
      const rendering = post("/apply-template", { messages, tools });
      const rendered = await rendering.catch(() => null);
      // respond turns a refusal or a failed connection into the client's kind of error.
      if (!rendered?.ok) return await respond(rendering, options);

      const { prompt } = await rendered.json();
      const completion = post("/completion", {
        prompt,
        stream: true,
        n_predict: chat.max_completion_tokens ?? chat.max_tokens,
        temperature: chat.temperature,
        preserved_tokens: getFormat(env.FORMAT).specialTokens,
      });
      return await respond(completion, { ...options, prompt, toolCalls: chat.tool_choice !== "none" });
    } catch (error) {
      if (error.code === "invalid-tools") return refuse(400, error.message);
      throw error;
    }
  },
};
