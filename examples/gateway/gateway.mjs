import { createServer } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { respond } from "toolsift/http";
import { Refusal, readChatRequest } from "./request.mjs";

/** A server that answers Chat Completions requests from the raw completions endpoint under `upstream`. */
export function createGateway({ upstream, template, format, maxBytes }) {
  function render(messages, tools) {
    try {
      return template.render(messages, tools);
    } catch (error) {
      throw new Refusal(400, `The chat template refused these messages: ${error.message}`);
    }
  }

  function complete(chat, signal) {
    const { model, temperature, top_p, seed, stop } = chat;
    const tools = chat.tools ?? undefined;
    const prompt = render(chat.messages, tools);
    const completion = fetch(`${upstream}/completions`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      signal,
      body: JSON.stringify({
        ...{ model, prompt, temperature, top_p, seed, stop },
        // vLLM's own default is 16.
        max_tokens: chat.max_completion_tokens ?? chat.max_tokens ?? 4096,
        stream: true,
        stream_options: { include_usage: true },
        // Servers strip special tokens, and the markup with them. vLLM reads these three, and llama.cpp the last.
        skip_special_tokens: false,
        spaces_between_special_tokens: false,
        add_special_tokens: !(template.bosToken && prompt.startsWith(template.bosToken)),
        preserved_tokens: format.specialTokens,
      }),
    });
    const parsing = { format, tools, prompt, toolCalls: chat.tool_choice !== "none" };
    return respond(completion, { protocol: "openai-chat", model, stream: chat.stream ?? false, ...parsing });
  }

  return createServer(async (request, response) => {
    const clientLeft = new AbortController();
    response.on("close", () => clientLeft.abort());

    const reply = await readChatRequest(request, maxBytes)
      .then((chat) => complete(chat, clientLeft.signal))
      .catch(errorReply);
    // Discards the rest of a refused body.
    request.resume();
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    // The pipeline rejects when the client leaves, and cancels the reply.
    await pipeline(Readable.fromWeb(reply.body), response).catch(() => {});
  });
}

function errorReply(error) {
  const reply = (status, type, message) => Response.json({ error: { message, type } }, { status });
  if (error instanceof Refusal) return reply(error.status, "invalid_request_error", error.message);
  if (error.code === "invalid-tools") return reply(400, "invalid_request_error", error.message);
  console.error(error);
  return reply(500, "server_error", "The gateway failed.");
}
