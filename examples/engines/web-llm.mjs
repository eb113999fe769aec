// WebLLM: WebGPU in a browser tab, on any of its models.
import { createGateway } from "toolsift/gateway";

/**
 * @param {import("@mlc-ai/web-llm").MLCEngineInterface} engine With one model loaded.
 * @param {string | object} chatTemplate The model's `tokenizer_config.json`. WebLLM's own templates have no tools.
 */
export const webLlmGateway = (engine, chatTemplate) =>
  createGateway({
    chatTemplate,
    // The gateway aborts by closing the iterator. `interruptGenerate` could stop another request's reply.
    generate: ({ prompt, maxTokens, sampling }) =>
      engine.completions.create({
        ...sampling,
        prompt,
        max_tokens: maxTokens,
        stream: true,
        stream_options: { include_usage: true },
      }),
  });
