/** What vLLM and SGLang share: `/v1/completions`, and routes that turn a conversation into tokens and those into text. */
import { UpstreamError } from "../../reply/upstream/records.js";
import { badRequest } from "../../shared/errors.js";
import type { ChatMessage, Completion, Connection, Render } from "./server.js";

export const completionBody = ({ model, prompt, ids, maxTokens, sampling }: Completion) => ({
  model,
  prompt: ids ?? prompt,
  max_tokens: maxTokens,
  ...sampling,
  // SGLang and older vLLM refuse 0, and both take -1 for no limit.
  top_k: sampling.top_k === 0 ? -1 : sampling.top_k,
  stream: true,
  stream_options: { include_usage: true },
  skip_special_tokens: false,
});

export const structuralTag = (grammar: string) => ({ type: "structural_tag", format: { type: "grammar", grammar } });

/** These are arguments of transformers' own. With the first, a client could have the server run any Jinja. */
const RESERVED = /^(chat_template|conversation|tokenize|tokenizer_kwargs|padding|truncation|max_length|return_\w+)$/;

/** `root` is what stands before `/tokenize`. */
export const tokenizingRenderer =
  (server: Connection, root: string, model: string | undefined): Render =>
  async ({ messages, tools, variables }) => {
    const reserved = Object.keys(variables).find((name) => RESERVED.test(name));
    if (reserved) throw badRequest(`chat_template_kwargs.${reserved}`, "cannot be set by a request.");
    const { tokens } = await server.call(`${root}/tokenize`, {
      model,
      messages: messages.map(wireMessage),
      tools,
      chat_template_kwargs: Object.keys(variables).length > 0 ? variables : undefined,
    });
    if (!Array.isArray(tokens)) throw new UpstreamError("The upstream gave no tokens for a conversation.", 404);
    const decoded = await server.call(`${root}/detokenize`, { model, tokens, skip_special_tokens: false });
    // vLLM's name for it, and SGLang's.
    const text = decoded.prompt ?? decoded.text;
    if (typeof text !== "string") throw new UpstreamError("The upstream gave no text for a prompt's tokens.", 404);
    return { text, ids: tokens };
  };

const wireMessage = (message: ChatMessage) => ({
  ...message,
  // vLLM reads this name, and SGLang the other.
  reasoning: message.reasoning_content,
  tool_calls: message.tool_calls?.map((call) => ({
    ...call,
    function: { name: call.function.name, arguments: JSON.stringify(call.function.arguments) },
  })),
});
